"""Boosted trees as plain arrays, so that a saved file holds their splits and leaves alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import lightgbm
import numpy as np

SPLITS = ("split_feature", "threshold", "left_child", "right_child")


@dataclass(frozen=True)
class Trees:
    """All trees' nodes in a row, under LightGBM's names. Tree t adds to output t mod `outputs`."""

    inputs: int
    outputs: int
    num_leaves: np.ndarray
    split_feature: np.ndarray
    threshold: np.ndarray
    left_child: np.ndarray  # a later split of the same tree or, if negative, leaf −1 − child
    right_child: np.ndarray
    leaf_value: np.ndarray

    def __post_init__(self) -> None:
        """LightGBM trusts what it is given, and these arrays may come from a file."""
        splits = self.num_leaves - 1
        last = np.repeat(splits, splits)
        node = np.arange(len(last)) - np.repeat(splits.cumsum() - splits, splits)
        sound = [
            len(self.num_leaves) % self.outputs == 0,
            len(self.leaf_value) == self.num_leaves.sum(),
            *(len(getattr(self, name)) == len(last) for name in SPLITS),
            np.all((self.split_feature >= 0) & (self.split_feature < self.inputs)),
            *(
                np.all(np.where(child < 0, -1 - child <= last, (child > node) & (child < last)))
                for child in (self.left_child, self.right_child)
            ),
        ]
        if not all(sound):
            raise ValueError("the trees are not well formed")

    @classmethod
    def of(cls, boosters: Sequence[lightgbm.Booster], weight: float) -> Trees:
        """The boosters' sum, times `weight`."""
        lines = [line for booster in boosters for line in booster.model_to_string().splitlines()]

        def read(name: str, kind: type) -> np.ndarray:
            found = (line.partition("=")[2] for line in lines if line.startswith(f"{name}="))
            return np.array(" ".join(found).split(), dtype=kind)

        return cls(
            boosters[0].num_feature(),
            boosters[0].num_model_per_iteration(),
            read("num_leaves", np.int32),
            read("split_feature", np.int32),
            read("threshold", np.float64),
            read("left_child", np.int32),
            read("right_child", np.int32),
            weight * read("leaf_value", np.float64),
        )

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.reshape(self.booster.predict(x, raw_score=True, num_threads=1), (len(x), -1))

    @cached_property
    def booster(self) -> lightgbm.Booster:
        lines = [
            "tree",
            "version=v4",
            f"num_class={self.outputs:d}",
            f"num_tree_per_iteration={self.outputs:d}",
            "label_index=0",
            f"max_feature_idx={self.inputs - 1:d}",
            "feature_names=" + " ".join(f"x{k}" for k in range(self.inputs)),
            "feature_infos=" + " ".join(["none"] * self.inputs),
        ]
        start = 0
        for tree, leaves in enumerate(self.num_leaves.tolist()):
            splits = slice(start - tree, start - tree + leaves - 1)
            arrays = {name: getattr(self, name)[splits] for name in SPLITS}
            arrays["leaf_value"] = self.leaf_value[start : start + leaves]
            lines += ["", f"Tree={tree}", f"num_leaves={leaves}", "num_cat=0"]
            lines += [f"{name}={' '.join(map(repr, one.tolist()))}" for name, one in arrays.items()]
            start += leaves
        return lightgbm.Booster(model_str="\n".join([*lines, "", "end of trees", ""]))
