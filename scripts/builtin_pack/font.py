"""A bitmap font: the glyph table, and the accented letters that can be put together from it."""

import unicodedata

from .canvas import Canvas, parse_hex
from .files import Files
from .tables import Tables

Glyph = set[tuple[int, int]]

CELL_WIDTH, CELL_HEIGHT, ASCENT = 8, 12, 10
CAPITAL_TOP = ASCENT - 7
PER_ROW = 16
BELOW = "\u0327\u0328"


def with_accent(letter: Glyph, accent: Glyph, below: bool) -> Glyph:
    spare = max(x for x, _ in letter) - max(x for x, _ in accent)
    if below:
        rise = ASCENT - min(y for _, y in accent)
    else:
        rise = min(y for _, y in letter) - 2 - max(y for _, y in accent)
    return ({(x + max(0, -spare // 2), y) for x, y in letter}
            | {(x + max(0, spare // 2), y + rise) for x, y in accent})


def read_glyphs(tables: Tables) -> dict[str, Glyph]:
    glyphs: dict[str, Glyph] = {}
    for names, picture in tables.rows("builtin/glyphs.tsv", 2):
        for name in names.split():
            character = name if len(name) == 1 else chr(int(name[2:], 16))
            glyphs[character] = {(x, y) for y, row in enumerate(picture.split(), CAPITAL_TOP)
                                 for x, ink in enumerate(row) if ink == "#"}
    for character in map(chr, range(0xc0, 0x250)):
        letter, *accents = list(unicodedata.normalize("NFD", character))
        if len(accents) == 1 and letter in glyphs and accents[0] in glyphs:
            below = accents[0] in BELOW
            base = glyphs["\u0131" if letter == "i" and not below else letter]
            glyphs.setdefault(character, with_accent(base, glyphs[accents[0]], below))
    return {key: glyph for key, glyph in glyphs.items() if not unicodedata.combining(key)}


def add(files: Files, tables: Tables) -> None:
    glyphs = read_glyphs(tables)
    characters = "".join(sorted(glyphs))
    rows = [characters[at:at + PER_ROW].ljust(PER_ROW, "\0")
            for at in range(0, len(characters), PER_ROW)]
    sheet = Canvas(PER_ROW * CELL_WIDTH, len(rows) * CELL_HEIGHT)
    for index, character in enumerate(characters):
        row, column = divmod(index, PER_ROW)
        for x, y in glyphs[character]:
            sheet.put(column * CELL_WIDTH + x, row * CELL_HEIGHT + y, parse_hex("ffffff"))
    files.add_texture("voxkiosk:font/glyphs", sheet)
    files.add_json("assets/minecraft/font/default.json", {"providers": [
        {"type": "space", "advances": {" ": 4, "\u00a0": 4, "\u00ad": 0}},
        {"type": "bitmap", "file": "voxkiosk:font/glyphs.png", "height": CELL_HEIGHT,
         "ascent": ASCENT, "chars": rows}]})
