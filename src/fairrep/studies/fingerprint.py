"""A hash of the code that a script runs, so that Snakemake reruns just what an edit affects."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def fingerprint(*roots: str | Path) -> str:
    """Hash scripts or dotted module names and their fairrep imports, less comments and layout."""
    pending = [root if isinstance(root, Path) else _file_of(root) for root in roots]
    digests: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in digests and path.is_file():
            digests[path], imported = _read(path)
            pending += map(_file_of, imported)
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()[:16]


def _file_of(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imported += [f"{node.module}", *(f"{node.module}.{one.name}" for one in node.names)]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
    digest = hashlib.sha256(ast.dump(tree).encode()).hexdigest()
    return digest, [name for name in imported if name.startswith("fairrep.")]
