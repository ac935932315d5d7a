"""The Gaussians' test points, with their linear embedding as λ grows."""

import pandas as pd

from fairrep.core.splits import Split
from fairrep.encoders.sarl.estimator import SARL

LAMS = (0, 0.25, 0.5, 1)


def project(split: Split) -> pd.DataFrame:
    train, test = split.train, split.parts["test"]
    path = SARL(0.0).fit(train.x, train.y.for_fit(), sensitive_features=train.s.for_fit())
    points = pd.DataFrame(test.x, columns=["x1", "x2", "x3"])
    points = points.assign(shape=test.y.for_fit(), colour=test.s.for_fit())
    for lam in LAMS:
        points[f"z_lam_{lam}"] = path.at(lam).transform(test.x)[:, 0]
    return points
