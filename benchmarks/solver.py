"""The SARL solver against the paper's algorithm, LEACE and scikit-learn."""

from functools import partial

import numpy as np
from harness import Rows, adult_rows, in_new_process, peak_megabytes, report, timed
from scipy.linalg import eigh
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

from fairrep import SARL

LAMS = np.linspace(0, 1, 21)


def synthetic(rows: int, columns: int = 64) -> Rows:
    x = np.random.default_rng(0).standard_normal((rows, columns))
    return Rows(x, (x[:, 0] + np.sin(2 * x[:, 1]) > 0) * 1, (x[:, 0] + x[:, 2] > 0) * 1)


def fit(rows: Rows, **options: object) -> SARL:
    return SARL(**options).fit(rows.x, rows.y, sensitive_features=rows.s)


def path() -> None:
    rows, gamma, lam = synthetic(4000), 1 / 64, LAMS[10]
    y, s = (np.eye(2)[labels] - np.eye(2)[labels].mean(0) for labels in (rows.y, rows.s))

    def dense() -> list[float]:
        """The paper's algorithm at its best: one decomposition, then two eigenvectors per λ."""
        kernel = rbf_kernel(rows.x, gamma=gamma)
        kernel -= kernel.mean(0)
        values, vectors = np.linalg.eigh(kernel - kernel.mean(1, keepdims=True))
        basis = vectors[:, values > 1e-10 * values[-1]]
        y_gram, s_gram = (part.T @ part for part in (y.T @ basis, s.T @ basis))
        matrices = (one * s_gram - (1 - one) * y_gram for one in LAMS)
        return [eigh(one, subset_by_index=[0, 1])[0].clip(max=0).sum() for one in matrices]

    def ours(ridge: float | str) -> list[SARL]:
        encoder = fit(rows, kernel="rbf", gamma=gamma, ridge=ridge)
        return [encoder.at(value) for value in LAMS]

    theirs, sums = timed(dense)
    optimum = ((1 - lam) * np.sum(y**2) - lam * np.sum(s**2) + sums[10]) / len(y)
    for ridge, name in [("auto", "default ridge"), (0, "no ridge")]:
        seconds, encoders = timed(partial(ours, ridge), repeats=3)
        objective = (1 - lam) * encoders[10].j_y_ - lam * encoders[10].j_s_
        report(
            f"21 values of λ, RBF, n = 4,000, {name}",
            seconds,
            "a dense solver that decomposes the kernel once",
            theirs,
            f"objective at λ = 0.5 differs by {abs(objective - optimum):.0e}",
        )


def linear() -> None:
    import torch

    from fairrep.encoders.methods.leace import LeaceEraser

    train, _ = adult_rows()
    adult = train._replace(x=np.ascontiguousarray(train.x, dtype=np.float64))
    cases = {"Adult's 0/1 columns": adult, "as many normal ones": synthetic(*adult.x.shape)}
    for name, rows in cases.items():
        x, s = torch.from_numpy(rows.x), torch.from_numpy(rows.s).double()
        theirs, eraser = timed(partial(LeaceEraser.fit, x, s), repeats=41)
        ours, encoder = timed(partial(fit, rows, ridge=1.0), repeats=41)
        left = [
            np.abs((rows.s - rows.s.mean()) @ z).max() / len(z)
            for z in (encoder.transform(rows.x), eraser(x).numpy())
        ]
        check = f"covariance left with s: {left[0]:.0e} and {left[1]:.0e}"
        report(f"Linear fit, fixed ridge, float64, {name}", ours, "LEACE", theirs, check)


def _landmark_fit() -> tuple[float, float, np.ndarray]:
    rows = synthetic(50_000)
    options = {"lam": 0, "kernel": "rbf", "gamma": 1 / 64, "ridge": 1.0, "n_landmarks": 4096}
    seconds, encoder = timed(lambda: fit(rows, **options))
    return seconds, peak_megabytes(), encoder.transform(rows.x[:2000])


def landmarks() -> None:
    ours, megabytes, z = in_new_process(_landmark_fit)
    rows = synthetic(50_000)
    peer = make_pipeline(Nystroem(gamma=1 / 64, n_components=4096, random_state=0), Ridge(1.0))
    theirs, _ = timed(lambda: peer.fit(rows.x, np.column_stack([rows.y, rows.s])))
    agreement = np.corrcoef(z[:, 0], peer.predict(rows.x[:2000])[:, 0])[0, 1]
    check = f"peak memory {megabytes} MB; predictions correlate at {agreement:.3f}"
    report("4,096 landmarks, n = 50,000", ours, "Nystroem + Ridge", theirs, check)


def landmark_accuracy() -> None:
    train, test = adult_rows()
    train = train.take(np.arange(10_000))
    times, accuracies = [], []
    for count in ("auto", None):
        seconds, encoder = timed(partial(fit, train, kernel="rbf", n_landmarks=count))
        seen, unseen = encoder.transform_basis(train.x), encoder.transform_basis(test.x)
        directions = [encoder.at(lam).directions_ for lam in (0, 0.5, 1)]
        probes = [LogisticRegression().fit(seen @ one, train.y) for one in directions]
        scores = [p.score(unseen @ one, test.y) for p, one in zip(probes, directions, strict=True)]
        accuracies.append(" / ".join(f"{100 * score:.2f}" for score in scores))
        times.append(seconds)
    check = f"accuracy at λ = 0 / 0.5 / 1: {accuracies[0]} and {accuracies[1]}"
    report("2,048 landmarks, 10,000 Adult rows", times[0], "our exact solver", times[1], check)
