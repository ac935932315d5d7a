"""Warnings about a selected point: that it has no penalty, or lies at a grid's edge."""

import json

import pandas as pd

PENALTY_OFF = "penalty off"


def choice_note(runs: pd.DataFrame) -> str:
    """`runs` are all the points of one method in one study."""
    notes = []
    if off := seeds_without_penalty(runs):
        seeds = runs["selected"].sum()
        notes.append(PENALTY_OFF if off == seeds else f"{PENALTY_OFF} in {off} of {seeds}")
    if edges := _edges(runs):
        notes.append(f"grid's edge: {', '.join(edges)}")
    return "; ".join(notes)


def seeds_without_penalty(runs: pd.DataFrame) -> int:
    """How many seeds chose to switch off a penalty that the method has."""
    if not (runs["penalty"] > 0).any():
        return 0
    return int((runs["selected"].astype(bool) & (runs["penalty"] == 0)).sum())


def _edges(runs: pd.DataFrame) -> list[str]:
    """The settings, of three values or more, whose least or greatest most seeds chose."""
    grid = pd.DataFrame(
        [json.loads(text) for text in runs["setting"]], dtype=object
    ).infer_objects()
    grid = grid.assign(penalty=runs["penalty"].to_numpy()).select_dtypes("number")
    selected = runs["selected"].to_numpy(bool)
    edges = []
    for name, values in grid.items():
        ends = {values.min(), values.max()} - {0}
        if name == "penalty" and values.max() == 1:  # no λ lies beyond 1
            ends -= {1}
        if values.nunique() > 2 and values[selected].isin(ends).mean() > 0.5:
            edges.append(str(name))
    return edges
