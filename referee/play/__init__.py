"""Matches, schedules, statistics and the run folder."""
