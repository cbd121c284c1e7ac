"""Turns the rows of forms.tsv into model elements and blockstate cases."""

from dataclasses import dataclass
from typing import Iterator

from .tables import Tables

Json = dict[str, object]

# The axis that each face lies across, its end of the box, and its texture slot.
FACES = {"down": (1, 0, "bottom"), "up": (1, 1, "top"), "north": (2, 0, "front"),
         "south": (2, 1, "side"), "west": (0, 0, "side"), "east": (0, 1, "side")}
# What each placeholder in a condition stands for, with the turns about x and y.
PLACEHOLDERS = {
    "<4>": {"north": (0, 0), "east": (0, 90), "south": (0, 180), "west": (0, 270)},
    "<6>": {"up": (0, 0), "down": (180, 0), "north": (90, 0), "east": (90, 90),
            "south": (90, 180), "west": (90, 270)},
    "<3>": {"y": (0, 0), "z": (90, 0), "x": (90, 90)},
}


@dataclass
class Shape:
    name: str
    elements: list[Json]
    textures: list[str]
    smooth_light: bool


@dataclass
class Case:
    when: dict[str, str]
    shape: Shape
    turns: Json


def numbers(text: str) -> list[float]:
    return [float(word) if "." in word else int(word) for word in text.split(",")]


def element(corners: list[float], options: dict[str, str], textures: list[str]) -> Json:
    faces: Json = {}
    for name, (axis, end, slot) in FACES.items():
        is_sliver = any(corners[i] == corners[i + 3] for i in range(3) if i != axis)
        if is_sliver or name in options.get("no", "") or name not in options.get("only", name):
            continue
        textures.append(options.get(name, options.get("all", slot)))
        face: Json = {"texture": "#" + textures[-1]}
        if corners[axis + 3 * end] == 16 * end and "turn" not in options:
            face["cullface"] = name
        if options.get("tint") in ("", name):
            face["tintindex"] = 0
        if "uv" in options:
            face["uv"] = numbers(options["uv"])
        faces[name] = face
    result: Json = {"from": corners[:3], "to": corners[3:], "faces": faces}
    if "turn" in options:
        angle, *origin = numbers(options["turn"][1:])
        result["rotation"] = {"axis": options["turn"][0], "angle": angle,
                              "origin": origin or [8, 8, 8], "rescale": "stretch" in options}
    if "unshaded" in options:
        result["shade"] = False
    return result


def parse_shape(name: str, text: str) -> Shape:
    shape = Shape(name, [], [], "unshaded" not in text and "cross" not in text)
    for box in filter(None, text.split("; ")):
        first, *words = box.split()
        options = {key: value for key, _, value in (word.partition("=") for word in words)}
        boxes = [first]
        if first == "cross":
            half, low, high = numbers(options.get("size", "8,0,16"))
            boxes = [f"{8 - half},{low},8,{8 + half},{high},8",
                     f"8,{low},{8 - half},8,{high},{8 + half}"]
            options = {"turn": "y45", "unshaded": "", "all": "side", "uv": "0,0,16,16", **options}
        shape.elements += [element(numbers(each), options, shape.textures) for each in boxes]
    return shape


def expand(condition: str, turns: str, shape: Shape) -> Iterator[Case]:
    words = turns.split()
    base = {word[0]: int(word[1:]) for word in words if word != "uvlock"}
    placeholder = next((key for key in PLACEHOLDERS if key in condition), "<none>")
    for value, (x, y) in PLACEHOLDERS.get(placeholder, {"": (0, 0)}).items():
        tests = filter(None, condition.replace(placeholder, value).split(","))
        turned = {"x": (base.get("x", 0) + x) % 360, "y": (base.get("y", 0) + y) % 360,
                  "uvlock": "uvlock" in words}
        yield Case({key: wanted for key, _, wanted in (test.partition("=") for test in tests)},
                   shape, {key: amount for key, amount in turned.items() if amount})


def read_forms(tables: Tables) -> dict[str, list[Case]]:
    forms: dict[str, list[Case]] = {}
    for name, rows in tables.groups("builtin/forms.tsv", 4).items():
        cases = forms[name] = []
        for index, (condition, turns, boxes) in enumerate(rows):
            shape = cases[-1].shape if boxes == '"' else parse_shape(f"{name}_{index}", boxes)
            cases += expand(condition, turns, shape)
    return forms
