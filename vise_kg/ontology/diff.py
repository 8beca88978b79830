"""What differs between two ontologies."""

from collections.abc import Iterator

import pyoxigraph as ox

from vise_kg.files.locations import PathLike
from vise_kg.kg.queries import View
from vise_kg.kg.terms import Term, iri
from vise_kg.ontology.blank_nodes import BlankNodes
from vise_kg.ontology.node import Node
from vise_kg.ontology.statements import named_types, short_name, statements_of, triples_in
from vise_kg.table import Table, as_dataframe

MAX_TERMS_SHOWN = 60

_IS_A, _ID, _PARENT = iri("rdf:type"), iri("vk:id"), iri("rdfs:subClassOf")
_FIRST, _REST = iri("rdf:first"), iri("rdf:rest")
# An editor may write these either way round.
_SYMMETRIC = {
    iri(f"owl:{name}")
    for name in ("disjointWith", "equivalentClass", "equivalentProperty", "inverseOf", "sameAs", "differentFrom")
}
_DECLARATIONS = {
    iri("rdfs:Datatype"),
    *(iri(f"owl:{name}") for name in ("Class", "NamedIndividual", "AnnotationProperty", "ObjectProperty")),
    iri("owl:DatatypeProperty"),
}
_Key = tuple[str, str, str]


def diff_table(old: PathLike, new: PathLike, *, lang: str = "en", store: PathLike | None = None) -> Table:
    """What was removed from `old` and added in `new`, each a stored ontology or a file. Events are not compared.

    A whole event type takes one row, and so does each other axiom or annotation.
    """
    before, after = (_Side(statements_of(source, store), lang) for source in (old, new))
    rows = [("removed", *row) for row in before.beyond(after)] + [("added", *row) for row in after.beyond(before)]
    rows.sort(key=lambda row: (row[1], row[3], row[0] == "added", row[4]))
    return Table(("change", "node", "label", "what", "value"), rows)


diff = as_dataframe(diff_table)


class _Side:
    """One of the two ontologies."""

    def __init__(self, view: View, lang: str) -> None:
        self.lang = lang
        triples = triples_in(view)
        self.types: dict[Term, Node] = {ox.NamedNode(name): node for name, node in named_types(view).items()}
        self.leaves = {t.subject for t in triples if t.predicate == iri("vk:leaf") and t.object == ox.Literal(True)}
        self.headers = {t.subject for t in triples if t.predicate == _IS_A and t.object == iri("owl:Ontology")}
        self.terms = {term for triple in triples for term in triple}
        self.blanks = BlankNodes(triples)
        named = (triple for triple in triples if not isinstance(triple.subject, ox.BlankNode))
        self.statements = {self._key(triple): triple for triple in named}
        self.axioms = {self.blanks.content(root): root for root in self.blanks.roots}

    def beyond(self, other: "_Side") -> Iterator[tuple[str, str, str, str]]:
        """Rows for what this side has and the other lacks."""
        own_types: dict[Term, list[str]] = {subject: [] for subject in self.types.keys() - other.types.keys()}
        for key in self.statements.keys() - other.statements.keys():
            subject, predicate, value = self.statements[key]
            added_by_export = predicate == _IS_A and value in _DECLARATIONS and subject in other.terms
            if subject in own_types and predicate == _PARENT and value in self.types:
                own_types[subject].append(self._show(value))
            elif not added_by_export and not (subject in own_types and _describes_type(predicate, value)):
                yield (*self._name(subject), short_name(predicate.value), self._show(value))
        for kind, parents in own_types.items():
            place = f"under {', '.join(sorted(parents))}" if parents else "at the top"
            yield (*self._name(kind), "leaf" if kind in self.leaves else "branch", place)
        for content in self.axioms.keys() - other.axioms.keys():
            yield "", "", "axiom", self._show(self.axioms[content])

    def _key(self, triple: ox.Triple) -> _Key:
        # Storing an ontology under another name changes its IRI.
        subject = "ontology" if triple.subject in self.headers else str(triple.subject)
        ends = [subject, self.blanks.content(triple.object)]
        first, second = sorted(ends) if triple.predicate in _SYMMETRIC else ends
        return first, triple.predicate.value, second

    def _name(self, subject: Term) -> tuple[str, str]:
        if node := self.types.get(subject):
            return node.id, node.label(self.lang)
        return "ontology" if subject in self.headers else self._show(subject), ""

    def _show(self, start: Term) -> str:
        """A term much as Turtle writes it, with labels for event types."""
        words: list[str] = []
        pending: list[Term | str] = [start]
        while pending and len(words) < MAX_TERMS_SHOWN:
            term = pending.pop()
            if isinstance(term, ox.BlankNode):
                pending += reversed(self._parts(term))
            else:
                words.append(term if isinstance(term, str) else self._word(term))
        return " ".join(words) + (" …" if pending else "")

    def _parts(self, node: Term) -> list[Term | str]:
        statements = sorted(self.blanks.statements.get(node, ()), key=lambda pair: str(pair[0]))
        members: list[Term] = []
        while (cell := dict(self.blanks.statements.get(node, ()))).keys() >= {_FIRST, _REST}:
            members.append(cell[_FIRST])
            node = cell[_REST]
            if len(members) > MAX_TERMS_SHOWN:
                break
        if members:
            return ["(", *members, ")"]
        return ["[", *[part for pair in statements for part in (";", *pair)][1:], "]"]

    def _word(self, term: Term) -> str:
        if isinstance(term, ox.NamedNode):
            node = self.types.get(term)
            return f"{node.label(self.lang)} [{node.id}]" if node else short_name(term.value)
        if isinstance(term, ox.Literal) and not term.language and term.datatype != iri("xsd:string"):
            return term.value
        return str(term)


def _describes_type(predicate: ox.NamedNode, value: Term) -> bool:
    """Whether a statement is part of making an event type, and no axiom in its own right."""
    is_class = value in (iri("owl:Class"), iri("owl:Thing"))
    return is_class or isinstance(value, ox.Literal) or predicate == iri("vk:member")
