"""When a hand was played."""

import datetime
from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

EASTERN = "America/New_York"
# The abbreviations that poker sites use, which stand for one zone only.
_ZONES = {"ET": EASTERN, "PT": "America/Los_Angeles", "CET": "CET", "GMT": "UTC", "UTC": "UTC"}


def zone_of(fields: Mapping[str, Any]) -> datetime.tzinfo | None:
    """None if it cannot be told. No zone at all is UTC, or with a full address, local time."""
    name = fields.get("time_zone") or fields.get("time_zone_abbreviation")
    if not name:
        return None if {"city", "region", "country"} <= fields.keys() else datetime.UTC
    try:
        return ZoneInfo(_ZONES.get(name, name))
    except (KeyError, ValueError, OSError):
        return None


def moment(fields: Mapping[str, Any]) -> datetime.datetime | None:
    """In UTC; None without a date, a time and a zone."""
    if "time" not in fields or (zone := zone_of(fields)) is None:
        return None
    try:
        date = datetime.date(fields["year"], fields["month"], fields["day"])
    except (KeyError, ValueError):
        return None
    return datetime.datetime.combine(date, fields["time"], zone).astimezone(datetime.UTC)


def time_fields(when: datetime.datetime) -> dict[str, Any]:
    return {"year": when.year, "month": when.month, "day": when.day, "time": when.time()}


def utc_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    when = moment(fields)
    return time_fields(when) if when else {}
