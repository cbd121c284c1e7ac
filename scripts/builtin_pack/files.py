"""The files of the pack, gathered in memory."""

import json

from .canvas import Canvas


def asset_path(key: str, kind: str, suffix: str) -> str:
    namespace, name = key.split(":")
    return f"assets/{namespace}/{kind}/{name}{suffix}"


class Files:
    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}

    def add_json(self, path: str, value: object) -> None:
        self.contents[path] = json.dumps(value, separators=(",", ":")).encode()

    def add_model(self, key: str, model: object) -> None:
        self.add_json(asset_path(key, "models", ".json"), model)

    def add_texture(self, key: str, canvas: Canvas, ticks_per_frame: int = 0) -> None:
        path = asset_path(key, "textures", ".png")
        self.contents[path] = canvas.png()
        if ticks_per_frame:
            self.add_json(path + ".mcmeta", {"animation": {"frametime": ticks_per_frame}})
