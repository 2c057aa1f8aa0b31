"""A poker referee for bots written in any language."""

__version__ = "0.1.0"
