"""`fairrep fit`."""

from pathlib import Path

import numpy as np

from fairrep.cli.outcome import Outcome, Progress
from fairrep.core.files import write_text
from fairrep.encoders.saving import FILE_NAME
from fairrep.encoders.search import Candidate, search
from fairrep.leakage.attackers import deal
from fairrep.leakage.audit import audit, require_enough_rows
from fairrep.leakage.budget import NOISE_ERRORS, as_auc, standard_error
from fairrep.report.encoder_report import draw_front, write_report
from fairrep.studies.names import method_name
from fairrep.tabular.features import TableFeatures
from fairrep.tabular.labelled import Labelled
from fairrep.tabular.writing import require_absent

FILES = (FILE_NAME, "report.html", "report.json", "front.png")
FEWEST_ROWS = 200
MOST_HELD_OUT = 20_000


def require_free(out: Path, force: bool) -> None:
    for name in FILES:
        require_absent(out / name, force)


def run(
    labelled: Labelled, out: Path, max_auc: float, include_rows: bool, seed: int, progress: Progress
) -> Outcome:
    train, validation, test = _split(labelled, seed)
    _, sensitive = labelled.attributes()
    features = TableFeatures.fit(
        labelled.inputs.iloc[np.sort(train)], [one.take(np.sort(train)) for one in sensitive]
    )
    x, notes = features.encode(labelled.inputs), labelled.notes + features.notes()
    kernels = ["linear", "rbf"] if include_rows else ["linear"]
    candidates, verdict = search(x, labelled, train, validation, max_auc, kernels, seed, progress)
    facts = {"max_auc": max_auc, "met": False, "candidates": list(map(_describe, candidates))}
    if verdict is None:
        return Outcome(
            "No encoder is useful: none predicts the target beyond noise.", facts, notes, True
        )
    chosen = candidates[verdict.choice]
    name = f"{method_name(chosen.method)} ({chosen.setting})"
    failure = f"No useful encoder meets --max-auc {max_auc}, so none was written."
    if not verdict.met:
        closest = f"The closest, {name}, leaves an attacker AUC of {verdict.auc:.3f}."
        return Outcome(f"{failure} {closest}", facts, notes, True)

    progress("Auditing on test rows", 0.8)
    unseen = labelled.take(test)
    before, after = (
        audit(z, unseen.target, unseen.sensitive, random_state=seed)
        for z in (x[test], chosen.encoder.transform(x[test]))
    )
    facts |= {"chosen": _describe(chosen), "before": before.as_dict(), "after": after.as_dict()}
    aucs = np.array([as_auc(found.leak.score, found.categorical) for found in after.findings])
    excess = (aucs - max_auc) / [standard_error(one.take(test)) for one in sensitive]
    if excess.max() > NOISE_ERRORS and after.leaks:
        return Outcome(
            f"{failure} {name} passed validation, but not the test rows:\n{after}",
            facts,
            notes,
            True,
        )
    if not verdict.confirmed:
        notes.append(
            f"{len(validation):,} validation rows are too few to tell the budget from noise"
        )
    if excess.max() > 0:
        notes.append("on the test rows the attackers are above the budget, by no more than noise")

    facts |= {"met": True, "out": str(out)}
    summary = (
        f"Before:\n{before}\n\nAfter {name}:\n{after}\n\nWrote the encoder and {out / FILES[1]}."
    )
    outcome = Outcome(summary, facts, notes)
    draw_front(candidates, chosen, max_auc, before, out / FILES[3])
    write_report(out / FILES[1], name, max_auc, before, after, notes, out / FILES[3], chosen.method)
    write_text(out / FILES[2], outcome.json())
    chosen.encoder.reading(features).save(out / FILE_NAME, include_rows=include_rows)
    return outcome


def _split(labelled: Labelled, seed: int) -> list[np.ndarray]:
    """Training, validation and test rows: 60, 20 and 20 in a hundred, each in random order."""
    if len(labelled.labels) < FEWEST_ROWS:
        raise ValueError(
            f"checking a budget needs {FEWEST_ROWS} labelled rows, not {len(labelled.labels)}"
        )
    target, sensitive = labelled.attributes()
    random = np.random.default_rng(seed)
    hand = deal(sensitive[0], target, max(5, len(target.values) // MOST_HELD_OUT), random)
    parts = [random.permutation(np.flatnonzero(rows)) for rows in (hand > 1, hand == 1, hand == 0)]
    for attribute in sensitive:
        for rows in parts[1:]:
            require_enough_rows(attribute.take(rows))
    return parts


def _describe(candidate: Candidate) -> dict[str, object]:
    return {
        "method": candidate.method,
        "setting": candidate.setting,
        "validation_gain": candidate.gain,
        "validation_attacker_auc": float(candidate.aucs.max()),
    }
