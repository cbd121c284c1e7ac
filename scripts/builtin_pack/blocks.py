"""A blockstate file, models and textures for every block.

A client jar lies over this pack and replaces its files by name. So a file takes the game's name
only where the game's file could stand in for it, as with plain cubes; a new block then matches its
relatives in an older jar. Everything else is in our own namespace.
"""

from .files import Files
from .forms import Case, Json, Shape, parse_shape, read_forms
from .tables import Rules, Tables
from .textures import Textures

GAME_NAMED_FORMS = ("cube", "leaves")


def resolve(rules: Rules, name: str) -> list[str]:
    form, textures = rules.find(name) or ["cube", ""]
    if form == "=":
        return resolve(rules, textures)
    return [form.replace("$", name), (textures or "$").replace("$", name)]


class Blocks:
    def __init__(self, files: Files, tables: Tables) -> None:
        self.files = files
        self.textures = Textures(tables)
        self.forms = read_forms(tables)
        self.models: dict[str, str] = {}
        self.texture_keys: dict[str, str] = {}
        rules = Rules(tables.rows("builtin/blocks.tsv", 3))
        self.rows: dict[str, list[str]] = {}
        for name, in tables.rows("default-states.tsv", 1):
            self.rows[name] = resolve(rules, name)

    def slots(self, name: str) -> dict[str, str]:
        words = self.rows[name][1].split()
        if words[0].startswith("="):
            relatives = (words[0][1:] + ending for ending in ("_planks", "", "s", "_block"))
            return self.slots(next(each for each in relatives if each in self.rows))
        side, top, bottom, front = (words + ["-"] * 3)[:4]
        top = side if top == "-" else top
        return {"side": side, "top": top, "bottom": top if bottom == "-" else bottom,
                "front": side if front == "-" else front}

    def texture(self, name: str) -> str:
        if name not in self.texture_keys:
            form = self.rows.get(name.removesuffix("_top"), [""])[0]
            shared = form in GAME_NAMED_FORMS + ("pillar",)
            self.texture_keys[name] = f"{'minecraft' if shared else 'voxkiosk'}:block/{name}"
            self.files.add_texture(self.texture_keys[name], self.textures.paint(name))
        return self.texture_keys[name]

    def model(self, block: str, shape: Shape) -> str:
        slots = self.slots(block)
        slots["particle"] = slots["side"]
        textures = {}
        for reference in dict.fromkeys(shape.textures + ["particle"]):
            slot, _, ending = reference.partition("+")
            textures[reference] = self.texture(slots.get(slot, slot) + ending)
        model = {"parent": f"voxkiosk:form/{shape.name}", "textures": textures}
        if self.rows[block][0] in GAME_NAMED_FORMS:
            key = f"minecraft:block/{block}"
        else:
            key = self.models.setdefault(repr(model), f"voxkiosk:block/{block}/{shape.name}")
        self.files.add_model(key, model)
        return key

    def blockstate(self, block: str, cases: list[Case]) -> Json:
        shapes = {case.shape.name: case.shape for case in cases}
        models = {name: self.model(block, shape) for name, shape in shapes.items()}
        parts: list[Json] = []
        for case in cases:
            parts.append({"apply": dict(case.turns, model=models[case.shape.name])})
            if case.when:
                parts[-1]["when"] = case.when
        if len(cases) == 1 and not cases[0].when:
            return {"variants": {"": parts[0]["apply"]}}
        return {"multipart": parts}


def shape_model(shape: Shape) -> Json:
    model: Json = {"ambientocclusion": shape.smooth_light}
    if shape.elements:
        model["elements"] = shape.elements
    return model


def add(files: Files, tables: Tables) -> None:
    blocks = Blocks(files, tables)
    for cases in blocks.forms.values():
        for case in cases:
            files.add_model(f"voxkiosk:form/{case.shape.name}", shape_model(case.shape))
    for name, (form, _) in blocks.rows.items():
        if form != "none":
            files.add_json(f"assets/minecraft/blockstates/{name}.json",
                           blocks.blockstate(name, blocks.forms[form]))
    for name, boxes in tables.rows("builtin/parents.tsv", 2):
        files.add_model(f"minecraft:block/{name}", shape_model(parse_shape(name, boxes)))
