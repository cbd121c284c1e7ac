"""Fluids, colormaps, the sky's textures, biomes and dimension types.

The sun and moon have the names that they had up to 1.21.10. Newer names are looked for first, so
the pictures of any client jar win over these.
"""

import json
import math

from .canvas import CLEAR, Canvas, Color, Dice, mix, parse_hex, shade
from .files import Files
from .forms import Json
from .painters import tone
from .tables import Tables

FRAMES = 16
# Hot and wet, hot and dry, cold.
COLORMAPS = {"grass": ("4ccb38", "bfb556", "82b496"), "foliage": ("22b80c", "aea42c", "62a07a"),
             "dry_foliage": ("9a6a3c", "a58048", "8c7a5e")}
BIOME_EFFECTS = ("water_color", "grass_color", "foliage_color", "dry_foliage_color",
                 "grass_color_modifier")


def ripples(name: str, ramp: list[str], side: int, flowing: bool, bumps: tuple[int, int]) -> Canvas:
    """Two layers of noise that slide over each other and meet again after the last frame."""
    dice = Dice(name)
    first, second = dice.noise(*bumps), dice.noise(*bumps)
    colors = [parse_hex(text) for text in ramp]

    def color_at(x: int, row: int) -> Color:
        frame, y = divmod(row, side)
        if flowing:
            value = first(x, y - frame) + second(x, y - frame * 2) * 0.6
        else:
            turn = frame / FRAMES * math.tau
            value = first(x + math.sin(turn) * 1.5, y) * math.cos(turn)
            value += second(x, y + math.cos(turn)) * math.sin(turn)
        return colors[max(0, min(len(colors) - 1, int((value * 0.6 + 0.5) * len(colors))))]

    return Canvas(side, side * FRAMES).fill(color_at)


def add_fluids(files: Files) -> None:
    water = ["a4a4a4b4", "aaaaaab4", "b0b0b0b4", "bababab4", "d4d4d4bc"]
    lava = ["c23c08", "d4520e", "e27018", "ef9428", "fac850"]
    for name, ramp, bumps, ticks in (("water", water, (4, 9), 4), ("lava", lava, (5, 5), 7)):
        files.add_texture(f"minecraft:block/{name}_still", ripples(name, ramp, 16, False, bumps),
                          ticks)
        files.add_texture(f"minecraft:block/{name}_flow", ripples(name, ramp, 32, True, (8, 3)),
                          ticks // 2)
    files.add_texture("minecraft:block/water_overlay",
                      Canvas().fill(lambda x, y: parse_hex(water[1])))


def colormap(wet: Color, dry: Color, cold: Color) -> Canvas:
    """Only the lower left triangle is ever read. It is drawn in steps of four texels."""
    steps = [[mix(mix(wet, dry, max(0, y - x) / max(1, 63 - x)), cold, x / 63) for x in range(64)]
             for y in range(64)]
    return Canvas(256, 256).fill(lambda x, y: steps[y // 4][x // 4])


def glow(x: int, y: int, color: str, radius: float) -> Color:
    """A halo on black, in a tile of 32: the sky adds these pictures to its own colour."""
    distance = (abs(x - 15.5) ** 3 + abs(y - 15.5) ** 3) ** (1 / 3)
    return mix(parse_hex("000000"), parse_hex(color), max(0.0, 1 - distance / radius) ** 2)


def sun(x: int, y: int) -> Color:
    ring = max(abs(x - 15.5), abs(y - 15.5))
    return parse_hex("ffffe6" if ring < 3 else "ffe98c") if ring < 4 else glow(x, y, "c89a3c", 16)


def moon_phases() -> Canvas:
    craters = Dice("moon").noise(16, 16, 32)

    def color_at(column: int, row: int) -> Color:
        phase, x, y = row // 32 * 4 + column // 32, column % 32, row % 32
        if max(abs(x - 15.5), abs(y - 15.5)) > 4:
            return glow(x, y, "38425c", 9 + abs(phase - 4) * 1.5)
        across = x - 12
        is_lit = across < 8 - phase * 2 if phase <= 4 else across >= 16 - phase * 2
        return shade(tone(parse_hex("d2d9e6"), craters(x, y), 14), 1 if is_lit else 0.16)

    return Canvas(128, 64).fill(color_at)


def add_sky(files: Files) -> None:
    dice = Dice("sky")
    banks, puffs = dice.noise(40, 52, 256), dice.noise(100, 120, 256)
    mist = dice.noise(8, 8)
    white = parse_hex("ffffff")
    pictures = {
        "environment/sun": Canvas(32, 32).fill(sun),
        "environment/moon_phases": moon_phases(),
        "environment/clouds": Canvas(256, 256).fill(
            lambda x, y: white if banks(x, y) + puffs(x, y) * 0.7 > 0.52 else CLEAR),
        "environment/end_sky": Canvas(64, 64).fill(
            lambda x, y: tone(parse_hex("6e5c8c"), dice.signed(), 24)),
        "misc/underwater": Canvas().fill(lambda x, y: tone(parse_hex("3058b4"), mist(x, y), 12)),
    }
    for name, canvas in pictures.items():
        files.add_texture(f"minecraft:{name}", canvas)


def add_biomes(files: Files, tables: Tables) -> None:
    for names, temperature, downfall, settings in tables.rows("builtin/biomes.tsv", 4):
        effects: Json = {"water_color": "#3f76e4"}
        attributes: Json = {}
        for key, _, value in (word.partition("=") for word in settings.split()):
            if key in BIOME_EFFECTS:
                effects[key] = value
            else:
                attributes[f"minecraft:visual/{key}"] = value
        for name in names.split():
            files.add_json(f"data/minecraft/worldgen/biome/{name}.json",
                           {"temperature": float(temperature), "downfall": float(downfall),
                            "effects": effects, "attributes": attributes})


def add(files: Files, tables: Tables) -> None:
    add_fluids(files)
    for name, corners in COLORMAPS.items():
        files.add_texture(f"minecraft:colormap/{name}", colormap(*map(parse_hex, corners)))
    add_sky(files)
    add_biomes(files, tables)
    dimensions = json.loads((tables.data / "builtin/dimensions.json").read_text(encoding="utf-8"))
    for name, dimension in dimensions.items():
        files.add_json(f"data/minecraft/dimension_type/{name}.json", dimension)
