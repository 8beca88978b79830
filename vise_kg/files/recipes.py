"""Typed recipes: TOML files that name a model's settings."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from vise_kg.errors import ViseError, suggest
from vise_kg.files.locations import PathLike
from vise_kg.files.text import read_text

Recipe = TypeVar("Recipe", bound=msgspec.Struct)
_MAX_EXTENDS = 8


def recipe_names(folder: Path) -> list[str]:
    return sorted(file.stem for file in folder.glob("*.toml"))


def load_recipe(
    name: PathLike,
    kind: type[Recipe],
    folder: Path,
    overrides: Mapping[str, Any] | None = None,
    *,
    settings_are_in: str = "`vise-kg recipes`",
) -> Recipe:
    """Read a recipe, named in `folder` or given as a file, into a struct that forbids unknown fields.

    `extends = "NAME"` starts from another recipe. Overrides have dotted keys, such as `optimiser.lr`.
    """
    settings = _read(str(name), folder, _MAX_EXTENDS)
    for key, value in (overrides or {}).items():
        for part in reversed(key.split(".")):
            value = {part: value}
        settings = _merged(settings, value)
    try:
        return msgspec.convert(settings, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ViseError(f"Recipe {name}: {str(error).replace('$.', '')}. See {settings_are_in}.") from error


def parse_override(text: str) -> tuple[str, Any]:
    """Split `key=value`. The value is TOML, or else plain text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise ViseError(f"A setting reads KEY=VALUE, not {text!r}.")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key.strip(), value.strip()


def _read(name: str, folder: Path, depth: int) -> dict[str, Any]:
    known = recipe_names(folder)
    file = folder / f"{name}.toml" if name in known else Path(name)
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise ViseError(f"{name!r} is neither a recipe nor a file.{suggest(name, known)} Recipes: {', '.join(known)}.")
    if depth == 0:
        raise ViseError(f"Recipe {name} extends itself, or more than {_MAX_EXTENDS} others.")
    try:
        settings = tomllib.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise ViseError(f"{file} is not valid TOML: {error}.") from error
    if (base := settings.pop("extends", None)) is None:
        return settings
    beside = str(file.parent / str(base).replace("\\", "/"))
    if base not in known and not os.path.isfile(beside):  # noqa: PTH113
        hint = suggest(str(base).casefold(), known)
        raise ViseError(f"{file} extends {base!r}, which is neither a recipe nor a file beside it.{hint}")
    inherited = _read(base if base in known else beside, folder, depth - 1)
    inherited.pop("published", None)  # Published figures hold for their own recipe only.
    return _merged(inherited, settings)


def _merged(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }
