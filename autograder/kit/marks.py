"""The mark that makes a pytest test a check."""

import pytest

MARK = "check"


def check(question: str, weight: float = 1, scale: bool = False) -> pytest.MarkDecorator:
    """Count this test toward `question`. The first line of its docstring is its title.

    A question's public checks share its public points by `weight`, and its hidden checks share
    the rest. Each case of a parametrised test has this weight. Raises ValueError if it is not
    positive.
    """
    if not weight > 0:
        raise ValueError(f"weight must be positive, not {weight}")
    return pytest.mark.check(question=question, weight=weight, scale=scale)
