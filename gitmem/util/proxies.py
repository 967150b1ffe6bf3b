"""Lets httpx use the user's SOCKS proxy, however the system spells it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


@contextmanager
def socks_understood() -> Iterator[None]:
    """GNOME writes `socks://`, which httpx refuses. Git reads that as SOCKS 4, so the change must not last."""
    vague = {
        name: value
        for name, value in os.environ.items()
        if name.lower() in _VARIABLES and value.startswith("socks://")
    }
    os.environ.update({name: value.replace("socks", "socks5", 1) for name, value in vague.items()})
    try:
        yield
    finally:
        os.environ.update(vague)


def uses_socks() -> bool:
    return any(name.lower() in _VARIABLES and value.startswith("socks") for name, value in os.environ.items())
