"""Which files a worker may use."""

import importlib.util
import os
import site
import sys
import sysconfig
import zoneinfo
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from autograder.common.distributions import CORE_LIBRARIES, find_distributions
from autograder.common.files import PACKAGE_DIRECTORY
from autograder.sandbox.landlock import Access

_SITE_DIRECTORIES = ("site-packages", "dist-packages")
_SYSTEM_FILES = ("/dev/zero", "/dev/urandom", "/dev/random", "/etc/ld.so.cache", *zoneinfo.TZPATH)
_WORKER_PACKAGES = ("protocol", "worker")
"""A worker imports some of their modules only on demand."""


def _list_shared_library_directories() -> set[Path]:
    """Return the directories of the loaded shared libraries, from which imports load others."""
    lines = Path("/proc/self/maps").read_text().splitlines()
    paths = (Path(line.split(maxsplit=5)[-1]) for line in lines if ".so" in line)
    return {path.parent for path in paths if set(_SITE_DIRECTORIES).isdisjoint(path.parts)}


def _list_package_paths(packages: Collection[str]) -> Iterator[Path]:
    """Yield the files and directories of `packages`, and of the distributions that they require."""
    for package in {*packages, *CORE_LIBRARIES}:
        spec = importlib.util.find_spec(package)
        for location in (spec.submodule_search_locations or [spec.origin or ""]) if spec else []:
            yield Path(location)
            yield from Path(location).parent.glob("*.libs")
    for distribution in find_distributions(set(packages) - CORE_LIBRARIES, with_requirements=True):
        top_names = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
        yield from (Path(str(distribution.locate_file(name))) for name in top_names)


def _exclude_paths(path: Path, excluded: list[Path]) -> Iterator[Path]:
    """Yield `path`, or its children if it contains an excluded path. Landlock can only allow."""
    if path in excluded or not path.exists():
        return
    if not any(path in each.parents for each in excluded):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _exclude_paths(child, excluded)


def build_rules(
    packages: Collection[str], secrets: Iterable[str], scratch: str
) -> dict[Path, Access]:
    """Return rules that allow reading Python's libraries, and writing `scratch`."""
    standard = {Path(sysconfig.get_path("stdlib")).resolve(), Path(os.__file__).resolve().parent}
    sites = [*site.getsitepackages(), *site.getsitepackages([sys.base_prefix])]
    sites += [str(directory / name) for directory in standard for name in _SITE_DIRECTORIES]
    excluded = [Path(path).resolve() for path in (*secrets, *sites)]
    readable = {
        *standard,
        *(Path(path) for path in sys.path if path.endswith("lib-dynload")),
        *(PACKAGE_DIRECTORY / name for name in _WORKER_PACKAGES),
        *map(Path, _SYSTEM_FILES),
        *_list_shared_library_directories(),
        *_list_package_paths(packages),
    }
    rules = {
        path: Access.READ_FILE | Access.READ_DIR if path.is_dir() else Access.READ_FILE
        for root in readable
        for path in _exclude_paths(root.resolve(), excluded)
    }
    for directory in standard:  # An import lists its directory.
        rules[directory] = rules.get(directory, Access.READ_DIR)
    rules[Path(os.devnull)] = Access.READ_FILE | Access.WRITE_FILE | Access.TRUNCATE
    rules[Path(scratch)] = ~Access(0)
    return rules
