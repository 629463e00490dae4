"""What the released zips share: the engine's files, its requirements, and the zip itself."""

import io
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.common.distributions import find_distributions
from autograder.common.files import PACKAGE_DIRECTORY, read_files

_EXECUTABLES = ("setup.sh", "run_autograder")


def read_engine_files(packages: Collection[str]) -> dict[str, bytes]:
    """Return these packages of the engine, unchanged, by path in a zip."""
    files = {
        name: (PACKAGE_DIRECTORY / name).read_bytes() for name in ("__init__.py", "__main__.py")
    }
    for package in packages:
        files |= {
            f"{package}/{name}": data
            for name, data in read_files(PACKAGE_DIRECTORY / package).items()
        }
    return {f"autograder/{name}": data for name, data in files.items()}


def format_requirements(packages: Collection[str], operator: str) -> bytes:
    """Return a requirements.txt with the installed version of each of these import names."""
    return "".join(
        f"{each.name}{operator}{each.version}\n" for each in find_distributions(packages)
    ).encode()


def read_template(name: str, **values: str) -> bytes:
    """Return a file of authoring/files/, with each @key@ replaced."""
    text = (Path(__file__).with_name("files") / name).read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key}@", value)
    return text.encode()


def build_zip(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the modes are honoured.
            member.external_attr = (0o100755 if name in _EXECUTABLES else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
