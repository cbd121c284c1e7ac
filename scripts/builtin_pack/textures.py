"""Paints block textures from their recipes."""

from .canvas import Canvas, Color, Dice, mix, parse_hex, shade
from .painters import PAINTERS, Brush
from .tables import Rules, Tables

STENCIL_INKS = {letter: (index // 3, (1.0, 1.22, 0.76)[index % 3])
                for index, letter in enumerate("aA1bB2cC3")}


def read_stencils(tables: Tables) -> dict[str, list[str]]:
    """A row of names, and under it the rows of their pictures, side by side."""
    stencils: dict[str, list[str]] = {}
    names: list[str] = []
    for line, in tables.rows("builtin/stencils.txt", 1):
        if line.startswith(":"):
            names = [word[1:] for word in line.split()]
        else:
            for name, row in zip(names, line.split()):
                stencils.setdefault(name, []).append(row)
    return stencils


class Textures:
    def __init__(self, tables: Tables) -> None:
        self.recipes = Rules(tables.rows("builtin/textures.tsv", 2))
        self.named_colors = {name: text for name, text in tables.rows("builtin/colors.tsv", 2)}
        self.stencils = read_stencils(tables)
        self.painted: dict[str, Canvas] = {}

    def color(self, text: str) -> Color:
        if "/" in text:
            text, percent = text.split("/")
            return self.color(text)[:3] + (int(percent) * 255 // 100,)
        if "*" in text:
            text, percent = text.split("*")
            return shade(self.color(text), int(percent) / 100)
        if "~" in text:
            first, second = text.split("~")
            return mix(self.color(first), self.color(second), 0.5)
        return parse_hex(self.named_colors.get(text, text))

    def stamp(self, brush: Brush, name: str) -> None:
        """Stands a stencil in the middle of the bottom edge, moved right and up by the numbers."""
        rows = self.stencils[name]
        right, up = brush.take(0, 0)
        for y, row in enumerate(rows, 16 - len(rows) - up):
            for x, letter in enumerate(row, 8 - (len(row) + 1) // 2 + right):
                if letter != ".":
                    ink, factor = STENCIL_INKS[letter]
                    brush.canvas.put(x, y, shade(brush.colors[ink], factor))

    def paint_layer(self, canvas: Canvas, layer: str, seed: str) -> None:
        verb, *words = layer.split()
        numbers = [word for word in words if len(word) < 6 and word.lstrip("-").isdigit()]
        colors = [self.color(word) for word in words if word not in numbers]
        brush = Brush(canvas, Dice(seed), colors, [int(word) for word in numbers])
        if verb.startswith("@"):
            canvas.pixels = list(self.paint(verb[1:]).pixels)
        elif verb.startswith(":"):
            self.stamp(brush, verb[1:])
        else:
            PAINTERS[verb](brush)

    def paint(self, name: str) -> Canvas:
        if name not in self.painted:
            recipe = self.recipes.find(name)
            if recipe is None:
                raise SystemExit(f"textures.tsv: no recipe for {name}")
            canvas = Canvas()
            for index, layer in enumerate(recipe[0].split(" + ")):
                try:
                    self.paint_layer(canvas, layer, f"{name} {index}")
                except (KeyError, IndexError, ValueError) as error:
                    raise SystemExit(f"textures.tsv: {name}: bad layer '{layer}'") from error
            self.painted[name] = canvas
        return self.painted[name]
