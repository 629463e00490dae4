"""Finding the installed distributions that provide importable packages."""

import re
from collections.abc import Collection
from contextlib import suppress
lazy import importlib.metadata

CORE_LIBRARIES = frozenset({"numpy", "scipy", "networkx"})
"""Their distributions have their own names, and require nothing outside this set."""


def find_distributions(
    packages: Collection[str], with_requirements: bool = False
) -> list[importlib.metadata.Distribution]:
    """Return the distributions of the packages with these import names, sorted by name.

    `with_requirements` adds what they require, transitively and without extras.
    """
    is_indexed = not CORE_LIBRARIES.issuperset(packages)  # The index reads every installed record.
    providers = importlib.metadata.packages_distributions() if is_indexed else {}
    pending = [*providers.get(package, [package]) for package in packages]
    found: dict[str, importlib.metadata.Distribution] = {}
    while pending:
        with suppress(importlib.metadata.PackageNotFoundError):
            distribution = importlib.metadata.distribution(pending.pop())
            if distribution.name not in found:
                found[distribution.name] = distribution
                required = (distribution.requires or ()) if with_requirements else ()
                pending += (
                    re.split(r"[^\w.-]", line)[0] for line in required if "extra" not in line
                )
    return [found[name] for name in sorted(found)]
