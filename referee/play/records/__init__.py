"""Keeping hands: writing a match's files as it goes, and reading and auditing them."""
