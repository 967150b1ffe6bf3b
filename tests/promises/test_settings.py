"""Every setting and variable that the code reads stands on the settings page."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = "".join(
    file.read_text(encoding="utf-8")
    for folder in ("gitmem", "cli", "hooks")
    for file in (ROOT / folder).rglob("*.py")
)
PAGE = (ROOT / "docs/settings.md").read_text(encoding="utf-8")


def test_each_setting_is_listed():
    read = set(re.findall(r'(?:ettings|Settings\([\w.]+\))\.(?:text|flag|choice|path)\(\s*"(\w+)"', SOURCE))
    # A guest's copy keeps its own state under these keys; no user sets them.
    settings = {name for name in read if not name.startswith("guest")}

    assert "trust" in settings
    assert {name for name in settings if f"`gitmem.{name}`" not in PAGE} == set()


def test_each_variable_is_listed():
    read = set(re.findall(r'environ\.get\("(GITMEM_[A-Z_]+)"', SOURCE))

    assert "GITMEM_DEBUG" in read
    assert {name for name in read if f"`{name}" not in PAGE} == set()
