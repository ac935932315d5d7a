"""What a command has to say, for people and for programs."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Progress = Callable[[str, float], None]  # what is being done, and the share that is done


@dataclass(frozen=True)
class Outcome:
    summary: str
    facts: dict[str, Any]
    notes: Sequence[str] = ()
    failed: bool = False

    def text(self) -> str:
        return "\n".join([*(f"Note: {note}." for note in self.notes), self.summary])

    def json(self) -> str:
        return json.dumps(_finite(self.facts | {"notes": list(self.notes)}), indent=2)


def _finite(facts: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(facts, dict):
        return {name: _finite(value) for name, value in facts.items()}
    if isinstance(facts, list):
        return list(map(_finite, facts))
    return None if isinstance(facts, float) and not math.isfinite(facts) else facts
