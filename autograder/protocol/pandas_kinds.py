"""pandas objects, which cross column by column with their dtypes."""

from typing import Any

import numpy as np
import pandas as pd

from autograder.protocol.kinds import Kind, require_type
from autograder.protocol.numpy_kinds import create_array, get_array_state


def _get_column_state(column: Any) -> tuple[Any, ...]:
    """`column` is a Series, an Index or an extension array."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = pd.Categorical(column)
        return "category", _get_column_state(values.codes), values.categories, values.ordered
    if isinstance(column.dtype, np.dtype):
        return "array", *get_array_state(np.asarray(column))
    return "extension", str(column.dtype), *column.tolist()


def _create_column(state: tuple[Any, ...]) -> Any:
    match state:
        case ("category", codes, categories, ordered):
            return pd.Categorical.from_codes(_create_column(codes), categories, ordered)
        case ("array", *array_state):
            return create_array(*array_state)
    return pd.array(list(state[2:]), dtype=require_type(state[1], str))


def _get_index_state(index: Any) -> list[Any]:
    if isinstance(index, pd.RangeIndex):
        return ["range", index.name, range(index.start, index.stop, index.step)]
    if isinstance(index, pd.MultiIndex):
        return ["levels", *map(index.get_level_values, range(index.nlevels))]
    return ["values", index.name, _get_column_state(index), getattr(index, "freqstr", None)]


def _create_index(form: str, *state: Any) -> Any:
    if form == "range":
        return pd.RangeIndex(require_type(state[1], range), name=state[0])
    if form == "levels":
        return pd.MultiIndex.from_arrays(state)
    name, column, frequency = state
    values = _create_column(column)
    index = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    if frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        index.freq = frequency
    return index


def _create_series(index: Any, name: Any, column: Any) -> Any:
    values = _create_column(column)
    return pd.Series(values, index, values.dtype, name)


def _get_frame_state(frame: Any) -> list[Any]:
    return [frame.index, frame.columns, *(_get_column_state(column) for _, column in frame.items())]


def _create_frame(index: Any, labels: Any, *columns: Any) -> Any:
    series = {number: _create_series(None, None, column) for number, column in enumerate(columns)}
    frame = pd.DataFrame(series, pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, labels
    return frame


_INDEX_TYPES = (
    pd.Index, pd.RangeIndex, pd.MultiIndex, pd.DatetimeIndex, pd.TimedeltaIndex, pd.PeriodIndex,
    pd.CategoricalIndex, pd.IntervalIndex,
)  # fmt: skip
_ARRAY_TYPES = (
    pd.Categorical, pd.arrays.StringArray, pd.arrays.ArrowStringArray, pd.arrays.IntegerArray,
    pd.arrays.FloatingArray, pd.arrays.BooleanArray,
)  # fmt: skip

KINDS: dict[type, Kind] = {
    pd.DataFrame: Kind(
        "pandas.DataFrame",
        _get_frame_state,
        _create_frame,
        lambda frame, state: frame.__init__(_create_frame(*state)),
    ),
    pd.Series: Kind(
        "pandas.Series",
        lambda series: [series.index, series.name, _get_column_state(series)],
        _create_series,
        lambda series, state: series.__init__(_create_series(*state)),
    ),
    **dict.fromkeys(_INDEX_TYPES, Kind("pandas.Index", _get_index_state, _create_index)),
    **dict.fromkeys(
        _ARRAY_TYPES, Kind("pandas.array", lambda v: [_get_column_state(v)], _create_column)
    ),
    pd.Timestamp: Kind(
        "pandas.Timestamp",
        lambda value: [value.to_datetime64(), value.tz],
        lambda time, zone: pd.Timestamp(time, tz="UTC").tz_convert(zone),
    ),
    pd.Timedelta: Kind("pandas.Timedelta", lambda value: [value.to_timedelta64()], pd.Timedelta),
    pd.Period: Kind("pandas.Period", lambda value: [str(value), value.freqstr], pd.Period),
    pd.Interval: Kind("pandas.Interval", lambda v: [v.left, v.right, v.closed], pd.Interval),
    type(pd.NA): Kind("pandas.NA", lambda _: [], lambda: pd.NA),
    type(pd.NaT): Kind("pandas.NaT", lambda _: [], lambda: pd.NaT),
}
