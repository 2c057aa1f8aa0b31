"""One hand as a state machine, its pots, and the button between hands. No I/O."""
