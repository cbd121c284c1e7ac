"""Colours, pictures and tiling noise."""

import math
import random
import struct
import zlib
from typing import Callable

Color = tuple[int, int, int, int]
CLEAR: Color = (0, 0, 0, 0)


def shade(color: Color, factor: float) -> Color:
    """Lighter or darker, with shadows a little cooler and highlights a little warmer."""
    red, green, blue, alpha = color
    warmth = 0.0 if red == green == blue else 0.12
    return (min(255, round(red * factor ** (1 + warmth))), min(255, round(green * factor)),
            min(255, round(blue * factor ** (1 - warmth))), alpha)


def mix(first: Color, second: Color, amount: float) -> Color:
    red, green, blue, alpha = (round(a + (b - a) * amount) for a, b in zip(first, second))
    return (red, green, blue, alpha)


def parse_hex(text: str) -> Color:
    red, green, blue, alpha = bytes.fromhex(text.ljust(8, "f"))
    return (red, green, blue, alpha)


class Canvas:
    """Coordinates wrap, so whatever is drawn tiles."""

    def __init__(self, width: int = 16, height: int = 16) -> None:
        self.width = width
        self.height = height
        self.pixels = [CLEAR] * (width * height)

    def get(self, x: int, y: int) -> Color:
        return self.pixels[y % self.height * self.width + x % self.width]

    def put(self, x: int, y: int, color: Color) -> None:
        self.pixels[y % self.height * self.width + x % self.width] = color

    def scale(self, x: int, y: int, factor: float) -> None:
        self.put(x, y, shade(self.get(x, y), factor))

    def fill(self, color_at: Callable[[int, int], Color]) -> "Canvas":
        self.pixels = [color_at(x, y) for y in range(self.height) for x in range(self.width)]
        return self

    def png(self) -> bytes:
        def chunk(body: bytes) -> bytes:
            return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

        flat = b"".join(map(bytes, self.pixels))
        stride = self.width * 4
        rows = b"".join(b"\0" + flat[at:at + stride] for at in range(0, len(flat), stride))
        header = struct.pack(">IIBBBBB", self.width, self.height, 8, 6, 0, 0, 0)
        return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header)
                + chunk(b"IDAT" + zlib.compress(rows)) + chunk(b"IEND"))


class Dice:
    """Uses only random(), whose sequence Python keeps the same from version to version."""

    def __init__(self, seed: str) -> None:
        self.unit = random.Random(zlib.crc32(seed.encode())).random

    def below(self, count: int) -> int:
        return int(self.unit() * count)

    def signed(self) -> float:
        return self.unit() * 2 - 1

    def noise(self, across: int, down: int, side: int = 16) -> Callable[[float, float], float]:
        """Smooth values in -1..1 that repeat every `side`, with so many bumps each way."""
        knots = [[self.signed() for _ in range(across)] for _ in range(down)]

        def value(x: float, y: float) -> float:
            u, v = x * across / side, y * down / side
            column, row = math.floor(u), math.floor(v)
            u, v = u - column, v - row
            left, right = column % across, (column + 1) % across
            upper, lower = knots[row % down], knots[(row + 1) % down]
            return ((upper[left] * (1 - u) + upper[right] * u) * (1 - v)
                    + (lower[left] * (1 - u) + lower[right] * u) * v)

        return value
