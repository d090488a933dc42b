"""Sizes beyond which input is refused, before it can exhaust time or memory."""

from hookfit.errors import InputError

LIMITS = {
    "bytes": 256 * 2**20,  # of one file, once unpacked
    "rows": 2_100_000,
    "columns": 16_384,
    "cells": 30_000_000,
    "wells": 2_000_000,
    "doses": 100,  # in one curve
}


def check_limit(what: str, count: int, where: str, remedy: str = "Split it up.") -> None:
    """Refuse `count` of `what` if that is over its limit."""
    if count > LIMITS[what]:
        raise InputError(f"{where} is over the limit of {LIMITS[what]:,} {what}. {remedy}")
