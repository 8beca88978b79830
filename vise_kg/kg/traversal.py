"""Following links between types in Python, where there may be cycles."""

from collections.abc import Callable, Iterable

Neighbours = Callable[[str], Iterable[str]]


def nearest_first(start: Iterable[str], neighbours: Neighbours) -> list[str]:
    """The start, and then all that can be reached from it, each once."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for node in found:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


def reach(start: Iterable[str], neighbours: Neighbours) -> frozenset[str]:
    """The start, and all that can be reached from it."""
    return frozenset(nearest_first(start, neighbours))
