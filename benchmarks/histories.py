"""The long runs of what tests/history samples.

    python -m benchmarks.histories [--real FOLDER] [--spoilt 20000]

Every real hand goes through PHH, XML and Poker.Hand JSON and back, is changed in each way that
`verify` must catch, and is read by PokerKit from our PokerStars text. Then spoilt files are read.
"""

import argparse
import contextlib
import io
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from pokerkit import HandHistory

from referee.history import pokerstars
from referee.history.replay import replay
from tests.history.test_files import NAMES, check_spoilt_files
from tests.history.test_real_hands import assert_round_trips, is_supported, real_sample
from tests.history.test_replay import assert_all_caught


def read_by_pokerkit(hand):
    played = replay(hand)
    text = pokerstars.hand_text(hand, played, 1)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        [history] = HandHistory.from_pokerstars(text, error_status=True)
        stacks = dict(zip(history.players, list(history)[-1].stacks, strict=True))
    if [stacks[name] for name in hand.fields["players"]] == hand.fields["finishing_stacks"]:
        return "the same stacks"
    return "half chips, which it does not split" if played.unit != 1 else "OTHER STACKS"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--real", type=Path, help="the folder of real hands")
    parser.add_argument("--spoilt", type=int, default=20_000, help="files of each format")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.real:
            hands = list(real_sample(options.real, 1))
            assert_round_trips(hands, Path(folder))
            supported = list(filter(is_supported, hands))
            print(f"{len(hands):,} hands PHH to PHH, and {len(supported):,} by XML and JSON: kept")
            stacked = [hand for hand in supported if "finishing_stacks" in hand.fields]
            print(f"Changes caught in {len(stacked):,} hands: {assert_all_caught(stacked)}")
            plain = [h for h in stacked if h.betting == "no-limit" and not any(h.antes)]
            found = Counter(map(read_by_pokerkit, plain))
            print(f"PokerKit on our PokerStars text: {dict(found)}")
            assert "OTHER STACKS" not in found
        for name in NAMES:
            check_spoilt_files(Path(folder), name, range(options.spoilt))
            print(f"{options.spoilt:,} spoilt copies of {name}: no exception")


if __name__ == "__main__":
    main()
