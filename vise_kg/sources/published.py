"""The ontologies that the VisE authors published, in the JSON of their online explorer."""

import logging
import tomllib
from collections import defaultdict
from pathlib import Path

import msgspec

from vise_kg.errors import ViseError, suggest
from vise_kg.files.downloads import download
from vise_kg.files.locations import PathLike, packaged
from vise_kg.files.text import read_text
from vise_kg.sources.classes import benchmark_names
from vise_kg.sources.data import EventType, OntologyData, check_type_count, header

log = logging.getLogger(__name__)


class _Attributes(msgspec.Struct):
    wikidata_id: str = msgspec.field(name="Wikidata ID")
    node_type: str = msgspec.field(name="Node type")


class _Node(msgspec.Struct):
    id: str
    label: str
    attributes: _Attributes


class _Edge(msgspec.Struct):
    source: str
    target: str


class _Explorer(msgspec.Struct):
    nodes: list[_Node]
    edges: list[_Edge]


def read_published(name_or_path: PathLike) -> OntologyData:
    """Read one of the six published ontologies, from a file or by its name. A name is downloaded once."""
    file = _locate(str(name_or_path))
    try:
        explorer = msgspec.json.decode(read_text(file), type=_Explorer)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ViseError(f"{file} is not an ontology in the VisE explorer's JSON: {error}.") from error
    check_type_count(len(explorer.nodes))
    ids = {node.id: node.attributes.wikidata_id for node in explorer.nodes}
    parents = defaultdict(list)
    for edge in explorer.edges:
        if edge.source not in ids or edge.target not in ids:
            raise ViseError(f"{file} has an edge from {edge.source} to {edge.target}, but not both of those nodes.")
        parents[ids[edge.source]].append(ids[edge.target])
    if stray := sorted(set(ids.values()).difference(parents, *parents.values())):
        log.warning("%d nodes have no edge at all: %s", len(stray), " ".join(stray))

    leaves = {ids[node.id] for node in explorer.nodes if node.attributes.node_type == "External Event Node"}
    class_names = benchmark_names(leaves)
    triples = header(
        title=Path(name_or_path).stem,
        source="https://github.com/TIBHannover/VisE",
        licence="Published in a GPL-3.0 repository. The types come from Wikidata (CC0).",
        description="By Müller-Budack et al., Ontology-driven Event Type Classification in Images, 2021.",
    )
    for node in explorer.nodes:
        item = ids[node.id]
        aliases = {"en": class_names.get(item, [])}
        triples += EventType(item, parents[item], item in leaves, {"en": node.label}, aliases).triples()
    return OntologyData(triples)


def _locate(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    published = tomllib.loads(read_text(packaged("kg") / "published.toml"))
    if (entry := published["ontologies"].get(name)) is None:
        known = list(published["ontologies"])
        raise ViseError(f"{name} is neither a file nor one of {', '.join(known)}.{suggest(name, known)}")
    return download(f"{published['base']}/{entry['folder']}/data.json", f"sha256:{entry['sha256']}")
