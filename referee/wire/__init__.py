"""Messages, a player's view, clock arithmetic and the catalogue of faults. No I/O."""
