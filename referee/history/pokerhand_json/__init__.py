"""Poker.Hand JSON: PHH's fields in camelCase, with players in any rotation."""
