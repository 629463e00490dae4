"""networkx graphs, which cross as their dictionaries, so that order and attributes are exact."""

from typing import Any

import networkx as nx

from autograder.protocol.kinds import Kind, require_type


def _get_attribute_names(graph: Any) -> tuple[str, ...]:
    return (
        ("graph", "_node", "_adj", "_pred") if graph.is_directed() else ("graph", "_node", "_adj")
    )


def _get_state(graph: Any) -> list[Any]:
    concrete = graph if type(graph._adj) is dict else graph.copy()  # A view has no dictionaries.
    return [getattr(concrete, name) for name in _get_attribute_names(graph)]


def _set_state(graph: Any, state: list[Any]) -> None:
    for name, dictionary in zip(_get_attribute_names(graph), state, strict=True):
        setattr(graph, name, require_type(dictionary, dict))


KINDS: dict[type, Kind] = {
    each: Kind(f"networkx.{each.__name__}", _get_state, each, _set_state, 0)
    for each in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
}
