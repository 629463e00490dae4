"""Statistical tests, each with a known probability of failing a right answer."""

import math
from typing import Any

import numpy as np
from scipy.special import bdtr, bdtrc, gammaln

from autograder.kit import expect


def binomial(
    what: str,
    count: int,
    trials: int,
    p: float,
    risk: float,
    diagnosis: str,
    likely: expect.Likely = None,
) -> None:
    """Run an exact two-sided test, which a Binomial(trials, p) fails with probability ≤ `risk`."""
    tail = min(bdtr(count, trials, p), bdtrc(count - 1, trials, p) if count else 1)
    measured = (
        f"{what} = {count:,} of {trials:,}\nAllowed: near {trials * p:,.1f}; a count so far off "
        f"has a chance of {2 * tail:.1g}, and below {risk:g} it fails"
    )
    expect.that(2 * tail > risk, diagnosis, measured, likely)


def uniform(
    what: str, counts: Any, risk: float, diagnosis: str, likely: expect.Likely = None
) -> None:
    """Test `counts`, which independent uniform choices fail with probability ≤ `risk`.

    The likelihood ratio of "some unknown bias" to "no bias" is a martingale. So by Ville's
    inequality the bound holds even when the number of choices is itself random, as in a walk.
    """
    counts = np.asarray(counts)
    options, total = len(counts), counts.sum()
    evidence = gammaln(options) + gammaln(counts + 1).sum() - gammaln(total + options)
    evidence += total * math.log(options)
    measured = f"{what} = {counts.tolist()}\nAllowed: about {total / options:.0f} each"
    expect.that(evidence < -math.log(risk), diagnosis, measured, likely)
