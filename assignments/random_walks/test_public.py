"""The public checks. Each hidden check applies the criteria of one of these to other graphs."""

import math

import numpy as np
import random_walks_criteria as criteria
from scipy.sparse import diags

from autograder.kit import check, expect, instance
from autograder.kit.graphs import as_given, in_order, shuffled, side_by_side

PAW_STEPS = (
    np.array(
        [
            [0, 0, 0, 54],
            [0, 0, 54, 0],
            [18, 18, 0, 18],
            [9, 9, 36, 0],
            [16.5, 16.5, 9, 12],
            [11.25, 11.25, 28.5, 3],
        ]
    )
    / 54
)
"""The distributions of a walk from the end of the paw's tail, by step."""
PAW_STATIONARY = np.array([2, 2, 3, 1]) / 8


def get_paw():
    """Return the triangle 0, 1, 2, with node 3 joined to 2."""
    return in_order("lollipop", 3, 1)


def list_graphs():
    return [get_paw(), shuffled("star", 260), side_by_side(("wheel", 6), ("path", 3))]


def compute_cycle_steps(n, steps):
    """Return the distribution on a cycle after each of `steps`, from its Fourier modes."""
    return np.fft.ifft(np.cos(2 * np.pi * np.arange(n) / n) ** np.c_[steps]).real


@instance
def build_cycle_errors(rng, n, step_count):
    return abs(compute_cycle_steps(n, range(step_count)) - 1 / n)


@instance
def build_long_path(rng, n):
    return as_given(diags([1.0, 1.0], [-1, 1], shape=(n, n)))


@check("transition_matrix")
def test_transitions(student):
    """A triangle with a tail, a star, and a disconnected graph."""
    expect.for_each(criteria.check_transition_matrix, student, list_graphs())


@check("walk_distribution")
def test_first_steps(student):
    """The first steps from the end of the tail, and from a spread-out start."""
    cases = [
        (get_paw().A, PAW_STEPS[first], steps, lambda t, first=first: PAW_STEPS[first + t])
        for first, steps in [(0, 2), (0, 1), (0, 4), (2, 2), (0, 0)]
    ]
    expect.for_each(criteria.check_distribution, student, cases)


@check("walk_distribution")
def test_many_steps(student):
    """200 steps on a cycle that has not mixed by then."""
    A, p0 = in_order("cycle", 40).A, np.eye(40)[0]
    criteria.check_distribution(student, A, p0, 200, lambda t: compute_cycle_steps(40, [t])[0])


@check("walk_distribution", scale=True)
def test_long_path(student):
    """Ten steps on a path of 100,000 nodes give the binomial distribution."""

    def compute_binomial(t):
        p = np.zeros(100_000)
        p[50 - t : 51 + t : 2] = [math.comb(t, k) / 2**t for k in range(t + 1)]
        return p

    with expect.diagnose_as(criteria.DENSE, "memory"):
        criteria.check_distribution(
            student, build_long_path(100_000), compute_binomial(0), 10, compute_binomial
        )


@check("simulate_walk")
def test_follows_edges(student, rng):
    """A walk begins at the start and follows edges, for any number of steps."""
    for g, start, steps in [(get_paw(), 3, 30), (get_paw(), 0, 0), (list_graphs()[1], 259, 4)]:
        criteria.check_walk(student, g, start, steps, rng)


@check("simulate_walk")
def test_choices(student, rng):
    """A walk chooses evenly, and without memory.

    The chance that this fails a right answer is below 1e-6.
    """
    criteria.check_memoryless(student, in_order("house_x"), 3, 1200, rng)


@check("normalized_adjacency")
def test_normalized(student):
    """A triangle with a tail, a star, and a disconnected graph."""
    expect.for_each(criteria.check_normalized_adjacency, student, list_graphs())


@check("stationary_distribution")
def test_stationary(student):
    """A triangle with a tail, a path, which is bipartite, and a graph with a bottleneck."""
    bottleneck = np.array([*[7] * 7, 8, *[2] * 17, 1]) / 92
    cases = [(get_paw(), PAW_STATIONARY), (in_order("path", 5), np.array([1, 2, 2, 2, 1]) / 8)]
    expect.for_each(
        criteria.check_stationary, student, [*cases, (in_order("lollipop", 8, 18), bottleneck)]
    )


@check("spectral_gap")
def test_gaps(student):
    """Two joined triangles, odd and even cycles, and a disconnected graph."""

    def list_cycle_values(n):
        return np.cos(2 * np.pi * np.arange(n) / n)

    joined = [1, (1 + 73**0.5) / 12, -1 / 6, -1 / 2, -1 / 2, (1 - 73**0.5) / 12]
    cases = [
        (in_order("barbell", 3, 0), joined),
        *((in_order("cycle", n), list_cycle_values(n)) for n in (7, 8, 225)),
    ]
    apart = (
        side_by_side(("cycle", 31), ("cycle", 45)),
        np.r_[list_cycle_values(31), list_cycle_values(45)],
    )
    expect.for_each(criteria.check_spectral_gap, student, [*cases, apart])


@check("mixing_time")
def test_mixing(student):
    """A triangle with a tail (distances 7/8, 5/8, 3/8, ...), a cycle, and an exact tie."""
    cases = [(in_order("cycle", 7), 0, build_cycle_errors(7, 80), near) for near in (20, 9)]
    expect.for_each(criteria.check_mixing_time, student, cases)
    cases = [(get_paw(), 3, abs(PAW_STEPS - PAW_STATIONARY), near) for near in (3, 2, 0)]
    expect.for_each(criteria.check_mixing_time, student, cases)
    criteria.check_ties(student, (4, 8, 16, 32, 64, 128))


@check("mixing_time")
def test_never_mixes(student):
    """A bipartite or a disconnected graph raises ValueError, and one with a tiny gap does not."""
    criteria.check_refusal(student, in_order("cycle", 6), 0, 0.9, "bipartite")
    criteria.check_refusal(
        student, side_by_side(("cycle", 3), ("wheel", 5)), 0, 0.99, "disconnected"
    )
    criteria.check_mixing_time(student, in_order("cycle", 225), 0, build_cycle_errors(225, 20), 3)


@check("mixing_time", scale=True)
def test_slow_mixing(student):
    """Waits for a walk that takes over 1,000 steps."""
    criteria.check_slow_mixing(
        student, in_order("cycle", 41), 0, build_cycle_errors(41, 1400), 1020
    )
