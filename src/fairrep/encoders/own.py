"""A user's method: any scikit-learn transformer, or a network `Model`, which trains in batches.

A crash becomes a status, so that the other settings and methods still reach the tables.
"""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from fairrep.core.containers import native
from fairrep.core.messages import unknown
from fairrep.core.splits import Rows, Split
from fairrep.encoders.lookup import OwnCode, locate
from fairrep.encoders.sweep import Embedding, Grid, Setting, Splits, settings_of

NETWORKS = "fairrep.encoders.training"


def sweep(splits: Splits, grid: Grid, encoder: str) -> Iterator[Embedding]:
    code = locate(encoder)
    sys.path[:0] = map(str, code.folders)
    runs = [(number, setting) for setting in settings_of(grid) for number in splits]
    try:
        make = _load(code)
        networks = _as_networks(make, splits, grid)
    except (Exception, SystemExit) as error:
        text = _explain(error, code)
        yield from (Embedding(*run, {}, "crashed", error=text) for run in runs)
        return
    if networks:
        yield from networks
        return
    for number, setting in runs:
        try:
            yield Embedding(number, setting, _embed(make, setting, splits[number]))
        except (Exception, SystemExit) as error:
            yield Embedding(number, setting, {}, "crashed", error=_explain(error, code))


def _load(code: OwnCode) -> Any:
    module = import_module(code.module)
    if not hasattr(module, code.name):
        classes = [name for name, _ in inspect.getmembers(module, inspect.isclass)]
        raise ImportError(f"in {module.__file__}, {unknown('class', code.name, classes)}")
    return getattr(module, code.name)


def _as_networks(make: Any, splits: Splits, grid: Grid) -> list[Embedding]:
    """The whole sweep of a `Model`, and nothing for other classes, which need not load torch."""
    if not any(base.__module__ == NETWORKS for base in getattr(make, "__mro__", ())):
        return []
    from fairrep.encoders.network_sweep import sweep_networks

    return list(sweep_networks(make, splits, {"penalty": 0} | dict(grid)))


def _embed(make: Callable[..., Any], setting: Setting, split: Split) -> dict[str, np.ndarray]:
    seed = {"random_state": split.seed} if _takes(make, "random_state") else {}
    transformer, train = make(**seed | setting), split.train
    wanted = _takes(transformer.fit, "sensitive_features") or _takes_any_keyword(transformer.fit)
    # Copies, because the rows are shared with every other fit, and a method may write to them.
    transformer.fit(train.x.copy(), train.y.for_fit().copy(), **_sensitive(train, wanted))
    return {name: _transform(transformer, rows) for name, rows in split.parts.items()}


def _transform(transformer: Any, rows: Rows) -> np.ndarray:
    wanted = _takes(transformer.transform, "sensitive_features")
    z = transformer.transform(rows.x.copy(), **_sensitive(rows, wanted))
    z = np.asarray(z.toarray() if hasattr(z, "toarray") else native(z), dtype=np.float32)
    if z.ndim not in (1, 2) or len(z) != len(rows.x) or not z.size:
        raise ValueError(f"transform returned shape {z.shape} for {len(rows.x)} rows")
    return z.reshape(len(z), -1)


def _sensitive(rows: Rows, wanted: bool) -> dict[str, Any]:
    return {"sensitive_features": rows.s.for_fit().copy()} if wanted else {}


def _takes_any_keyword(fit: Callable[..., Any]) -> bool:
    # scikit-learn's own `**params`, as in a Pipeline, refuse what no step has asked for.
    return bool(inspect.getfullargspec(fit).varkw) and not fit.__module__.startswith("sklearn.")


def _takes(function: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def _explain(error: BaseException, code: OwnCode) -> str:
    """The error, after the last line of the user's own code that led to it. The log gets it all."""
    traceback.print_exception(error)
    places = [(one.filename, one.lineno) for one in traceback.extract_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
        text = error.msg
    own = [f"{file}, line {line}" for file, line in places if _is_the_users(Path(file), code)]
    place = own[-1] if own else f"{code.module}.{code.name}"
    return f"{place}: {type(error).__name__}: {text}"


def _is_the_users(file: Path, code: OwnCode) -> bool:
    # The working folder may hold both the environment and fairrep itself.
    theirs = "site-packages" in file.parts or file.is_relative_to(Path(__file__).parents[1])
    return not theirs and any(map(file.is_relative_to, code.folders))
