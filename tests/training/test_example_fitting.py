import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import SMALL_ONTOLOGY, ontology_data
from vise_kg.ontology.nodes import hierarchy_of
from vise_kg.scoring.example_head import likeness
from vise_kg.scoring.outputs import unit_length
from vise_kg.scoring.text_head import Prompts, TextHead
from vise_kg.training.example_fitting import fit_example_head

SMALL = hierarchy_of(ontology_data(SMALL_ONTOLOGY))
LEAVES = [leaf.id for leaf in SMALL.leaves]
TENNIS, BADMINTON, FLOOD, RACKET_SPORT = "Q847", "Q7291", "Q8068", "Q2426135"
AXES = np.eye(32, dtype=np.float32)
# As in SigLIP, a text and a photo of the same thing have a cosine of only about 0.15.
TEXTS = TextHead(
    Prompts.of([unit_length(0.2 * AXES[[leaf]] + AXES[10]) for leaf in range(5)], 32),
    Prompts.of([AXES[[11]]], 32),
    Prompts.of([], 32),
    np.zeros((5, 32), np.float32),
    np.zeros(5, np.float32),
)


def photos_of(leaves, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.04, (len(leaves), 32)).astype(np.float32)
    noise[:, 10] = 0
    return AXES[[LEAVES.index(leaf) for leaf in leaves]] + AXES[12] + noise


def fitted(labels, shown=None, **options):
    return fit_example_head(TEXTS, SMALL, [(label,) for label in labels], photos_of(shown or labels), **options)


def named(head, leaves):
    return [LEAVES[best] for best in head.leaf_logits(photos_of(leaves, seed=1)).argmax(1)]


@given(st.lists(st.sampled_from(LEAVES), min_size=1, max_size=30))
def test_every_leaf_is_named_whichever_have_photos(labels):
    assert named(fitted(labels), LEAVES) == LEAVES


def test_photos_overrule_a_text_that_misleads():
    head = fitted([TENNIS] * 3, shown=[BADMINTON] * 3)
    assert named(head, [BADMINTON, FLOOD]) == [TENNIS, FLOOD]


def test_the_bonus_goes_to_the_leaves_without_photos():
    plain, favoured = (fitted([TENNIS], bonus=bonus).leaf_logits(photos_of([FLOOD]))[0] for bonus in (0, 2))
    assert favoured - plain == pytest.approx([0 if leaf == TENNIS else 2 for leaf in LEAVES], abs=1e-4)


def test_a_branch_label_takes_no_leaf_below_it_away():
    head = fitted([TENNIS] * 3 + [RACKET_SPORT] * 9, shown=[TENNIS] * 3 + [BADMINTON] * 9)
    assert named(head, [TENNIS, BADMINTON]) == [TENNIS, BADMINTON]
    assert named(fitted([RACKET_SPORT], shown=[TENNIS]), LEAVES) == LEAVES


def test_the_votes_are_those_of_kernel_ridge_regression():
    labels = [TENNIS, FLOOD] * 10
    head, train, new = fitted(labels), unit_length(photos_of(labels)), unit_length(photos_of(LEAVES, seed=1))
    targets = np.array(labels)[:, None] == np.array(LEAVES)[head.trained]
    expected = likeness(new, train) @ np.linalg.solve(likeness(train, train) + 0.2 * np.eye(20), targets)
    assert likeness(new, head.examples) @ head.votes == pytest.approx(expected, abs=0.01)


def test_a_large_set_keeps_few_examples_and_some_of_each_label(monkeypatch):
    monkeypatch.setattr("vise_kg.training.example_fitting.MAX_EXAMPLES", 6)
    monkeypatch.setattr("vise_kg.training.example_fitting._PART", 16)
    head = fitted([TENNIS] * 100 + [FLOOD] * 2, shown=[BADMINTON] * 100 + [TENNIS] * 2)
    assert len(head.examples) == 6
    assert named(head, [BADMINTON, TENNIS]) == [TENNIS, FLOOD]


def test_copies_of_a_photo_are_no_obstacle():
    head = fit_example_head(TEXTS, SMALL, [(TENNIS,)] * 200, photos_of([TENNIS]).repeat(200, 0))
    assert named(head, LEAVES) == LEAVES
