"""The evaluator's speed, its counts over every seven-card hand, and its order against PokerKit's.

python -m benchmarks.evaluator speed    (against pkrbot, if it can be imported)
python -m benchmarks.evaluator counts
python -m benchmarks.evaluator order [--hands 100000]
"""

import argparse
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from itertools import chain, combinations, pairwise
from timeit import repeat

import numpy as np

from referee.cards import batch, evaluator
from referee.cards.deck import top_cards
from referee.cards.evaluator import Category
from referee.cards.names import NAMES
from referee.cards.ranking import Ranking

SEVEN_CARD_COUNTS = {
    Category.HIGH_CARD: 23_294_460,
    Category.PAIR: 58_627_800,
    Category.TWO_PAIR: 31_433_400,
    Category.THREE_OF_A_KIND: 6_461_620,
    Category.STRAIGHT: 6_180_020,
    Category.FLUSH: 4_047_644,
    Category.FULL_HOUSE: 3_473_184,
    Category.FOUR_OF_A_KIND: 224_848,
    Category.STRAIGHT_FLUSH: 41_584,
}
_START = """
import time
began = time.perf_counter()
from referee.cards import evaluator
evaluator.strength(evaluator.Ranking.HIGH, range(7))
print(time.perf_counter() - began)
"""


def deal(ranking, hands, seed=b"evaluator"):
    """Holes and boards."""
    held = 4 if ranking is Ranking.OMAHA else 2
    return np.split(top_cards(seed, range(hands), ranking.deck, held + 5), [held], axis=1)


def census(ranking, size):
    """How many of all the hands of `size` cards fall in each category, and how many differ."""
    fives = np.fromiter(chain.from_iterable(combinations(ranking.deck, 5)), np.int8).reshape(-1, 5)
    counts = np.zeros(2**16, np.int64)
    for lowest in combinations(ranking.deck, size - 5):
        boards = fives[np.searchsorted(fives[:, 0], max(lowest, default=-1), side="right") :]
        holes = np.broadcast_to(np.array(lowest, np.int8), (len(boards), 1, size - 5))
        counts += np.bincount(batch.strengths(ranking, holes, boards)[:, 0], minlength=2**16)
    found = Counter()
    for strength in np.flatnonzero(counts).tolist():
        found[evaluator.category(ranking, strength)] += int(counts[strength])
    return found, np.count_nonzero(counts)


def misordered(ranking, holes, boards):
    """Sorted by our strengths, the neighbours that PokerKit compares otherwise."""
    import pokerkit

    kind = {
        Ranking.HIGH: pokerkit.StandardHighHand,
        Ranking.OMAHA: pokerkit.OmahaHoldemHand,
        Ranking.SHORT_DECK: pokerkit.ShortDeckHoldemHand,
    }[ranking]
    ours = batch.strengths(ranking, holes[:, None], boards)[:, 0].tolist()
    theirs = [
        kind.from_game(*("".join(NAMES[card] for card in cards) for cards in hand))
        for hand in zip(holes.tolist(), boards.tolist(), strict=True)
    ]
    return [
        (theirs[a], theirs[b])
        for a, b in pairwise(np.argsort(ours).tolist())
        if not (theirs[a] == theirs[b] if ours[a] == ours[b] else theirs[a] < theirs[b])
    ]


def _rate(hands, work):
    return hands / min(repeat(work, number=1, repeat=7))


def _speed(hands):
    starts = [float(subprocess.check_output([sys.executable, "-c", _START])) for _ in range(5)]
    print(f"import and load: {min(starts) * 1000:.1f} ms")
    rates = {}
    for ranking in Ranking:
        holes, boards = deal(ranking, hands)
        given = (ranking, holes[:, None], boards)
        rates[ranking] = _rate(hands, lambda given=given: batch.strengths(*given))
        print(f"{ranking.value}, in batches: {rates[ranking] / 1e6:.1f}M hands a second")
    sevens = np.hstack(deal(Ranking.HIGH, hands)).tolist()
    single = _rate(hands, lambda: [evaluator.strength(Ranking.HIGH, cards) for cards in sevens])
    print(f"high, one at a time: {single / 1e6:.1f}M hands a second")
    if not find_spec("pkrbot"):
        print("pkrbot is not installed, so there is nothing to compare with")
        return min(starts) < 0.05
    import pkrbot

    deck = [pkrbot.Card(name) for name in NAMES]
    theirs = [[deck[card] for card in cards] for cards in sevens]
    peer = _rate(hands, lambda: list(map(pkrbot.evaluate, theirs)))
    times = rates[Ranking.HIGH] / peer
    print(f"pkrbot, one at a time: {peer / 1e6:.1f}M hands a second; batches do {times:.1f}× that")
    return min(starts) < 0.05 and times >= 2


def _counts(_):
    found, different = census(Ranking.HIGH, 7)
    for category, known in SEVEN_CARD_COUNTS.items():
        print(f"{category.value:16}{found[category]:>12,} (known: {known:,})")
    print(f"{'in all':16}{found.total():>12,}, of {different:,} different strengths")
    return found == SEVEN_CARD_COUNTS and different == 4824


def _order(hands):
    wrong = 0
    for ranking in Ranking:
        found = misordered(ranking, *deal(ranking, hands))
        print(
            f"{ranking.value}: {len(found)} of {hands:,} hands out of order", *found[:3], flush=True
        )
        wrong += len(found)
    return not wrong


if __name__ == "__main__":
    jobs = {"speed": _speed, "counts": _counts, "order": _order}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=jobs, nargs="?", default="speed")
    parser.add_argument("--hands", type=int, default=100_000)
    arguments = parser.parse_args()
    sys.exit(not jobs[arguments.what](arguments.hands))
