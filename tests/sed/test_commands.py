import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.linear_model import LogisticRegression

import vise_kg
from tests.sed.samples import SMALL, write_posts
from vise_kg import sed
from vise_kg.errors import ViseError
from vise_kg.files.recipes import recipe_names
from vise_kg.sed.recipes import recipes_folder
from vise_kg.sed.serialising import decode
from vise_kg.sed.sweeps import _row_recipe

TINY = SMALL | {"features": ["tfidf(50)", "topics(3)", "vlad(2)", "pca-gist(2)"]}
WORDS = ["--recipe", "paper-text", "--set", 'features=["tfidf(50)"]', "--set", "grid_folds=2"]


def test_every_packaged_recipe_and_sweep_builds():
    for name in recipe_names(recipes_folder()):
        recipe = sed.read_recipe(name)
        assert recipe.estimator().get_params()
        assert bool(recipe.published) == name.startswith("paper")
    sweeps = {file.stem: tomllib.loads(file.read_text("utf-8"))["rows"] for file in recipes_folder().glob("sweeps/*")}
    built = {name: len([_row_recipe(row, {}).estimator() for row in rows]) for name, rows in sweeps.items()}
    assert built == {"table3": 18, "table4": 32, "table5": 29, "table6": 9, "fusion": 28}
    assert sed.read_recipe("paper-text", {"seed": 1}).published is None


@pytest.mark.parametrize(
    ("classifier", "fusion"), [("linear", "hierarchical"), ("rbf", "early"), ("rusboost", "additive")]
)
def test_a_saved_model_holds_no_pickle_or_path_and_answers_alike(posts, labels, classifier, fusion):
    recipe = sed.read_recipe("paper-text", TINY | {"classifier": classifier, "fusion": fusion})
    fitted = recipe.estimator().fit(posts[:36], labels[:36])
    sed.save_model(fitted, "model")
    assert sorted(file.name for file in Path("model").iterdir()) == [
        "arrays.safetensors",
        "estimator.json",
        "model.json",
    ]
    assert ".png" not in Path("model/estimator.json").read_text(encoding="utf-8")
    loaded = sed.load_model("model").estimator
    assert np.allclose(loaded.predict_proba(posts[36:]), fitted.predict_proba(posts[36:]), atol=1e-5)
    assert loaded.score(posts[36:], labels[36:]) > 0.9


def test_only_this_packages_estimators_are_saved_or_loaded(tmp_path):
    with pytest.raises(ViseError, match="LogisticRegression cannot be saved"):
        sed.save_model(sed.TwoStages(LogisticRegression()), "model")
    assert not Path("model").exists()
    with pytest.raises(KeyError):
        decode({"estimator": "LogisticRegression", "state": {}}, {}, tmp_path)


def test_train_evaluate_and_predict(posts_store, cli):
    assert cli("sed", "train", "dev", "--out", "model", *WORDS, "--format", "json").json["posts"] == 36
    scores = cli("sed", "evaluate", "test", "--model", "model", "--plot", "plot.png", "--format", "json").json
    assert (scores["relevance_f1"], scores["type_f1"], scores["posts"]) == (1, 1, 12)
    assert scores["confusion"] == [[3, 0, 0], [0, 6, 0], [0, 0, 3]]
    assert Image.open("plot.png").width > 500
    rows = cli("sed", "predict", "test", "--model", "model", "--submission", "run.txt", "--format", "json").json
    assert (
        rows[1].items()
        >= {"id": "p037", "class": "sports", "event_type": "http://www.wikidata.org/entity/Q349"}.items()
    )
    assert Path("run.txt").read_text().splitlines()[:3] == ["p036 concert", "p037 sports", "p038 no_event"]


def test_predictions_have_provenance_and_stay_apart_from_labels(posts_store):
    sed.train("dev", "model", recipe="light", settings=SMALL)
    labels = "SELECT * WHERE { ?label oa:hasTarget ?post ; oa:hasBody ?class } ORDER BY ?label"
    predicted = """SELECT ?recipe WHERE { ?post vk:postPrediction ?p .
        ?p vk:predictedClass wd:Q349 ; prov:wasGeneratedBy/prov:wasAssociatedWith/vk:postRecipe ?recipe }"""
    before = vise_kg.query(labels)
    sed.predict("test", "model", write=False)
    assert vise_kg.query(predicted).empty
    assert sed.predict("test", "model").equals(sed.predict("test", "model"))
    assert list(vise_kg.query(predicted)["recipe"]) == ["light"] * 3
    assert vise_kg.query(labels).equals(before)


def test_models_are_not_lost_and_damage_is_named(posts_store, cli):
    train = ["sed", "train", "dev", *WORDS, "--out"]
    assert cli(*train, "model").code == 0
    assert "Add --replace" in cli(*train, "model").err
    assert "not a model of posts" in cli(*train, posts_store, "--replace").err
    assert cli(*train, "model", "--replace").code == 0
    Path("model/arrays.safetensors").write_bytes(b"cut off")
    assert "is damaged" in cli("sed", "predict", "test", "--model", "model").err
    Path("model/model.json").write_text(json.dumps({"format": 99}))
    assert "Upgrade" in cli("sed", "predict", "test", "--model", "model").err


def test_own_classes_need_no_class_for_non_events(labelled_posts, tmp_path):
    renamed = labelled_posts.replace({"label": {"non_event": "$ everyday $"}}).drop(columns="photo")
    sed.import_posts(write_posts(renamed, tmp_path / "own.jsonl"), "own")
    scores = sed.evaluate("own", recipe="light", settings=SMALL, folds=2, plot="plot.svg")
    assert (scores["relevance_f1"], scores["type_f1"]) == (None, 1)
    assert scores["folds"] == {"type_f1": {"mean": 1, "deviation": 0, "each": [1, 1]}}


def test_an_unreadable_photo_is_named_and_counted(labelled_posts, tmp_path, cli):
    (tmp_path / "broken.jpg").write_text("<html>")
    damaged = labelled_posts.assign(photo=["broken.jpg", *labelled_posts["photo"][1:]])
    sed.import_posts(write_posts(damaged, tmp_path / "a.jsonl"), "a")
    outcome = cli("sed", "evaluate", "a", *WORDS, "--set", 'features=["gist(2)"]', "--folds", 2, "--format", "json")
    assert "broken.jpg: not a picture" in outcome.err
    assert (outcome.json["posts"], outcome.json["photos"]) == (48, 47)


def test_a_sweep_gives_what_single_evaluations_give(posts_store):
    Path("mine.toml").write_text("""rows = [
        { features = ["tfidf(3)"] },
        { features = ["tfidf(3)", "gist(2)"], published = { relevance_f1 = 0.9, type_f1 = 0.5 } },
    ]""")
    table = sed.sweep("all", "mine.toml", settings=SMALL, folds=2)
    single = sed.evaluate("all", recipe="paper-text", settings=SMALL | {"features": ["tfidf(3)"]}, folds=2)
    assert table["type_f1"][0] == single["type_f1"] < table["type_f1"][1]
    assert (list(table["photos"]), table["published_type_f1"][1]) == ([0, 48], 0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["al"], "Did you mean 'all'"),
        (["all", "--folds", 1], "--folds must be from 2 to 24"),
        (["all", "--folds", 20, "--group-by", "user"], "need as many users"),
        (["all", "--test", "test"], "12 posts, such as p036, are in both"),
        (["dev", "--test", "test", "--folds", 3], "takes the place of folds"),
        (["all", "--recipe", "paper-txt"], "Did you mean 'paper-text'"),
        (["all", "--set", "views.user=1"], "unknown field `user`"),
        (["all", "--recipe", "paper-text", "--set", 'features=["gist(3)"]'], "must be one of (1, 2, 4, 8, 16)"),
        (["all", "--plot", "plot.txt"], "Cannot draw"),
        (["all", "--model", "nowhere"], "not a model of posts"),
    ],
)
def test_mistakes_are_named(posts_store, cli, arguments, message):
    outcome = cli("sed", "evaluate", *arguments)
    assert outcome.code == 1
    assert message in outcome.err


def test_a_sweep_without_photos_names_the_table_that_needs_none(cli):
    Path("posts.csv").write_text("id,title,label\n1,Encore,concert\n")
    sed.import_posts("posts.csv", "plain")
    assert "sweep only table3" in cli("sed", "sweep", "plain").err


def test_without_a_command_they_are_listed(cli):
    outcome = cli("sed")
    assert outcome.code == 2 and "sweep" in outcome.err
