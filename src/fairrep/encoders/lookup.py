"""Where the code of a config's `encoder` is. Nothing here runs that code."""

import sys
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class OwnCode:
    """A user's class: `name` in `module`, which is imported with `folders` first on the path."""

    module: str
    name: str
    folders: list[Path]


def built_in_encoders() -> list[str]:
    return sorted(path.stem for path in Path(__file__).with_name("methods").glob("[a-z]*.py"))


def is_own(encoder: str) -> bool:
    return ":" in encoder or "." in encoder


def module_of(encoder: str) -> str:
    """The module whose `sweep` fits this encoder."""
    return "fairrep.encoders.own" if is_own(encoder) else f"fairrep.encoders.methods.{encoder}"


def locate(encoder: str) -> OwnCode:
    """Read `file.py:Class`, `package.module:Class` or `package.module.Class`."""
    place, _, name = encoder.rpartition(":" if ":" in encoder else ".")
    if encoder.endswith(".py") or not place or not name.isidentifier():
        raise ValueError(f"{encoder!r} must name a class, as in 'my_file.py:MyClass'")
    if place.endswith(".py"):
        return _in_file(Path(place).expanduser().absolute(), name)
    package = place.partition(".")[0]
    if not package or not (PathFinder.find_spec(package, [str(Path.cwd())]) or find_spec(package)):
        raise ValueError(f"there is no module {package!r}; install it, or give a .py file")
    return OwnCode(place, name, [Path.cwd()])


def _in_file(file: Path, name: str) -> OwnCode:
    if not file.is_file():
        raise ValueError(f"there is no file {file}")
    folder = file.parent
    while (folder / "__init__.py").exists():  # in a package, its relative imports must work
        folder = folder.parent
    parts = file.relative_to(folder).with_suffix("").parts
    if parts[0] in sys.stdlib_module_names or "." in "".join(parts):
        raise ValueError(f"Python cannot import {file} by that name; rename it")
    return OwnCode(".".join(parts), name, [folder, Path.cwd()])
