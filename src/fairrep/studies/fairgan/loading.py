"""A scenario from its config entry and its files."""

from collections.abc import Mapping, Sequence
from typing import Any

from fairrep.studies.data.checksums import checked
from fairrep.studies.data.stand_ins import load_parts
from fairrep.studies.fairgan.scenario import Scenario
from fairrep.synthesis.reprogram import Target
from fairrep.synthesis.source import load_source


def load_scenario(
    files: Mapping[str, str],
    source_entry: Mapping[str, Any],
    entry: Mapping[str, Any],
    seeds: Sequence[int],
    direct: Mapping[str, Any],
) -> Scenario:
    """`files` are the trained `source`, and the downloads `source_table` and `table`."""
    source_table = load_parts(checked(files["source_table"]), source_entry)["train"]
    source = load_source(files["source"], source_table, source_entry["label"])
    parts = load_parts(checked(files["table"]), entry)
    protected = entry["protected"][0]
    target = Target.of(source, parts["train"], entry["label"], protected, entry["carriers"])
    return Scenario(source, parts, target, seeds, direct)
