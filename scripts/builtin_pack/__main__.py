"""python3 -m builtin_pack DATA_FOLDER OUTPUT.zip"""

import sys
import zipfile
from pathlib import Path

from . import blocks, environment, font
from .files import Files
from .tables import Tables


def main(data: Path, output: Path) -> None:
    tables = Tables(data)
    files = Files()
    files.add_json("pack.mcmeta", {"pack": {"description": "voxkiosk", "pack_format": 84}})
    blocks.add(files, tables)
    environment.add(files, tables)
    font.add(files, tables)
    with zipfile.ZipFile(output, "w") as archive:
        for path, content in sorted(files.contents.items()):
            worth_packing = len(content) > 512 and not path.endswith(".png")
            method = zipfile.ZIP_DEFLATED if worth_packing else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(path), content, method)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
