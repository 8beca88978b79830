"""Training and prediction."""

import contextlib
import shutil
import time
from pathlib import Path

import alternatives
from bench import Bench
from harness import Call, apart
from inputs import (
    DATA,
    ONTOLOGIES,
    counted,
    events,
    few_photos,
    import_ontology,
    model,
    photos_in,
    reference,
    sample,
    training,
)

AUTHORS, TUNED, TRANSFORMERS = "The authors' settings", "Tuned PyTorch, in bf16", "A transformers loop"


def train(bench: Bench) -> None:
    bench.run(import_ontology())
    size = f"{len(photos_in(events(bench) / 'train') + photos_in(events(bench) / 'val')):,} photos"
    bench.time(training(bench, "model"), f"{size}, empty cache", cold=True, long=True)
    # The other groups use this model and its features.
    shutil.rmtree(bench.kept / "model", ignore_errors=True)
    for made in ("model", "cache"):
        shutil.copytree(bench.work / made, bench.kept / made, dirs_exist_ok=True)
    bench.time(training(bench, "again"), f"{size}, cached features")


def predict(bench: Bench) -> None:
    trained, few, everything = model(bench), few_photos(bench), events(bench)
    large = sample(bench, "large", photos_in(DATA / "large-photos"), bench.size(200, 2))
    one = Call("predict", photos_in(few)[0], model=trained)
    bench.run(one)
    bench.time(one, "1 photo", runs=3)
    bench.time(Call("predict", few, model=trained), counted(few), against={TUNED: reference("tuned", few)})
    for folder, kind in ((large, "photos of 5 to 17 megapixels"), (everything, "photos")):
        baseline = {AUTHORS: reference("authors", folder)}
        bench.time(Call("predict", folder, model=trained), counted(folder, kind), against=baseline, long=True)


def many_photos(bench: Bench) -> None:
    trained, everything = model(bench), events(bench)
    baseline = {TUNED: reference("tuned", everything)}
    bench.time(Call("predict", everything, model=trained), counted(everything), against=baseline, long=True)
    tenfold = sample(bench, "tenfold-all", photos_in(everything), bench.size(40_800, 30))
    bench.time(Call("predict", tenfold, model=trained), counted(tenfold), long=True)


def zero_shot(bench: Bench) -> None:
    test = few_photos(bench) if bench.smoke else events(bench) / "test"
    one = Call("predict", photos_in(test)[0], ontology="events")
    bench.time(one, "1 photo, zero-shot, empty cache", cold=True, long=True)
    shutil.copytree(bench.work / "cache", bench.kept / "cache", dirs_exist_ok=True)
    bench.time(one, "1 photo, zero-shot", runs=3)
    baseline = {TRANSFORMERS: reference("zero-shot", test)}
    bench.time(Call("predict", test, ontology="events"), f"{counted(test)}, zero-shot", against=baseline, long=True)


def finetune(bench: Bench) -> None:
    batch, steps = bench.size(32, 2), bench.size(3, 1)
    (ours,) = bench.probe(apart(finetune_step, events(bench), batch, steps)) or [None]
    (plain,) = bench.probe(apart(alternatives.training_step, batch, steps)) or [None]
    row = bench.row("A step of `train --recipe finetune`", f"{batch} photos", ours)
    bench.add(row.against("A plain fp32 step", ours, plain))


def models(bench: Bench) -> None:
    trained, few, data = model(bench), few_photos(bench), events(bench)
    bench.time(Call("recipes"), "The bundled ones")
    bench.time(Call("evaluate", data=few, model=trained), f"{counted(few)}, empty cache", cold=True)
    bench.time(Call("evaluate", data=data, model=trained, split="val"), f"{counted(data / 'val')}, cached features")
    for name, size in list(ONTOLOGIES.items())[: bench.size(2, 1)]:
        bench.run(import_ontology(name))
        bench.run(apart(write_authors_model, name))
        bench.time(Call("import-model", f"{name}.yml", out=name), f"ResNet-50 for {size}", long=name != "vise-o")
    bench.time(Call("export-model", trained, "model.onnx"), "ResNet-50 for 409 types")
    same_features = {"data": data, "ontology": "vise-o", "split": "val", "frozen": True}
    same_features["settings"] = {"backbone.precision": "int8"}
    bench.time(Call("compare", recipes=["vise-c"], seeds=1, **same_features), "1 head, cached features")
    recipes = ["vise-c", "vise-co-cos"]
    bench.time(Call("compare", recipes=recipes, **same_features), "2 heads, 3 seeds, cached features", long=True)


def finetune_step(data: str, batch: int, steps: int) -> None:
    """Print the time between two calls of the loss, which takes in decoding, both passes and the optimiser."""
    import vise_kg
    from vise_kg.models.losses import OntologyLoss

    times = []

    def timed_loss(logits, targets):
        times.append(time.perf_counter())
        if len(times) > steps + 1:
            raise TimeoutError
        return OntologyLoss()(logits, targets)

    settings = {"frozen.steps": 0, "frozen.epochs": 0, "finetune.batch_size": batch}
    with contextlib.suppress(TimeoutError):
        vise_kg.train(data, "model", ontology="events", recipe="finetune", settings=settings, loss=timed_loss)
    print((times[-1] - times[1]) / steps)


def write_authors_model(ontology: str) -> None:
    """Random weights in the layout of the VisE authors' released models."""
    import torch
    from torchvision.models import resnet50

    import vise_kg

    vise_kg.export(ontology, f"{ontology}.graphml")
    network = resnet50(num_classes=len(vise_kg.load_hierarchy(ontology).nodes))
    parts = torch.nn.ModuleDict({"_features": torch.nn.Sequential(*list(network.children())[:-1]), "_fc": network.fc})
    torch.save({"model": parts.state_dict()}, f"{ontology}.pth")
    config = f"graph: {ontology}.graphml\nmodel_checkpoint: {ontology}.pth\nmodel_type: ontology\n"
    Path(f"{ontology}.yml").write_text(config)
