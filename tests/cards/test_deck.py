import hashlib
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from referee.cards import seed
from referee.cards.deck import top_cards
from referee.cards.ranking import Ranking

KEY = b"k" * 32
DECK = Ranking.HIGH.deck
# Found by search: one of this deal's first 52 words is too high to be fair.
REJECTING = 13763422


def plain_deal(key, number, deck):
    """The whole deck as the module's docstring describes it, and how many words were skipped."""
    stream = hashlib.shake_256(key + number.to_bytes(8, "big")).digest(1000)
    words = (int.from_bytes(stream[at : at + 4], "little") for at in range(0, 1000, 4))
    cards, skipped = list(deck), 0
    for top in range(len(cards)):
        left = len(cards) - top
        while (word := next(words)) >= 2**32 // left * left:
            skipped += 1
        other = top + word % left
        cards[top], cards[other] = cards[other], cards[top]
    return cards, skipped


def surprise(counts, freedom):
    """Pearson's chi-squared against equal counts, in standard deviations from its mean."""
    counts = np.asarray(counts)
    return (((counts - counts.mean()) ** 2).sum() / counts.mean() - freedom) / (2 * freedom) ** 0.5


@pytest.mark.parametrize("ranking", [Ranking.HIGH, Ranking.SHORT_DECK])
def test_deals_are_those_of_a_plain_shuffle(ranking):
    dealt = top_cards(KEY, range(200), ranking.deck, len(ranking.deck)).tolist()
    assert dealt == [plain_deal(KEY, number, ranking.deck)[0] for number in range(200)]


def test_a_word_that_would_bias_its_draw_is_skipped():
    around = range(REJECTING - 1, REJECTING + 2)
    plain = [plain_deal(KEY, number, DECK) for number in around]
    assert [skipped for _, skipped in plain] == [0, 1, 0]
    for count in range(1, 53):
        assert top_cards(KEY, around, DECK, count).tolist() == [deal[:count] for deal, _ in plain]


def test_a_deal_is_the_same_however_it_is_asked_for():
    whole = top_cards(KEY, range(100), DECK, 52)
    for deals, count in [(range(40, 41), 9), (range(3, 100, 7), 25), (range(99, 0, -1), 1)]:
        assert (top_cards(KEY, deals, DECK, count) == whole[list(deals), :count]).all()
    assert top_cards(KEY, range(0), DECK, 9).shape == (0, 9)


def test_each_card_is_as_likely_at_each_depth():
    dealt = top_cards(KEY, range(50_000), DECK, 52)
    assert abs(surprise([np.bincount(depth) for depth in dealt.T], 51 * 52)) < 4


def test_each_order_of_a_small_deck_is_as_likely():
    seen = Counter(map(tuple, top_cards(KEY, range(30_000), range(5), 5).tolist()))
    assert abs(surprise([seen[order] for order in permutations(range(5))], 119)) < 4


def test_a_deal_says_nothing_of_the_next_nor_of_another_keys():
    first, other = (top_cards(key, range(50_000), DECK, 1)[:, 0] for key in (KEY, KEY[:-1] + b"l"))
    for a, b in [(first[:-1], first[1:]), (first, other)]:
        assert abs(surprise(np.bincount(a.astype(int) * 52 + b), 52 * 52 - 1)) < 4


def test_the_commitment_is_what_sha256sum_prints():
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert seed.commitment("abc") == digest


def test_keys_are_hmacs_of_their_purposes():
    digest = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"  # RFC 4231
    assert seed.derive("Jefe", "what do ya want for nothing?").hex() == digest


def test_fresh_seeds_have_256_bits_and_differ():
    seeds = {seed.fresh_seed() for _ in range(50)}
    assert [len(bytes.fromhex(each)) for each in seeds] == [32] * 50


def test_derived_numbers_are_uniform():
    seen = Counter(seed.derive_number(str(n), "button", 10) for n in range(5000))
    assert sorted(seen) == list(range(10))
    assert surprise(list(seen.values()), 9) < 4
