"""Cards, the keyed deck, hand strengths and equity. No I/O but loading tables."""
