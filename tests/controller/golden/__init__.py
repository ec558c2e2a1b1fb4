"""Whole outputs, kept as files."""

import os
from pathlib import Path

GOLDEN = Path(__file__).parent


def matches_golden(name, text):
    """Set UPDATE_GOLDEN=1 to rewrite the file, and review its diff."""
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / name).write_text(text)
    assert text == (GOLDEN / name).read_text()
