"""Poker Hand XML 1.3, as `protocol/pokerhands.xsd` defines it."""
