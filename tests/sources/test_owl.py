from pathlib import Path

import pytest

import vise_kg
from tests.ontology.workbench import OWL_FILES, exported_with, turtle
from vise_kg.ontology.storage import save_ontology
from vise_kg.sources.owl import read_owl


def stored(file):
    save_ontology(read_owl(file), "mine")
    return vise_kg.load_hierarchy("mine")


def test_a_new_class_without_children_is_a_leaf_and_one_with_children_is_not(store):
    hierarchy = stored(
        exported_with("""
            :WaterSport a owl:Class ; rdfs:subClassOf wd:Q349 .
            :KiteSurfing a owl:Class ; rdfs:subClassOf :WaterSport .
            wd:Q159354 rdfs:subClassOf :WaterSport ; rdfs:label "rowing"@en .
            :Doubles rdfs:subClassOf wd:Q847 .
        """)
    )
    assert not hierarchy["water-sport"].leaf
    assert {node.label() for node in hierarchy.children["water-sport"] if node.leaf} == {"kite surfing", "rowing"}
    assert hierarchy["Q159354"].leaf
    assert hierarchy["doubles"].leaf
    assert hierarchy["Q847"].leaf


def test_classes_that_describe_other_things_are_kept_but_are_no_types(store):
    hierarchy = stored(
        exported_with("""
            :Venue a owl:Class . :Court rdfs:subClassOf :Venue . :at a owl:ObjectProperty ; rdfs:range :Venue .
            :Gone a owl:Class ; owl:deprecated true .
            :Picnic a owl:Class ; rdfs:subClassOf owl:Thing .
        """)
    )
    assert {node.id for node in hierarchy if node.id.islower()} == {"picnic"}
    assert vise_kg.query("ASK { <http://example.org/mine#Court> rdfs:subClassOf [] }", ontology="mine")


def test_flags_typed_as_text_count(store):
    hierarchy = stored(exported_with('wd:Q8065 vk:sensitive "True"@en ; vk:leaf "true" .'))
    assert hierarchy["Q8065"].sensitive
    assert hierarchy["Q8065"].leaf


def test_two_classes_of_one_local_name_get_different_ids():
    hierarchy = stored(turtle("<http://a.example/Fair> a owl:Class . <http://b.example/Fair> a owl:Class ."))
    assert [node.id for node in hierarchy] == ["fair", "fair-2"]


def test_a_cycle_with_nothing_below_it_gets_one_leaf():
    hierarchy = stored(turtle(":A rdfs:subClassOf :B , :Top . :B rdfs:subClassOf :A ."))
    assert [node.id for node in hierarchy.leaves] == ["a"]


def test_a_skos_scheme_is_an_ontology():
    hierarchy = stored(
        turtle("""
            @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
            :scheme a skos:ConceptScheme ; dcterms:title "Topics" ; skos:hasTopConcept :t1 .
            :t1 a skos:Concept ; skos:prefLabel "weather"@en ; skos:narrower :t2 .
            :t2 a skos:Concept ; skos:prefLabel "hail"@en , "Hagel"@de ; skos:altLabel "hailstorm"@en .
            :t3 skos:broader :t1 ; skos:related :t2 ;
                xl:prefLabel [ xl:literalForm "fog"@en ] .
            :Unrelated a owl:Class .
        """)
    )
    assert {(node.label("de"), node.parents) for node in hierarchy.leaves} == {("Hagel", ("t1",)), ("fog", ("t1",))}
    assert hierarchy.find("hailstorm").id == "t2"
    assert "Topics" in vise_kg.list_ontologies().title.tolist()
    assert "skos:related" in vise_kg.export("mine", "again.ttl").read_text("utf-8")


def test_owl_xml_says_what_the_same_turtle_says():
    same = turtle("""
        <http://example.org/mine> a owl:Ontology ; dcterms:title "Mine" ; dcterms:source "edited.owx" .
        :Fair a owl:Class ; vk:sensitive false .
        :follows a owl:ObjectProperty .
        :BookFair rdfs:subClassOf :Fair ; owl:disjointWith :FunFair .
        :FunFair rdfs:label "fête foraine"@fr ; rdfs:subClassOf :Fair , [ a owl:Restriction ; owl:onProperty :follows ;
            owl:maxQualifiedCardinality "1"^^xsd:nonNegativeInteger ; owl:onClass :Fair ] .
        [] a owl:Axiom ; owl:annotatedSource :FunFair ; owl:annotatedProperty rdfs:subClassOf ;
            owl:annotatedTarget :Fair ; rdfs:comment "agreed" .
        :spring a :FunFair . :autumn :follows :spring .
    """)
    assert vise_kg.diff(same, OWL_FILES / "edited.owx").empty


def test_an_import_is_reported_and_not_followed(cli):
    other = turtle(":Imported a owl:Class .", "other.ttl").resolve().as_uri()
    turtle(f"<http://example.org/mine> a owl:Ontology ; owl:imports <{other}> . :Fair a owl:Class .")
    assert "which is not read" in cli("build-ontology", "--source", "owl", "--from", "mine.ttl").err
    assert vise_kg.nodes().node.tolist() == ["fair"]
    assert "imports" not in vise_kg.export("mine", "again.owl").read_text("utf-8")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (":a :b :c .", "no OWL classes or SKOS concepts"),
        (':A vk:id "a" , "b" .', "one vk:id"),
        (':A vk:id "two words" .', "without spaces"),
        (":A a owl:Class ; :says <<( :a :b :c )>> .", "triples inside triples"),
    ],
)
def test_a_file_that_is_no_ontology_is_refused(body, message):
    with pytest.raises(vise_kg.ViseError, match=f"mine.ttl.*{message}"):
        read_owl(turtle(body))


@pytest.mark.parametrize("axiom", ["<DLSafeRule/>", "<SubClassOf><Class/></SubClassOf>", "<ClassAssertion/>"])
def test_owl_xml_that_cannot_be_kept_is_refused(axiom):
    Path("odd.owx").write_text(f'<Ontology xmlns="http://www.w3.org/2002/07/owl#">{axiom}</Ontology>')
    with pytest.raises(vise_kg.ViseError, match="Save the ontology as RDF/XML"):
        read_owl("odd.owx")


@pytest.mark.parametrize(
    "document",
    ['<urn:a> <urn:note> "TEXT" .', '{"@id": "urn:a", "urn:note": "TEXT"}'],
    ids=["Turtle", "JSON-LD"],
)
def test_a_text_past_the_limit_is_not_taken_for_a_lack_of_memory(document):
    Path("long.owl").write_text(document.replace("TEXT", "a" * (17 << 20)))
    with pytest.raises(vise_kg.ViseError, match="limit of 16 MB"):
        read_owl("long.owl")
