"""Where language servers are registered: one JSON file each, in the user's config folder."""

import os
from pathlib import Path

REGISTRY_FOLDER = "language-servers"


def registry_files(config_folder: Path) -> list[Path]:
    folder = os.path.join(config_folder, REGISTRY_FOLDER)
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    return [Path(folder, name) for name in sorted(names) if name.endswith(".json") and not name.startswith(".")]
