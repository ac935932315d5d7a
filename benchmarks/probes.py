"""A sweep's adversaries, side by side, against scikit-learn's MLP one at a time."""

import warnings

import numpy as np
from harness import adult_rows, report, timed
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from fairrep import SARL
from fairrep.core.labels import Attribute
from fairrep.leakage.probes import Task, run_probes


def probes() -> None:
    train, test = adult_rows()
    path = SARL().fit(train.x, train.y, sensitive_features=train.s)
    sweep = [
        [path.at(lam).transform(rows.x) for rows in (train, test)] for lam in np.linspace(0, 1, 9)
    ]
    for name, pairs in [("9 embeddings", sweep), ("the raw features", [[train.x, test.x]])]:
        tasks = [Task(seen, Attribute("s", train.s, 2), [unseen], 0) for seen, unseen in pairs]
        ours, outputs = timed(lambda tasks=tasks: run_probes("mlp", tasks))
        accuracy = np.mean([output.argmax(1) == test.s for (output,) in outputs])
        theirs, predictions = timed(lambda pairs=pairs: [_peer(*pair, train.s) for pair in pairs])
        check = f"mean accuracy {accuracy:.2%} and {np.mean(predictions == test.s):.2%}"
        work = f"MLP adversary on Adult, {name}, per probe"
        report(work, ours / len(pairs), "MLPClassifier, early stopping", theirs / len(pairs), check)


def _peer(seen: np.ndarray, unseen: np.ndarray, labels: np.ndarray) -> np.ndarray:
    # Early stopping and float32 are scikit-learn's quickest way to its full accuracy.
    scaler = StandardScaler().fit(seen)
    network = MLPClassifier((64, 64), batch_size=256, early_stopping=True, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        network.fit(scaler.transform(seen).astype(np.float32), labels)
    return network.predict(scaler.transform(unseen).astype(np.float32))
