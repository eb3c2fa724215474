"""Write a tree as J48 prints it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from adaboost_bench.trees.c45.weights import TOLERANCE

if TYPE_CHECKING:
    from adaboost_bench.trees.c45.tree import C45Tree


def describe(
    tree: "C45Tree",
    first_child: np.ndarray,
    majority: np.ndarray,
    feature_names: Sequence[str],
    value_names: Sequence[Sequence[str]],
    class_names: Sequence[str],
) -> str:
    """Give each branch a line, and end a leaf's with ": class (weight/weight of its errors)"."""
    lines = ["J48 pruned tree", "------------------"]
    pending = [(0, "")]
    while pending:
        node, line = pending.pop()
        if tree.n_children[node] == 0:
            counts = _counts(tree.class_weights[node], majority[node])
            lines.append(f"{line}: {class_names[majority[node]]} ({counts})")
            continue
        lines.append(line)
        feature, threshold = tree.feature[node], tree.threshold[node]
        if np.isnan(threshold):
            outcomes = [f"= {value}" for value in value_names[feature]]
        else:
            number = np.format_float_positional(threshold, precision=6, trim="-")
            outcomes = [f"<= {number}", f"> {number}"]
        subject = "|   " * tree.node_depths[node] + str(feature_names[feature])
        for branch in reversed(range(tree.n_children[node])):
            pending.append((first_child[node] + branch, f"{subject} {outcomes[branch]}"))
    lines += ["", f"Number of Leaves  : \t{tree.n_leaves}"]
    lines += ["", f"Size of the tree : \t{tree.node_count}", ""]
    return "\n".join(lines)


def _counts(class_weights: np.ndarray, majority: int) -> str:
    total = class_weights.sum()
    errors = total - class_weights[majority]
    shown = [total, errors] if errors > TOLERANCE else [total]
    # Java rounds halves up, where Python would round them to even.
    return "/".join(str(math.floor(weight * 100 + 0.5) / 100) for weight in shown)
