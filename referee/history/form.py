"""A hand's text with blanks for its cards, number and clock.

Hands that were bet alike differ only there, so a match lays out each line of play once and then
just fills it in. A writer of single hands does the same, once.
"""

from typing import Literal

from msgspec import Struct

BLANK = "\0"
"""Marks a blank while a form is laid out. No format lets this character through as text."""

Blank = Literal["number", "clock"] | str | tuple[int, int]
"""The hand's number; the text of its date, time and banks; a card, by its name; or card i of a
winner's best five, as (player, i)."""


class Form(Struct):
    template: str
    """With a `%s` for each blank."""
    blanks: list[Blank]


def make_form(text: str, blanks: list[Blank]) -> Form:
    return Form(text.replace("%", "%%").replace(BLANK, "%s"), blanks)
