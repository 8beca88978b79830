"""Paths: those that users give, and where the package's own data and its cache lie."""

import os
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Literal, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def path_list(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """An argument that may be one path or several."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def packaged(folder: Literal["kg", "models", "ontologies", "sparql"]) -> Path:
    """One of the four data folders, in a checkout or an installed wheel."""
    return Path(str(resources.files(f"vise_kg._{folder}")))


def cache_folder(name: str) -> Path:
    """A folder for things that can be fetched or computed again, under `VISE_KG_CACHE` or the user's cache."""
    import platformdirs

    folder = Path(os.environ.get("VISE_KG_CACHE") or platformdirs.user_cache_dir("vise-kg")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
