"""A hash of the code that a script runs, so that Snakemake reruns just what an edit affects."""

import ast
import hashlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from fairrep import _HOMES

SOURCE = Path(__file__).parents[2]


def fingerprint(script: Path, *modules: str, folders: Sequence[Path] = ()) -> str:
    """Hash a script, `modules`, and the local code that they import, less comments and layout.

    Local code is fairrep, what is in `folders`, and whatever else can be imported without having
    been installed. One of `modules` that is installed counts by its version.
    """
    digest, imported = _read(script, "")
    digests, pending = {"": digest}, [*imported, *modules]
    while pending:
        # Importing a.b.c runs a and a.b too.
        for name in itertools.accumulate(pending.pop().split("."), "{}.{}".format):
            if name not in digests and (file := _find(name, folders)):
                package = name if file.name == "__init__.py" else name.rpartition(".")[0]
                digests[name], imported = _read(file, package)
                pending += imported
    digests |= {module: _version(module) for module in modules if module not in digests}
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


def _find(module: str, folders: Sequence[Path]) -> Path | None:
    parts = module.split(".")
    for folder in [SOURCE] if parts[0] == "fairrep" else [*folders, *_local_folders(parts[0])]:
        stem = folder.joinpath(*parts)
        for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")):
            if file.is_file():
                return file
    return None


@cache
def _local_folders(package: str) -> list[Path]:
    """Where Python finds it, if that is through PYTHONPATH or an editable install."""
    spec = None if package in {*sys.stdlib_module_names, "__main__"} else find_spec(package)
    places = spec.submodule_search_locations or [spec.origin or ""] if spec else []
    folders = [Path(place).parent for place in places]
    return [one for one in folders if not {"site-packages", "dist-packages"} & set(one.parts)]


@cache
def _version(module: str) -> str:
    owners = metadata.packages_distributions().get(module.partition(".")[0], [])
    return " ".join(map(metadata.version, sorted(owners)))


@cache
def _read(path: Path, package: str) -> tuple[str, list[str]]:
    """A file's digest, and the dotted names that it imports."""
    source = path.read_bytes()
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:  # the job that runs it will say where
        return hashlib.sha256(source).hexdigest(), []
    imported: list[str] = []
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.If)
            and ast.unparse(node.test).removeprefix("typing.") == "TYPE_CHECKING"
        ):
            node.body = []
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
    for node in ast.walk(tree):
        imported += _imported_by(node, package)
    # The package loads its own names on first use, so its imports do not show them.
    imported += [
        home for name, home in _HOMES.items() if {f"fairrep.{name}", "fairrep.*"} & {*imported}
    ]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), imported


def _imported_by(node: ast.AST, package: str) -> Iterator[str]:
    match node:
        case ast.Import(names):
            for alias in names:
                yield alias.name
                if not alias.asname or "." not in alias.name:  # any name of the package is in reach
                    yield f"{alias.name.partition('.')[0]}.*"
        case ast.ImportFrom(module, names, level):
            yield from (_absolute(f"{module or ''}.{one.name}", level, package) for one in names)
        case ast.Call(function, [ast.Constant(str(name)), *_]) if name.strip("."):
            if ast.unparse(function).endswith(("import_module", "__import__")):
                yield _absolute(name, len(name) - len(name.lstrip(".")), package)


def _absolute(name: str, level: int, package: str) -> str:
    """`level` counts the dots of a relative import."""
    parents = package.rsplit(".", level - 1)[0] if level else ""
    return f"{parents}.{name.lstrip('.')}".strip(".")
