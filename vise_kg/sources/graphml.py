"""Ontologies in the GraphML of the VisE authors, whose edges run from child to parent."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.sources.classes import benchmark_names
from vise_kg.sources.data import EventType, OntologyData, check_type_count, header
from vise_kg.sources.xml_tree import local_name, read_xml


@dataclass(frozen=True)
class GraphNode:
    """A node, with its places among the outputs of the authors' models. Each is None where it has none."""

    id: str
    label: str
    leaf: bool
    parents: tuple[str, ...]
    class_idx: int | None
    """Among the leaves."""
    ontology_idx: int | None
    """Among all nodes."""
    ontology_rr_idx: int | None
    """Among the nodes that redundancy removal keeps."""


def read_graphml(path: PathLike) -> OntologyData:
    """Read an ontology from GraphML."""
    nodes = read_graph_nodes(path)
    class_names = benchmark_names({node.id for node in nodes if node.leaf})
    file = Path(path)
    triples = header(title=file.stem, source=file.name, licence="not stated", description="Read from GraphML.")
    for node in nodes:
        labels = {"en": node.label} if node.label else {}
        aliases = {"en": class_names.get(node.id, [])}
        triples += EventType(node.id, node.parents, node.leaf, labels, aliases).triples()
    return OntologyData(triples)


def read_graph_nodes(path: PathLike) -> list[GraphNode]:
    """The nodes of a GraphML file, in its order."""
    root = read_xml(path)
    graph = root.find("{*}graph")
    if local_name(root) != "graphml" or graph is None:
        raise ViseError(f"{path} is XML, but it has no GraphML graph. Check the file.")
    keys = [key for key in root.iterfind("{*}key") if key.get("for", "all") in ("node", "all")]
    if not any(key.get("attr.name") == "node_type" for key in keys):
        raise ViseError(f"{path} has no node attribute `node_type`. Add it, with the value `leaf` on each leaf.")
    attributes = {node.get("id", ""): _attributes(node, keys) for node in graph.iterfind("{*}node")}
    check_type_count(len(attributes))
    ids = {key: values.get("wd_id") or key for key, values in attributes.items()}
    parents = defaultdict(list)
    for edge in graph.iterfind("{*}edge"):
        child, parent = edge.get("source"), edge.get("target")
        if child not in ids or parent not in ids:
            raise ViseError(f"{path} has an edge from {child} to {parent}, but not both of those nodes.")
        parents[child].append(ids[parent])
    return [_node(path, ids[key], values, tuple(parents[key])) for key, values in attributes.items()]


def _attributes(node: Element, keys: list[Element]) -> dict[str, str]:
    given = {data.get("key"): data.text or "" for data in node.iterfind("{*}data")}
    defaults = {key.get("attr.name", ""): key.findtext("{*}default", "") for key in keys}
    # One name can have several keys, as when networkx meets values of two types.
    stated = {key.get("attr.name", ""): given[key.get("id")] for key in keys if key.get("id") in given}
    return {name: value.strip() for name, value in (defaults | stated).items()}


def _node(path: PathLike, node_id: str, values: dict[str, str], parents: tuple[str, ...]) -> GraphNode:
    def position(name: str) -> int | None:
        text = values.get(name) or "-1"
        if not re.fullmatch(r"-?[0-9]{1,9}", text):
            raise ViseError(f"{path}: the node {node_id} has the {name} {text[:40]!r}. It must be a whole number.")
        return int(text) if int(text) >= 0 else None

    if not re.fullmatch(r"\S+", node_id):
        raise ViseError(f"{path}: a node has the ID {node_id!r}. Give each an ID without spaces, such as Q8068.")
    leaf = values.get("node_type", "").lower() == "leaf"
    places = map(position, ("class_idx", "ontology_idx", "ontology_RR_idx"))
    return GraphNode(node_id, values.get("wd_label", ""), leaf, parents, *places)
