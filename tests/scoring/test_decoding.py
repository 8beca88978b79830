import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import SMALL_ONTOLOGY, ontology_data
from vise_kg.ontology.borrowing import meaningful_types
from vise_kg.ontology.nodes import hierarchy_of
from vise_kg.scoring.calibration import fit_temperature
from vise_kg.scoring.decoding import decode, softmax
from vise_kg.scoring.metrics import Truth, bootstrap_interval, calibration_error, photo_measures
from vise_kg.scoring.outputs import Outputs
from vise_kg.scoring.scorer import Scorer
from vise_kg.sources.data import EventType
from vise_kg.sources.published import read_published

SMALL = hierarchy_of(ontology_data(SMALL_ONTOLOGY))
# A diamond, a shallow leaf, a leaf above a leaf, a cycle, and abstractions such as Wikidata has.
TANGLED = hierarchy_of(
    ontology_data(
        [
            *SMALL_ONTOLOGY,
            EventType("Q193514", ["Q1190554"], labels={"en": "deformation"}),
            EventType("Q7944", ["Q193514", "Q8065"], True, {"en": "earthquake"}),
            EventType("Q200538", ["Q193514"], True, {"en": "party"}),
            EventType("Q1", ["Q1190554"], True),
            EventType("Q2", ["Q847"], True),
            EventType("Q6388", ["Q31920"], True),
            EventType("Q31920", ["Q6388", "Q349"]),
        ]
    )
)


class Identity:
    def leaf_logits(self, features):
        return features

    def event_scores(self, features):
        return np.ones(len(features))


def logits_for(hierarchy, **probabilities):
    given_ids = {hierarchy.find(name).id: probability for name, probability in probabilities.items()}
    return np.log([[given_ids.get(leaf.id, 1e-9) for leaf in hierarchy.leaves]], dtype=np.float32)


def test_decoding_and_similarity_equal_the_authors_code(shared):
    hierarchy = hierarchy_of(read_published(shared / "data/ontologies/vise-o.json"))
    for line in (shared / "expected/vise-o-decoding.jsonl").read_text().splitlines():
        case = json.loads(line)
        theirs = {} if case["weights"] == "distance" else {"weighting": "centrality", "leaf_weight": 6}
        outputs = Outputs.of(hierarchy, **theirs, redundancy_removal=len(case["probabilities"]) == 245)
        probabilities = np.array([[case["probabilities"][hierarchy.nodes[at].id] for at in outputs.positions]], "f")
        for theirs, ours in {"leafprob": "leaf", "cossim": "cosine", "leafprob*cossim": "product"}.items():
            scores = dict(
                zip((leaf.id for leaf in hierarchy.leaves), decode(probabilities, outputs, ours)[0], strict=True)
            )
            assert {leaf: scores[leaf] for leaf in case["top5"][theirs]} == pytest.approx(
                case["top5"][theirs], abs=1e-6
            )
            assert sorted(scores.values())[:-6:-1] == pytest.approx(list(case["top5"][theirs].values()), abs=1e-6)
        other = case["similarity_to"]
        measures = photo_measures(
            logits_for(hierarchy, **{other["leaf"]: 1}), Truth.of(hierarchy, [(case["truth"],)]), hierarchy
        )
        assert (measures["jsc"][0], measures["cs"][0]) == pytest.approx((other["jsc"], other["cs"]))


@pytest.mark.parametrize(
    ("label", "top1", "jsc", "precision"),
    [("Q847", 1, 1, 1), ("Q2736", 0, 2 / 5, 2 / 4), ("Q2426135", 1, 1, 1), ("Q8065", 0, 1 / 6, 1 / 4)],
)
def test_measures_when_tennis_is_predicted(label, top1, jsc, precision):
    measures = photo_measures(logits_for(SMALL, tennis=1), Truth.of(SMALL, [(label,)]), SMALL)
    assert [measures[name][0] for name in ("top1", "jsc", "hierarchical_precision")] == pytest.approx(
        [top1, jsc, precision]
    )


def test_decoding_by_hand():
    outputs = Outputs.of(SMALL, weighting="none")
    tennis = SMALL.leaves.index(SMALL.find("tennis"))
    scores = decode(outputs.subgraphs[[tennis]] * 0.5, outputs, "cosine")[0]
    assert sorted(scores) == pytest.approx([0.25, 0.25, 2 / 12**0.5, 0.75, 1])
    assert decode(outputs.subgraphs[[tennis]] * 0.5, outputs)[0] == pytest.approx(np.eye(5)[tennis] / 2)


@given(st.integers(0, 10_000), st.sampled_from([0.1, 3, 100]), st.floats(0, 1))
def test_no_child_outscores_a_parent_and_every_answer_reaches_the_confidence(seed, spread, confidence):
    scorer = Scorer(TANGLED, Identity(), frozenset(meaningful_types(TANGLED)))
    scores = scorer.score(np.random.default_rng(seed).normal(0, spread, (20, len(TANGLED.leaves))).astype(np.float32))
    for node in TANGLED:
        for parent in node.parents:
            assert (scores.nodes[:, TANGLED.index[node.id]] <= scores.nodes[:, TANGLED.index[parent]]).all()
    assert scores.nodes[:, TANGLED.index["Q1190554"]] == pytest.approx(1, abs=1e-4)
    for answer, nodes in zip(scorer.answers(scores, confidence), scores.nodes, strict=True):
        assert nodes[TANGLED.index[answer.id]] >= confidence - 1e-4


@pytest.mark.parametrize(
    ("probabilities", "answer"),
    [
        ({"badminton": 0.9, "tennis": 0.1}, "badminton"),
        ({"badminton": 0.5, "tennis": 0.5}, "racket sport"),
        ({"flood": 0.5, "cyclone": 0.5}, "natural disaster"),
        ({"earthquake": 0.5, "party": 0.5}, "occurrence"),
    ],
)
def test_an_answer_backs_off_to_a_type_that_means_something(probabilities, answer):
    scorer = Scorer(TANGLED, Identity(), frozenset(meaningful_types(TANGLED)))
    assert scorer.answers(scorer.score(logits_for(TANGLED, **probabilities)))[0].label() == answer


def test_a_path_leaves_a_cycle_for_the_root():
    assert [node.id for node in TANGLED.path("Q6388")] == ["Q1190554", "Q349", "Q31920", "Q6388"]


def test_calibration_recovers_a_known_temperature():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (4000, 5)).astype(np.float32)
    drawn = (logits + random.gumbel(size=logits.shape)).argmax(1)
    assert fit_temperature(logits * 3, Truth.of(SMALL, [(SMALL.leaves[at].id,) for at in drawn])) == pytest.approx(
        3, rel=0.1
    )
    right = (logits.argmax(1) == drawn).astype(np.float32)
    assert (
        calibration_error(softmax(logits).max(1), right) < 0.03 < calibration_error(softmax(logits * 3).max(1), right)
    )


def test_the_bootstrap_interval_of_a_share():
    assert bootstrap_interval(np.arange(400) % 2) == pytest.approx((0.451, 0.549), abs=0.01)


def test_a_path_goes_round_an_abstraction():
    path = TANGLED.path("Q7944", among=meaningful_types(TANGLED))
    assert [node.label() for node in path] == ["occurrence", "disaster", "natural disaster", "earthquake"]
