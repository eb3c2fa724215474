"""Entropy and majority of class weights, with J48's tolerance."""

import math

import numpy as np

from adaboost_bench.trees.jit.compiling import inlined, subroutine

#: J48 takes numbers this close as equal, and so the first of near-equal candidates wins.
TOLERANCE = 1e-6

_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_TWO_OVER_LN2 = 2.0 / math.log(2.0)


@inlined
def x_log2_x(x: float) -> float:
    """Return x log2(x) to about 15 digits, or 0 below the tolerance.

    Unlike a call to the C library, this arithmetic lets a loop use vector instructions.
    With x = m 2^e and m within a factor sqrt(2) of 1, ln(m) = 2 atanh((m - 1) / (m + 1)).
    """
    x = 1.0 if x < TOLERANCE else x
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    s2 = s * s
    s4 = s2 * s2
    even_terms = 1.0 + s4 * (1 / 5 + s4 * (1 / 9 + s4 * (1 / 13 + s4 * (1 / 17))))
    odd_terms = 1 / 3 + s4 * (1 / 7 + s4 * (1 / 11 + s4 * (1 / 15)))
    return x * (np.int32(exponent) + _TWO_OVER_LN2 * s * (even_terms + s2 * odd_terms))


@subroutine
def weigh(weight: float) -> float:
    """`x_log2_x` as a call, which compiles sooner wherever no loop gains from vectors."""
    return x_log2_x(weight)


@subroutine
def information(class_weights: np.ndarray) -> float:
    """Return the entropy in bits, times the total weight."""
    total = class_terms = 0.0
    for weight in class_weights:
        total += weight
        class_terms += weigh(weight)
    return weigh(total) - class_terms


@subroutine
def first_largest(values: np.ndarray, to_beat: float) -> int:
    """Scan for the maximum, moving on only for a lead above the tolerance; 0 if none leads."""
    best = 0
    for index in range(values.size):
        if values[index] - to_beat > TOLERANCE:
            best, to_beat = index, values[index]
    return best


@subroutine
def total_and_errors(class_weights: np.ndarray) -> tuple[float, float]:
    """Return the weight of all classes, and of all but the majority class."""
    total = 0.0
    for weight in class_weights:
        total += weight
    return total, total - class_weights[first_largest(class_weights, 0.0)]
