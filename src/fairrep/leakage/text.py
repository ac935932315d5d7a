"""An attacker for columns with too many values to be features: postcodes, names and notes."""

import re

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer

from fairrep.core.labels import Attribute

MOST_WORDS = 50
PRIOR_ROWS = 3  # a clue counts once it has been seen in about this many rows


def clues_of(column: pd.Series) -> sparse.csr_array:
    """(rows, clues): whether a cell has each value, word, beginning and ending."""
    codes, values = pd.factorize(column.astype("string").fillna(""))
    return sparse.csr_array(CountVectorizer(analyzer=_clues).fit_transform(values))[codes]


def _clues(cell: str) -> set[str]:
    text = cell.casefold()
    words = re.findall(r"[^\W\d_]+|\d+", text)[:MOST_WORDS]
    starts = [f"^{text[:length]}" for length in range(1, min(len(text), 7))]
    return {f"={text}", *words, *starts, *(f"{word[-2:]}$" for word in words)}


def read_clues(clues: sparse.csr_array, s: Attribute, new: sparse.csr_array) -> np.ndarray:
    """Each clue adds how much likelier it makes a class, as in naive Bayes."""
    shares = (np.bincount(s.values, minlength=s.classes) + 0.5) / len(s.values)
    labels = sparse.csr_array(
        (np.ones(len(s.values)), (np.arange(len(s.values)), s.values)), (len(s.values), s.classes)
    )
    # log((count + prior·share) / prior·share), which is 0 where a class never had the clue. What
    # is left of the likelihood ratio is the same for all classes.
    evidence = (clues.T @ labels).tocoo()
    evidence.data = np.log1p(evidence.data / (PRIOR_ROWS * shares[evidence.col]))
    scores = (new @ evidence.tocsr()).toarray()
    return softmax(np.log(shares) + scores / np.sqrt(np.maximum(new.sum(1), 1))[:, None], axis=1)
