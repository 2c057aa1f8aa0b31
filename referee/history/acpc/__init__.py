"""The log of the Annual Computer Poker Competition's dealer."""
