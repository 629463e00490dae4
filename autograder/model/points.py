"""Points are integer hundredths, so that every sum is exact."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction


def to_hundredths(points: float | Decimal) -> int:
    """Return 12.5 as 1250."""
    return round(Decimal(str(points)) * 100)


def apportion_points(total: int, weights: Sequence[float]) -> list[int]:
    """Split `total` in proportion to `weights`.

    The shares add up to `total`. None is zero, unless `total` is less than their number.
    """
    minimum = 1 if total >= len(weights) else 0
    weight_sum = sum(map(Fraction, weights))
    exact = [total * Fraction(weight) / weight_sum for weight in weights]
    shares = [max(minimum, int(share)) for share in exact]
    indices = range(len(shares))
    by_remainder = sorted(indices, key=lambda index: shares[index] - exact[index])
    for index in by_remainder[: max(0, total - sum(shares))]:
        shares[index] += 1
    while sum(shares) > total:
        reducible = (index for index in indices if shares[index] > 1)
        shares[min(reducible, key=lambda index: exact[index] - shares[index])] -= 1
    return shares
