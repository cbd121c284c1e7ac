"""The layers that texture recipes are made of. data/builtin/textures.tsv lists their arguments."""

import math
from dataclasses import dataclass
from typing import Callable

from .canvas import CLEAR, Canvas, Color, Dice, mix, shade

CELLS = [(x, y) for y in range(16) for x in range(16)]


@dataclass
class Brush:
    canvas: Canvas
    dice: Dice
    colors: list[Color]
    numbers: list[int]

    @property
    def color(self) -> Color:
        return self.colors[0]

    def second(self, factor: float) -> Color:
        """The second colour, or else a shade of the first."""
        return self.colors[1] if len(self.colors) > 1 else shade(self.color, factor)

    def take(self, *defaults: int) -> list[int]:
        return self.numbers + list(defaults[len(self.numbers):])


def tone(color: Color, value: float, contrast: float) -> Color:
    """One of five shades, for a value of about -1..1: few tones make it read as pixel art."""
    return shade(color, 1 + max(-2, min(2, round(value * 2.4))) * contrast / 200)


def rock(brush: Brush) -> None:
    contrast, across, down = brush.take(12, 5, 11)
    noise = brush.dice.noise(across, down)
    brush.canvas.fill(
        lambda x, y: tone(brush.color, noise(x, y) + brush.dice.signed() * 0.3, contrast))


def grain(brush: Brush) -> None:
    contrast, = brush.take(10)
    noise = brush.dice.noise(8, 8)
    brush.canvas.fill(lambda x, y: tone(
        brush.color, noise(x, y) * 0.45 + brush.dice.signed() * 0.65, contrast))


def cobble(brush: Brush) -> None:
    count, = brush.take(3)
    dice, step = brush.dice, 16 / count
    stones = [((i + j % 2 / 2 + dice.unit() * 0.6) * step, (j + dice.unit() * 0.7) * step,
               1 + dice.signed() * 0.11) for j in range(count) for i in range(count)]
    for x, y in CELLS:
        offsets = (((x - u + 8) % 16 - 8, (y - v + 8) % 16 - 8, tint) for u, v, tint in stones)
        near, other, *_ = sorted((math.hypot(u, v), u + v, tint) for u, v, tint in offsets)
        if other[0] - near[0] < 0.8:
            color = brush.second(0.7)
        else:
            color = tone(shade(brush.color, near[2]), -near[1] / step * 1.4, 14)
        brush.canvas.put(x, y, shade(color, 1 + dice.signed() * 0.03))


def bricks(brush: Brush) -> None:
    width, height, stagger = brush.take(8, 4, 1)
    tints = [1 + brush.dice.signed() * 0.07 for _ in range(256)]
    rock(Brush(brush.canvas, brush.dice, brush.colors, [7]))
    for x, y in CELLS:
        row, v = divmod(y, height)
        column, u = divmod((x + row % 2 * stagger * width // 2) % 16, width)
        if u == width - 1 or v == height - 1:
            brush.canvas.put(x, y, tone(brush.second(0.66), brush.dice.signed(), 5))
        else:
            brush.canvas.scale(x, y, tints[row * 16 + column] * (1.09 if 0 in (u, v) else 1))


def planks(brush: Brush) -> None:
    rock(Brush(brush.canvas, brush.dice, brush.colors, [8, 3, 16]))
    for board, joint in enumerate((11, 4, 14, 7)):
        tint = 1.02 + brush.dice.signed() * 0.04
        for x in range(16):
            for v in range(4):
                edge = 0.74 if v == 3 else 0.83 if x == joint else 1.04 if v == 0 else 1
                brush.canvas.scale(x, board * 4 + v, tint * edge)


def rings(brush: Brush) -> None:
    for x, y in CELLS:
        u, v = abs(x - 7.5), abs(y - 7.5)
        ring = int((u ** 4 + v ** 4) ** 0.25)
        color = brush.second(0.8) if max(u, v) > 7 else shade(brush.color, 1 - ring % 2 * 0.13)
        brush.canvas.put(x, y, tone(color, brush.dice.signed(), 5))


def leaves(brush: Brush) -> None:
    """Overlapping leaves, each lit from above, with gaps between."""
    count, = brush.take(4)
    dice, canvas = brush.dice, brush.canvas
    canvas.fill(lambda x, y: shade(brush.color, 0.66) if dice.below(count) else CLEAR)
    for spot in range(25):
        x, y = spot % 5 * 16 // 5 + dice.below(3), spot // 5 * 16 // 5 + dice.below(3)
        tint, side = 0.98 + dice.signed() * 0.13, dice.below(2) * 2 - 1
        for u, v, factor in ((0, 0, 1.16), (1, 0, 1.04), (0, 1, 1), (1, 1, 0.92), (2, 1, 0.8)):
            canvas.put(x + u * side, y + v, shade(brush.color, tint * factor))


def specks(brush: Brush) -> None:
    count, width, height = brush.take(10, 1, 1)
    for _ in range(count):
        x, y = brush.dice.below(16), brush.dice.below(16)
        color = shade(brush.color, 1 + brush.dice.signed() * 0.08)
        for u in range(1 + brush.dice.below(width)):
            for v in range(1 + brush.dice.below(height)):
                if brush.canvas.get(x + u, y + v)[3]:
                    brush.canvas.put(x + u, y + v, color)


def patches(brush: Brush) -> None:
    percent, across, down = brush.take(35, 5, 5)
    noise = brush.dice.noise(across, down)
    ranked = sorted(CELLS, key=lambda cell: noise(*cell) + brush.dice.signed() * 0.25)
    for x, y in ranked[:percent * 256 // 100]:
        brush.canvas.put(x, y, tone(brush.color, brush.dice.signed(), 10))


def ore(brush: Brush) -> None:
    for left, top in ((1, 2), (9, 1), (6, 6), (11, 9), (1, 10), (6, 12)):
        x, y, length = left + brush.dice.below(2), top + brush.dice.below(2), brush.dice.below(2)
        for u in range(2 + length):
            brush.canvas.put(x + u, y, shade(brush.color, 1.25 if u == 0 else 1.05))
            brush.canvas.put(x + u + length, y + 1, shade(brush.color, 0.8))
            brush.canvas.scale(x + u + length, y + 2, 0.8)


def cracks(brush: Brush) -> None:
    for _ in range(3):
        x, y = brush.dice.below(16), brush.dice.below(16)
        for step in range(7):
            x += brush.dice.below(3) - 1
            brush.canvas.scale(x, y + step, 0.62)


def fringe(brush: Brush) -> None:
    depth, = brush.take(3)
    for x in range(16):
        length = depth + brush.dice.below(3)
        for y in range(length):
            tip = 0.86 if y == length - 1 else 1
            brush.canvas.put(x, y, tone(shade(brush.color, tip), brush.dice.signed(), 9))


def blades(brush: Brush) -> None:
    """Stalks that lean outwards; a second colour tips them."""
    height, count, tip = brush.take(11, 9, 1)
    for blade in range(count):
        root = 1.5 + 13 * (blade + brush.dice.unit()) / count
        length = round(height * (0.55 + 0.45 * brush.dice.unit()) * (1 - abs(root - 8) / 28))
        lean = (root - 8) / 5 + brush.dice.signed() * 1.6
        tint = 1 + brush.dice.signed() * 0.1
        for step in range(min(length, 16)):
            rise = step / length
            color = brush.second(1) if step >= length - tip else brush.color
            x = max(0, min(15, int(root + lean * rise * rise)))
            brush.canvas.put(x, 15 - step, shade(color, tint * (0.84 + 0.26 * rise)))


def rect(brush: Brush) -> None:
    left, top, right, bottom = brush.take(0, 0, 16, 16)
    for x, y in CELLS:
        if left <= x < right and top <= y < bottom:
            color = tone(brush.color, brush.dice.signed(), 3) if brush.colors else CLEAR
            brush.canvas.put(x, y, color)


def frame(brush: Brush) -> None:
    """A square outline lit from the top left: in a colour, or else as relief."""
    inset, = brush.take(0)
    for x, y in CELLS:
        if min(x, y, 15 - x, 15 - y) == inset:
            color = brush.color if brush.colors else brush.canvas.get(x, y)
            brush.canvas.put(x, y, shade(color, 1.12 if x + y < 15 else 0.78))


def stripes(brush: Brush) -> None:
    """Lines where x * across + y * down + offset is a multiple of the period."""
    across, down, period, offset = brush.take(1, 0, 4, 0)
    for x, y in CELLS:
        if (x * across + y * down + offset) % period == 0:
            color = brush.color if brush.colors else shade(brush.canvas.get(x, y), 0.84)
            brush.canvas.put(x, y, tone(color, brush.dice.signed(), 4))


def swirl(brush: Brush) -> None:
    for x, y in CELLS:
        turn = math.hypot(x - 7.5, y - 7.5) * 1.1 + math.atan2(y - 7.5, x - 7.5) * 2
        brush.canvas.put(x, y, mix(brush.color, brush.second(1.3), round(math.sin(turn) + 1) / 2))


def flip(brush: Brush) -> None:
    brush.canvas.pixels.reverse()


def dim(brush: Brush) -> None:
    percent, = brush.take(80)
    for x, y in CELLS:
        brush.canvas.scale(x, y, percent / 100)


PAINTERS: dict[str, Callable[[Brush], None]] = {
    painter.__name__: painter
    for painter in (rock, grain, cobble, bricks, planks, rings, leaves, specks, patches, ore,
                    cracks, fringe, blades, rect, frame, stripes, swirl, flip, dim)
}
