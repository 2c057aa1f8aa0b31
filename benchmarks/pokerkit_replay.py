"""Random hands of every game, replayed strictly in PokerKit.

Any difference that is no named departure ends the run with the hand's text and status 1.
"""

import click

from tests.rules.departures import Departure
from tests.rules.oracle import Tally, replay_random_hands
from tests.rules.random_hands import GAMES


@click.command(help=__doc__)
@click.option("--holdem", default=100_000, help="Hands of hold'em, over its betting structures.")
@click.option("--others", default=10_000, help="Hands of each other variant.")
@click.option("--first-seed", default=0)
def main(holdem: int, others: int, first_seed: int) -> None:
    structures = sum(variant == "holdem" for variant, _ in GAMES)
    tallies = []
    print(f"{'':24}{'hands':>9}{'decisions':>11}{'all equal':>11}{'to the end':>12}{'stopped':>9}")
    for variant, betting in GAMES:
        count = -(-holdem // structures) if variant == "holdem" else others
        tally = Tally()
        replay_random_hands(variant, betting, range(first_seed, first_seed + count), tally)
        tallies.append(tally)
        print(
            f"{variant + ' ' + betting:24}{tally.hands:9,}{tally.decisions:11,}{tally.equal:11,}"
            f"{tally.hands - tally.stopped:12,}{tally.stopped:9,}",
            flush=True,
        )
    print("\nHands that met each departure")
    for departure in Departure:
        print(f"{departure.value:40}{sum(tally.departures[departure] for tally in tallies):9,}")


if __name__ == "__main__":
    main()
