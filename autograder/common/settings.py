"""Reading a TOML file into a schema."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from autograder.common.errors import InputError


def read_toml[T](
    path: Path, schema: type[T], preprocess: Callable[[Any], None] = lambda _: None
) -> T:
    """Parse `path`, let `preprocess` edit the tables, and convert them. Raises InputError."""
    try:
        preprocess(tables := msgspec.toml.decode(path.read_text(encoding="utf-8-sig")))
        return msgspec.convert(tables, schema)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {str(error).replace('`$.', '`')}") from None
