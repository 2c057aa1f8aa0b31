"""Who shares a table, and who sits next to whom. Entrants are numbers, and nothing is random."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

Table = tuple[int, ...]


def all_tables(entrants: int, seats: int) -> list[Table]:
    """Every combination. Pairs come in rounds, in each of which nobody plays twice."""
    tables = list(itertools.combinations(range(entrants), seats))
    if seats == 2:
        # Of an even number, the last entrant meets whoever would have had the round off.
        rounds = entrants - 1 + entrants % 2
        tables.sort(key=lambda pair: (sum(pair) if pair[1] < rounds else 2 * pair[0]) % rounds)
    return tables


def whole_rounds(entrants: int, seats: int, tables: int) -> int:
    """The fewest tables from `tables` up at which every entrant can sit equally often."""
    step = entrants // math.gcd(entrants, seats)
    return -(-tables // step) * step


def spread_tables(entrants: int, seats: int) -> Iterator[Table]:
    """Without end. Each seat goes to one who has played least, and met this table least."""
    played = np.zeros(entrants, np.int64)
    met = np.zeros((entrants, entrants), np.int64)
    while True:
        free = np.ones(entrants, bool)
        familiar = np.zeros(entrants, np.int64)
        # The table starts from whoever has the most uneven meetings to make up for.
        wanting = -(met**2).sum(axis=1) if entrants <= 100 else familiar
        for seat in range(seats):
            due = np.flatnonzero(free & (played == played[free].min()))
            chosen = due[(familiar if seat else wanting)[due].argmin()]
            free[chosen] = False
            familiar += met[chosen] ** 2
        table = np.flatnonzero(~free)
        played[table] += 1
        met[np.ix_(table, table)] += 1
        met[table, table] = 0
        yield tuple(table.tolist())


class Seater:
    """Seats one table after another, evening out what the earlier ones left uneven."""

    def __init__(self) -> None:
        self._apart: Counter[tuple[int, int, int]] = Counter()
        self._sat: Counter[tuple[int, int]] = Counter()

    def orders(self, table: Table) -> list[Table]:
        """Clockwise. With three or more, an order and its mirror image, so that whoever has had
        another on the left has had that one on the right."""
        order = list(table)
        if len(order) == 2:
            return [table]
        swaps = list(itertools.combinations(range(1, len(order)), 2)) if len(order) > 3 else []
        cost, settled = self._staleness(order), False
        while not settled:
            settled = True
            for a, b in swaps:
                other = order.copy()
                other[a], other[b] = order[b], order[a]
                if (other_cost := self._staleness(other)) < cost:
                    order, cost, settled = other, other_cost, False
        self._apart.update(_distances(order))
        return [tuple(order), tuple(reversed(order))]

    def turned(self, order: Table) -> Table:
        """The same order, from the seat that puts its entrants where they have sat least."""
        turns = [order[first:] + order[:first] for first in range(len(order))]
        best = min(turns, key=lambda turn: sum([self._sat[place] for place in enumerate(turn)]))
        self._sat.update(enumerate(best))
        return best

    def _staleness(self, order: list[int]) -> int:
        # Across an even table there is one seat, and at every other distance two.
        seats = len(order)
        return sum([self._apart[key] * (1 + (2 * key[2] == seats)) for key in _distances(order)])


def _distances(order: list[int]) -> Iterator[tuple[int, int, int]]:
    for (seat, one), (later, other) in itertools.combinations(enumerate(order), 2):
        yield min(one, other), max(one, other), min(later - seat, len(order) - later + seat)
