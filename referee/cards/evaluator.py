"""One hand at a time: its strength, category, best five cards and name.

Cards must be distinct and of the ranking's deck, with at most seven in all (in Omaha, four and
five). A hand with fewer than five cards to play is ranked by what it has. Bots import this
module, so it must not import numpy.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from referee.cards.ranking import Ranking
from referee.cards.tables import BITS, CATEGORIES, NO_RANK, SUITED, Category, Tables, load

__all__ = ["Category", "best_five", "category", "describe", "strength"]

_WORDS = (
    *("two", "three", "four", "five", "six", "seven", "eight"),
    *("nine", "ten", "jack", "queen", "king", "ace"),
)
_PHRASES = {
    Category.HIGH_CARD: "{top} high",
    Category.PAIR: "a pair of {tops}",
    Category.TWO_PAIR: "two pair, {tops} and {fourths}",
    Category.THREE_OF_A_KIND: "three of a kind, {tops}",
    Category.STRAIGHT: "a straight, {top} high",
    Category.FLUSH: "a flush, {top} high",
    Category.FULL_HOUSE: "a full house, {tops} full of {fourths}",
    Category.FOUR_OF_A_KIND: "four of a kind, {tops}",
    Category.STRAIGHT_FLUSH: "a straight flush, {top} high",
}


def strength(ranking: Ranking, hole: Sequence[int], board: Sequence[int] = ()) -> int:
    """Higher is better, and equal hands are equal. Compare only within one ranking."""
    tables = load(ranking)
    if ranking is Ranking.OMAHA:
        return max([_look_up(tables, cards) for cards in _omaha_hands(hole, board)])
    return _look_up(tables, (*hole, *board))


def category(ranking: Ranking, strength: int) -> Category:
    return CATEGORIES[load(ranking).categories[strength]]


def best_five(ranking: Ranking, hole: Sequence[int], board: Sequence[int] = ()) -> tuple[int, ...]:
    """The cards that play, those that count most first. Within a rank, higher suits go first."""
    tables = load(ranking)
    cards = (*hole, *board)
    if ranking is Ranking.OMAHA:
        cards = max(_omaha_hands(hole, board), key=lambda five: _look_up(tables, five))
    value = _look_up(tables, cards)
    left = sorted(cards, reverse=True)
    if category(ranking, value) in SUITED:
        suits = [card % 4 for card in cards]
        left = [card for card in left if suits.count(card % 4) >= 5]
    five: list[int] = []
    for rank in _ranks(tables, value):
        five.append(next(card for card in left if card // 4 == rank and card not in five))
    return tuple(five)


def describe(ranking: Ranking, hole: Sequence[int], board: Sequence[int] = ()) -> str:
    """Such as "two pair, aces and sixes"."""
    value = strength(ranking, hole, board)
    kind = category(ranking, value)
    words = [_WORDS[rank] for rank in _ranks(load(ranking), value)]
    if kind is Category.STRAIGHT_FLUSH and words[0] == "ace":
        return "a royal flush"
    plurals = ["sixes" if word == "six" else word + "s" for word in words]
    return _PHRASES[kind].format(top=words[0], tops=plurals[0], fourths=plurals[:4][-1])


def _ranks(tables: Tables, value: int) -> list[int]:
    return [rank for rank in tables.ranks[5 * value : 5 * value + 5] if rank != NO_RANK]


def _omaha_hands(hole: Sequence[int], board: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for two in combinations(hole, 2):
        for three in combinations(board, min(3, len(board))):
            yield two + three


def _look_up(tables: Tables, cards: Sequence[int]) -> int:
    mask = 0
    for card in cards:
        mask |= BITS[card]
    suits = tables.suits
    key = suits[mask & 0xFFFF] + suits[mask >> 16 & 0xFFFF] + suits[mask >> 32 & 0xFFFF]
    key += suits[mask >> 48]
    plain = tables.plain[tables.low[key & 0xFFFFFF] + tables.high[key >> 24 & 0xFFFFFF]]
    flush = key >> 48
    return flush if flush > plain else plain
