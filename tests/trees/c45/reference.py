"""C4.5 written the slow, obvious way, and random tables to compare it on."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.stats import norm

EPS = 1e-6


def f(x):
    return x * math.log2(x) if x >= EPS else 0.0


def information(weights):
    return f(sum(weights)) - sum(map(f, weights))


def scan(values, best=0.0):
    found = None
    for index, value in enumerate(values):
        if value - best > EPS:
            found, best = index, value
    return found


def errors(weights):
    return sum(weights) - weights[scan(weights) or 0]


@dataclass
class Node:
    cases: list
    weights: list
    test: tuple | None = None
    children: list = field(default_factory=list)
    shares: list = field(default_factory=list)

    def leaves(self):
        return [leaf for child in self.children for leaf in child.leaves()] or [self]

    def by_level(self):
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

    def probabilities(self, x):
        own = np.array(self.weights) / sum(self.weights)
        if not self.children:
            return own
        results = [
            child.probabilities(x) if sum(child.weights) >= EPS else None for child in self.children
        ]
        if math.isnan(x[self.test[0]]):
            pairs = zip(self.shares, results, strict=True)
            return sum(share * result for share, result in pairs if result is not None)
        result = results[branch(self.test, x)]
        return own if result is None else result


def branch(test, x):
    feature, threshold = test
    return int(x[feature]) if threshold is None else int(x[feature] > threshold)


class SlowC45:
    """A case is (row of X, class, weight)."""

    def __init__(self, X, n_values, classes, k, confidence=0.25, min_samples_leaf=2, max_depth=999):
        self.X, self.n_values, self.classes, self.k = X, n_values.tolist(), classes.tolist(), k
        self.confidence, self.z = confidence, norm.ppf(1 - confidence)
        self.least, self.max_depth = min_samples_leaf, max_depth
        self.n_raised = 0

    def fit(self, weights):
        root = self.grow(list(zip(self.X.tolist(), self.classes, weights.tolist(), strict=True)), 0)
        self.collapse(root)
        self.prune(root)
        return root

    def tally(self, cases):
        weights = [0.0] * self.k
        for _, label, weight in cases:
            weights[label] += weight
        return weights

    def send(self, test, cases):
        parts = [[] for _ in range(self.n_values[test[0]] or 2)]
        missing = []
        for case in cases:
            (missing if math.isnan(case[0][test[0]]) else parts[branch(test, case[0])]).append(case)
        sizes = [sum(self.tally(part)) for part in parts]
        shares = [size / sum(sizes) if sum(sizes) >= EPS else 1 / len(parts) for size in sizes]
        for part, share in zip(parts, shares, strict=True):
            if share > EPS:
                part.extend((x, label, weight * share) for x, label, weight in missing)
        return parts, shares

    def cuts(self, feature, known, total):
        """The gain, midpoint and two sides' class weights of every admissible cut."""
        everything, left, found = self.tally(known), [0.0] * self.k, []
        least = 0.1 * sum(everything) / self.k
        least = self.least if least - self.least < EPS else 25 if least - 25 > EPS else least
        if 2 * least - len(known) > EPS:
            return []
        for (a, label, weight), (b, _, _) in pairwise(sorted(known, key=lambda c: c[0][feature])):
            left[label] += weight
            sides = [list(left), [e - w for e, w in zip(everything, left, strict=True)]]
            if a[feature] + 1e-5 < b[feature] and all(least - sum(side) < EPS for side in sides):
                gain = (information(everything) - sum(map(information, sides))) / total
                found.append((gain, (a[feature] + b[feature]) / 2, sides))
        return found

    def candidate(self, feature, cases, total):
        """(gain, ratio, test), or None."""
        known = [case for case in cases if not math.isnan(case[0][feature])]
        if self.n_values[feature]:
            threshold = None
            sides = [self.tally(part) for part in self.send((feature, None), known)[0]]
            if sum(self.least - sum(side) < EPS for side in sides) < 2:
                return None
            gain = (information(self.tally(known)) - sum(map(information, sides))) / total
            gain = gain if abs(gain * sum(self.tally(known))) >= EPS else 0.0
        else:
            cuts = self.cuts(feature, known, total)
            if (best := scan(cut[0] for cut in cuts)) is None:
                return None
            gain, middle, sides = cuts[best]
            if (gain := gain - math.log2(len(cuts)) / total) < EPS:
                return None
            threshold = self.X[self.X[:, feature] <= middle, feature].max()
        sizes = [sum(side) for side in sides]
        spread = information([*sizes, total - sum(sizes)])
        return gain, gain * total / spread if abs(spread) >= EPS else 0.0, (feature, threshold)

    def choose(self, cases, total):
        valid = [c for j in range(len(self.n_values)) if (c := self.candidate(j, cases, total))]
        many = [n > 0 and 0.3 * len(self.X) - n <= EPS for n in self.n_values]
        gains = [gain for gain, _, test in valid if all(many) or not many[test[0]]]
        good = [c for c in valid if gains and c[0] >= sum(gains) / len(gains) - 1e-3]
        best = scan(ratio for _, ratio, _ in good)
        return None if best is None else good[best][2]

    def grow(self, cases, depth):
        node = Node(cases, self.tally(cases))
        total = sum(node.weights)
        if 2 * self.least - total <= EPS and errors(node.weights) >= EPS and depth < self.max_depth:
            node.test = self.choose(cases, total)
        if node.test:
            parts, node.shares = self.send(node.test, cases)
            node.children = [self.grow(part, depth + 1) for part in parts]
        return node

    def collapse(self, node):
        if sum(errors(leaf.weights) for leaf in node.leaves()) >= errors(node.weights) - 1e-3:
            node.test, node.children = None, []
        for child in node.children:
            self.collapse(child)

    def added_errors(self, n, e):
        if e < 1:
            base = n * (1 - self.confidence ** (1 / n))
            return base + e * (self.added_errors(n, 1) - base)
        if e + 0.5 >= n:
            return max(n - e, 0)
        q, z = (e + 0.5) / n, self.z
        root = math.sqrt(q / n - q * q / n + z * z / (4 * n * n))
        return n * (q + z * z / (2 * n) + z * root) / (1 + z * z / n) - e

    def estimate(self, nodes):
        counts = [(sum(node.weights), errors(node.weights)) for node in nodes]
        return sum(e + self.added_errors(n, e) for n, e in counts if n >= EPS)

    def refill(self, node, cases):
        """A copy of a subtree that holds these cases."""
        copy = Node(cases, self.tally(cases), node.test)
        if node.children:
            parts, copy.shares = self.send(node.test, cases)
            copy.children = list(map(self.refill, node.children, parts))
        return copy

    def prune(self, node):
        if not node.children:
            return
        largest_weight = 0.0
        for child in node.children:
            self.prune(child)
            if largest_weight - sum(child.weights) < EPS:
                largest, largest_weight = child, sum(child.weights)
        raised = self.refill(largest, node.cases)
        as_leaf, as_tree, as_branch = map(self.estimate, ([node], node.leaves(), raised.leaves()))
        if as_leaf - (as_tree + 0.1) < EPS and as_leaf - (as_branch + 0.1) < EPS:
            node.test, node.children = None, []
        elif as_branch - (as_tree + 0.1) < EPS:
            node.test, node.children, node.shares = raised.test, raised.children, raised.shares
            self.n_raised += 1
            self.prune(node)


def random_table(seed, n_rows=200, n_classes=3, missing=0.15):
    """(X, n_values, classes, n_classes), with binned and sorted columns of both kinds."""
    rng = np.random.default_rng(seed)
    n_values = np.array([0, 0, 0, 0, 2, 5, n_rows])
    signal = rng.normal(size=(n_rows, n_values.size))
    X = signal.copy()
    X[:, 1] = signal[:, 1].round(1)
    X[:, 2] = signal[:, 2].round()
    X[:, 3] = signal[:, 3] * 1e-4  # many neighbours too close to cut between
    X[:, 4] = signal[:, 4] > 0
    X[:, 5] = (signal[:, 5] + 2).clip(0, 3).astype(int)  # no row has the last value
    # A column that is nearly an identifier takes over the tree, so most tables leave it idle.
    X[:, 6] = rng.integers(n_rows * 2 // 3 if seed % 4 == 1 else 1, size=n_rows)
    scores = signal[:, :6] @ rng.normal(size=(6, n_classes)) + rng.normal(size=(n_rows, n_classes))
    X[rng.random(X.shape) < missing * rng.integers(2, size=n_values.size)] = np.nan
    return X, n_values, scores.argmax(axis=1), n_classes


def random_weights(seed, n_rows, spread):
    """Weights as uneven as boosting makes them, if the spread is large."""
    weights = np.random.default_rng(seed).lognormal(sigma=spread, size=n_rows)
    return weights * (n_rows / weights.sum())
