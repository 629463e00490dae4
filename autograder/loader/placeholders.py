"""Modules for plots and progress bars that do nothing, so that using them costs no points."""

import dis
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

PLACEHOLDER_PACKAGES = frozenset(
    {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "tqdm", "IPython", "ipywidgets", "marimo"}
)
_PYPLOT_NAMES = (
    "figure subplot subplots plot scatter semilogx semilogy loglog hist bar imshow spy matshow "
    "title xlabel ylabel xlim ylim legend grid colorbar show savefig close axis tight_layout"
)


class Placeholder:
    """Supports any attribute, call, index, `with` and unpacking, and returns itself."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, /, *_args: Any, **_kwargs: Any) -> Any:
        return self

    __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        """Yield as many items as the caller unpacks, as in `fig, (a, b) = plt.subplots(1, 2)`."""
        frame = sys._getframe(1)
        operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 1))


class _ProgressBar(Placeholder):
    def __init__(self, iterable: Any = (), *_args: Any, **_kwargs: Any) -> None:
        self._iterable, self.n = iterable, 0

    def __iter__(self) -> Iterator[Any]:
        yield from self._iterable

    def __len__(self) -> int:
        return len(self._iterable)

    @staticmethod
    def write(*_args: Any, **_kwargs: Any) -> None:
        pass


class _PlaceholderModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self if self.__name__ == "tqdm" else Placeholder()


def create_placeholder_module(name: str) -> ModuleType:
    """Return a stand-in for the module `name`, which is in one of PLACEHOLDER_PACKAGES."""
    package = name.partition(".")[0]
    module = _PlaceholderModule(package)
    if package != "tqdm":
        vars(module)["__all__"] = _PYPLOT_NAMES.split()
        return module
    vars(module).update(
        __all__=["tqdm", "trange"],
        tqdm=_ProgressBar,
        tqdm_notebook=_ProgressBar,
        trange=lambda *bounds, **_: _ProgressBar(range(*bounds)),
    )
    return module
