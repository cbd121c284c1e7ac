"""Reads the tab-separated tables."""

import re
from pathlib import Path
from typing import Optional

Row = list[str]


class Tables:
    def __init__(self, data: Path) -> None:
        self.data = data

    def rows(self, name: str, width: int) -> list[Row]:
        """Rows padded to `width` fields. Empty lines and comments are passed over."""
        lines = (self.data / name).read_text(encoding="utf-8").splitlines()
        split = (line.split("\t") for line in lines if line and not line.startswith("#"))
        return [(fields + [""] * width)[:width] for fields in split]

    def groups(self, name: str, width: int) -> dict[str, list[Row]]:
        """Rows by their first field; where that is empty, it is the one above."""
        groups: dict[str, list[Row]] = {}
        key = ""
        for first, *rest in self.rows(name, width):
            key = first or key
            groups.setdefault(key, []).append(rest)
        return groups


class Rules:
    """Rows keyed by regular expressions, whose groups the other fields may use. The first wins."""

    def __init__(self, rows: list[Row]) -> None:
        self.rules = [(re.compile(row[0]), row[1:]) for row in rows]

    def find(self, name: str) -> Optional[Row]:
        for pattern, fields in self.rules:
            match = pattern.fullmatch(name)
            if match:
                return [match.expand(field) if "\\" in field else field for field in fields]
        return None
