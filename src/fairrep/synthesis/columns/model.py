"""The two walks along a table's columns: one repairs real rows, the other makes new ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairrep.core.parallel import in_parallel
from fairrep.synthesis.columns.coupling import keep_or_draw, keep_rank, pick
from fairrep.synthesis.columns.domain import Domain
from fairrep.synthesis.columns.network import Network
from fairrep.synthesis.columns.training import train

BLOCK = 2048
MOST_GUESSES = 8  # at a row's group; with more groups than this, each row has a random few
Draws = Callable[[int], np.ndarray]  # so many uniform numbers for each row


@dataclass(frozen=True)
class ColumnModel:
    """Bins and positions are (columns, rows), in the order of `domains`."""

    domains: list[Domain]  # the sensitive columns come first
    network: Network
    groups: np.ndarray  # (sensitive columns, groups): the combinations of bins that occur
    shares: np.ndarray  # of the groups

    @classmethod
    def fit(
        cls,
        domains: Sequence[Domain],
        bins: np.ndarray,
        sensitive: int,
        seed: int,
        steps: int | None = None,
    ) -> ColumnModel:
        sizes, ranked = [one.size for one in domains], [one.ranked for one in domains]
        (network,) = in_parallel(lambda rows: train(rows, sizes, ranked, seed, steps), [bins])
        groups, counts = np.unique(bins[:sensitive], axis=1, return_counts=True)
        return cls(list(domains), network, groups, counts / counts.sum())

    def sample(self, rows: int, seed: int) -> np.ndarray:
        """The positions of new rows' cells."""
        return _in_blocks(self._sampled, np.zeros((0, rows)), np.arange(rows), seed)

    def repair(self, bins: np.ndarray, fixed: int, people: np.ndarray, seed: int) -> np.ndarray:
        """The positions of the cells that replace those of the other columns.

        The first `fixed` of them keep their cells, which −1 stands for, but for rare ones. The rows
        of a person share their draws, so that averaging them gives nothing back.
        """
        return _in_blocks(lambda own, draws: self._repaired(own, fixed, draws), bins, people, seed)

    def _sampled(self, empty: np.ndarray, draws: Draws) -> np.ndarray:
        network, state, positions = self.network, self.network.empty_state(empty.shape[1]), []
        groups = self.groups[:, pick(self.shares[:, None], draws(1)[0])]
        for column, domain in enumerate(self.domains):
            uniform = draws(2)
            if column < len(groups):
                bins = groups[column]
            else:
                bins = pick(network.predict(column, state) * domain.drawable[:, None], uniform[0])
            state += network.added(column, bins)
            positions.append(domain.draw(bins, uniform[1]))
        return np.array(positions, dtype=np.int32)

    def _repaired(self, bins: np.ndarray, fixed: int, draws: Draws) -> np.ndarray:
        """Each cell moves from its law given the real earlier cells and the row's group, to its law
        given the repaired earlier cells alone. That one mixes the groups by Bayes' rule."""
        network, hidden, rows = self.network, len(self.groups), np.arange(bins.shape[1])
        real, repaired = self._state(bins[:hidden]), network.empty_state(len(rows))
        guesses, beliefs = self._guesses(draws(1)[0])
        positions = []
        for column, domain in enumerate(self.domains[hidden:], hidden):
            own, uniform = bins[column], draws(4)
            laws = np.array([network.predict(column, repaired + guess) for guess in guesses])
            new = np.einsum("gbr,gr->br", laws, beliefs) * domain.drawable[:, None]
            new /= new.sum(0)
            if stays := column < hidden + fixed:
                moved = np.where(own == domain.size - 1, pick(new, uniform[0]), own)
            elif domain.ranked:
                moved = keep_rank(own, network.predict(column, real), new, domain.ranked, uniform)
            else:
                moved = keep_or_draw(own, network.predict(column, real), new, uniform)
            # The place within a bin could tell the group too, so it is drawn anew.
            positions.append(np.where(stays & (moved == own), -1, domain.draw(moved, uniform[3])))
            beliefs = beliefs * laws[:, moved, rows]
            beliefs /= beliefs.sum(0)
            real += network.added(column, own)
            repaired += network.added(column, moved)
        return np.array(positions, dtype=np.int32)

    def _guesses(self, uniform: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The states of the groups that a row might be in, and their (guesses, rows) weights."""
        states = self._state(self.groups)
        if len(states) <= MOST_GUESSES:
            return states, np.outer(self.shares, np.ones(len(uniform))).astype(np.float32)
        spread = (np.arange(MOST_GUESSES)[:, None] + uniform) / MOST_GUESSES
        chosen = np.searchsorted(self.shares.cumsum()[:-1], spread)
        return states[chosen], np.full(chosen.shape, 1 / MOST_GUESSES, dtype=np.float32)

    def _state(self, bins: np.ndarray) -> np.ndarray:
        return np.sum([self.network.added(*cells) for cells in enumerate(bins)], axis=0)


def _in_blocks(
    walk: Callable[[np.ndarray, Draws], np.ndarray], bins: np.ndarray, keys: np.ndarray, seed: int
) -> np.ndarray:
    """A row's draws are hashes of its key, so they depend on no block and take no memory."""

    def block(start: int) -> np.ndarray:
        own = pd.util.hash_array(keys[start : start + BLOCK].astype(np.uint64))
        random = np.random.default_rng(seed)

        def draws(count: int) -> np.ndarray:
            salted = own + random.integers(2**64, size=(count, 1), dtype=np.uint64)
            return (pd.util.hash_array(salted.ravel()) >> 11).reshape(count, -1) / 2**53

        return walk(bins[:, start : start + BLOCK], draws)

    return np.hstack(in_parallel(block, range(0, len(keys), BLOCK)))
