"""The luck of the cards: how each deal of cards moved what the players stood to win.

Every term is a stake that was fixed before the cards came, times the change that they made to
an expected value. So each has mean zero whatever the bots do, and taking off any multiple of it
leaves a score unbiased. Expected values leave out all cards dealt so far, folded ones too. They
are sampled, which adds noise but no bias, however the number of samples is chosen.
"""

from typing import NamedTuple

import numpy as np

from referee.cards.batch import Strengths
from referee.cards.deck import Cards
from referee.play.batch import Batch
from referee.play.scores.columns import Columns, Flags, Floats, Ints
from referee.play.scores.runouts import Dice, final_strengths

_SAMPLES = np.array([4, 16, 48, 256])
_POTS = np.array([2, 6, 40])
"""In big blinds, the largest pot for each number of samples but the last."""
_EVALUATIONS_AT_ONCE = 2**15
_WHOLE = 2520
"""Up to ten winners divide it, so that shares add up exactly, in any order."""
_SHARE = np.array([0] + [_WHOLE // winners for winners in range(1, 11)], np.int32)


class Luck(NamedTuple):
    """In chips, with position and hand as the last axes."""

    all_in: Floats
    """From the cards dealt once no more betting was possible."""
    terms: Floats
    """From the cards that opened each street of betting. How far each counts is for a fit."""
    known: Flags
    """By hand, whether all its cards are known. If not, it has no luck."""


class _Pots(NamedTuple):
    """What was at stake as a street's cards came, the main pot first."""

    amounts: Floats
    """By pot and line."""
    contenders: Flags
    """By pot, position and line."""


def measure(batch: Batch, columns: Columns, dice: Dice, big_blind: int) -> Luck:
    streets = len(columns.variant.streets)
    width = columns.seated.shape[1]
    holes, boards, known = _dealt(batch, columns)
    pots = [_pots(columns, street) for street in range(streets)]
    luck = Luck(np.zeros((width, len(batch))), np.zeros((streets, width, len(batch))), known)

    last = columns.last_street
    shown = columns.showed.sum(axis=1) > 0
    for street in range(streets):
        needed = (street <= last) | (shown & (street == streets - 1))
        next_pot = pots[min(street + 1, streets - 1)].amounts.sum(axis=0)
        samples = _SAMPLES[np.searchsorted(_POTS * big_blind, next_pot)]
        if street == streets - 1:
            samples[:] = 1
        groups = np.where(needed, samples * 16 + columns.players, 0)
        group_of = groups[batch.line_of] * known
        for group in np.unique(groups[needed]).tolist():
            count, players = divmod(group, 16)
            hands = np.flatnonzero(group_of == group)
            step = max(_EVALUATIONS_AT_ONCE // (count * players), 1)
            for start in range(0, len(hands), step):
                rows = hands[start : start + step]
                strengths = final_strengths(
                    columns.variant,
                    holes[: columns.variant.hole_size(street), :players].take(rows, axis=-1),
                    boards[: columns.variant.board_size(street)].take(rows, axis=-1),
                    dice[rows],
                    count,
                )
                lines = batch.line_of[rows]
                now = _worth(pots[street], lines, strengths)
                if street == 0:
                    now -= pots[0].amounts[0, lines] / players
                bet = street <= last[lines]
                luck.terms[street][:players, rows] += now * bet
                if street == streets - 1:
                    luck.all_in[:players, rows] += now * ~bet
                    continue
                before = _worth(pots[street + 1], lines, strengths)
                more = street < last[lines]
                luck.terms[street + 1][:players, rows] -= before * more
                luck.all_in[:players, rows] -= before * (~more & shown[lines])
    return luck


def _dealt(batch: Batch, columns: Columns) -> tuple[Cards, Cards, Flags]:
    """Holes (card, position, hand) and boards (card, hand), with -1 for cards never dealt."""
    variant = columns.variant
    streets = range(len(variant.streets))
    last = np.where(columns.showed.any(axis=1), streets[-1], columns.last_street)
    held = np.array([*map(variant.hole_size, streets), 0])[np.minimum(columns.folded_on.T, last)]
    laid = np.array([*map(variant.board_size, streets)])[last]
    in_hole = (np.arange(variant.hole_size())[:, None, None] < held).take(batch.line_of, axis=-1)
    on_board = (np.arange(variant.board_size())[:, None] < laid).take(batch.line_of, axis=-1)
    holes = np.ascontiguousarray(batch.holes.T[:, : len(held)])
    boards = np.ascontiguousarray(batch.boards.T)
    missing = (in_hole & (holes < 0)).any(axis=(0, 1)) | (on_board & (boards < 0)).any(axis=0)
    return np.where(in_hole, holes, -1), np.where(on_board, boards, -1), np.logical_not(missing)


def _pots(columns: Columns, street: int) -> _Pots:
    live = street <= columns.folded_on.T
    if street == 0:
        # Before the first cards all are alike, and play for what they were made to put in.
        chosen = columns.steps_of("call") | columns.steps_of("raise") | columns.steps_of("bring_in")
        forced = columns.total(~chosen, columns.step_added).sum(axis=1)
        return _Pots(forced[None].astype(float), live[None])
    paid: Ints = columns.total(columns.step_street < street, columns.step_added).T
    dead = columns.total(columns.steps_of("ante"), columns.step_added).T * columns.antes_dead
    paid = paid - dead
    amounts: list[Ints] = []
    contenders = []
    extra = dead.sum(axis=0)
    while True:
        live = live & (live.sum(axis=0) > 1)
        if amounts and not live.any():
            return _Pots(np.array(amounts, np.float64), np.array(contenders))
        level = np.where(live, paid, paid.max(axis=0)).min(axis=0)
        taken = np.minimum(paid, level)
        amounts.append((taken.sum(axis=0) + extra) * live.any(axis=0))
        contenders.append(live)
        paid, extra = paid - taken, extra * 0
        live = live & (paid > 0)


def _worth(pots: _Pots, lines: Ints, strengths: Strengths) -> Floats:
    """By position and hand, the chips expected from the pots if nobody bet or folded again."""
    players, samples, _ = strengths.shape
    worth = np.zeros((players, len(lines)))
    for amounts, contenders in zip(*pots, strict=True):
        amount = amounts[lines]
        if amount.any():
            playing = strengths * contenders[:players, None].take(lines, axis=-1)
            best = playing == playing.max(axis=0)
            shares = (best * _SHARE.take(best.sum(axis=0, dtype=np.uint8))).sum(
                axis=1, dtype=np.int32
            )
            worth += amount * (shares / (_WHOLE * samples))
    return worth
