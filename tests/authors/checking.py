"""Running `referee check` and its parts."""

import sys
from pathlib import Path

import trio
from click.testing import CliRunner

from referee.commands.main import main
from referee.conformance.checker import Settings, check_bots
from referee.play.matchfile import plan_from
from referee.seats.program import Program

ROOT = Path(__file__).parents[2]
QUIRKY = Path(__file__).with_name("quirky.py")


def quirky(quirk, folder):
    return Program(name=quirk, run=(sys.executable, "-IS", str(QUIRKY), quirk), dir=folder)


def plan(**keys):
    return plan_from({"bots": ["builtin:caller", "builtin:caller"]} | keys, ROOT)


def check(program, **settings):
    [report] = trio.run(check_bots, [program], Settings(**settings))
    return report


def failures(report):
    return {result.name: result.failure for result in report.checks if result.failure}


def result_of(report, name):
    [result] = [result for result in report.checks if result.name == name]
    return result


def referee(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
