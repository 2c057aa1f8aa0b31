"""How a report's size, memory and times grow with the hands.

    python -m benchmarks.report [--hands 100000 1000000]

The exit status is 1 if a file is 5 MB or more, or takes 2 s or more to open. It needs Chromium.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

MOST_BYTES, MOST_SECONDS = 5_000_000, 2.0
REFEREE = [sys.executable, "-m", "referee"]
OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def visit(page, report, address=""):
    """Returns once the page shows what the address asks for."""
    page.goto(report.as_uri() + address)
    page.wait_for_selector(f'body[data-shown="{address}"]', state="attached")


def measure(browser, hands, folder):
    match, run = folder / "match.yaml", folder / "run"
    match.write_text(f"bots: [builtin:random, builtin:maniac]\nhands: {hands}\ncompress: true\n")
    subprocess.run([*REFEREE, "run", match, "--out", run], check=True, capture_output=True)

    began = time.perf_counter()
    writer = subprocess.Popen([*REFEREE, "report", run], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(writer.pid, 0)
    written = time.perf_counter() - began
    if status:
        sys.exit("the report could not be written")

    page, report = browser.new_page(), run / "report.html"
    began = time.perf_counter()
    visit(page, report)
    page.wait_for_selector("#table .seat")
    opened = time.perf_counter() - began
    page.close()
    size = report.stat().st_size
    print(
        f"{hands:>11,} hands: {size / 1e6:.2f} MB, opens in {opened:.2f} s; written in"
        f" {written:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU),"
        f" with at most {usage.ru_maxrss / 1024:.0f} MB in one process",
        flush=True,
    )
    return size < MOST_BYTES and opened < MOST_SECONDS


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--hands", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes, passed = parser.parse_args().hands, []
    with chromium() as browser:
        for hands in sizes:
            with tempfile.TemporaryDirectory() as folder:
                passed.append(measure(browser, hands, Path(folder)))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
