"""The figures for training sets and archives that are not timings: python benchmarks/quality.py [CHECK…]"""

import argparse
import io
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import loopback
import numpy as np
from bench import Bench
from harness import measure
from inputs import DATA, model, photos_in

import vise_kg
from tests.dataset.files import contents
from vise_kg.images.duplicates import group_hashes, hash_photos, perceptual_hash
from vise_kg.images.labelled import read_photos
from vise_kg.images.loader import load_image
from vise_kg.ontology.borrowing import match_names

TEST_PHOTOS = DATA / "events/test"
FAILURES = ("404", "429", "429-once", "html", "endless", "drop", "drop-once", "cut-once")
MIXED = [FAILURES[n // 25 % len(FAILURES)] if n % 25 == n // 25 % loopback.HOSTS else "photo" for n in range(1000)]


def download(folder):
    with loopback.photo_hosts(folder / "list.jsonl", MIXED) as (hosts, call):
        compare_with_unbroken(call, folder, hosts, kill_after=[(hosts[0], 40)] * 3)


def gather(folder):
    with loopback.wikimedia([kind.replace("photo", "ok") for kind in MIXED], unreliable=True) as (hosts, call):
        api, upload = hosts
        compare_with_unbroken(call, folder, hosts, kill_after=[(api, 20), (upload, 300), (upload, 300)])


def compare_with_unbroken(call, folder, hosts, kill_after):
    resumed, unbroken = ([*map(str, call.as_command()), "--out", folder / name] for name in ("resumed", "unbroken"))
    for host, requests in kill_after:
        limit = len(host.requests) + requests
        with subprocess.Popen(resumed) as process:
            while len(host.requests) < limit and process.poll() is None:
                time.sleep(0.01)
            process.kill()
        print("killed at", len(list((folder / "resumed").rglob("[!.]*.jpg"))), "photos")
    measure(resumed)
    for host in hosts:
        host.requests.clear()
    measure(unbroken)
    same = contents(folder / "resumed") == contents(folder / "unbroken")
    print(len(photos_in(folder / "resumed")), "photos; the same bytes as an unbroken run:", same)


def planted(_):
    for count in (50_000, 500_000):
        hashes = np.random.default_rng(0).integers(0, 2**63, (count, 5), np.uint64)
        hashes[: count // 100] = hashes[-(count // 100) :] ^ np.uint64(0b10101)
        start = time.perf_counter()
        groups = group_hashes(hashes)
        print(f"{count} hashes: {len(groups)} of {count // 100} planted pairs in {time.perf_counter() - start:.1f} s")


def copies(_):
    paths = photos_in(TEST_PHOTOS)
    hashes, _ = hash_photos(paths)
    print(len(group_hashes(hashes)), "groups among the photos themselves")
    changes = {"half size": (0.5, 0, 60), "quality 30": (1, 0, 30), "1% crop": (1, 0.01, 85), "5% crop": (1, 0.05, 85)}
    for name, change in changes.items():
        changed = np.frombuffer(b"".join(perceptual_hash(altered(path, *change)) for path in paths), np.uint64)
        groups = group_hashes(np.concatenate([hashes, changed.reshape(hashes.shape)]))
        print(f"{name}: {sum(row + len(paths) in group for group in groups for row in group)} of {len(paths)} found")


def altered(path, scale, margin, quality):
    picture = load_image(path)
    width, height = picture.size
    picture = picture.crop((width * margin, height * margin, width * (1 - margin), height * (1 - margin)))
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
    picture.save(stream := io.BytesIO(), "JPEG", quality=quality)
    return stream.getvalue()


def archive(folder):
    """Score `find` and `keywords` against the labels."""
    store, photos = folder / "store", read_photos(TEST_PHOTOS)
    vise_kg.index(TEST_PHOTOS, model=model(Bench("archive", folder)), store=store)
    hierarchy = vise_kg.load_hierarchy(store=store)
    ids = match_names((photo.labels[0] for photo in photos), hierarchy, TEST_PHOTOS)
    truth = {str(photo.path.resolve()): hierarchy.ancestors(ids[photo.labels[0]]) for photo in photos}

    true = {image for image, types in truth.items() if hierarchy.find("natural disaster") in types}
    found = set(vise_kg.find("natural disaster", store=store)["image"])
    f1 = 2 * len(true & found) / (len(true) + len(found))
    print(f"natural disaster: {len(true)} true, {len(found)} found, {len(true & found)} right, F1 {f1:.3f}")

    written = vise_kg.keywords(dry_run=True, store=store).query("action == 'created'")
    pairs = zip(written["image"], written["keywords"], strict=True)
    right = sum(keywords.rpartition("|")[2] in [node.label() for node in truth[image]] for image, keywords in pairs)
    print(f"keywords: for {len(written)} of {len(photos)} photos, {right} right")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (download, gather, planted, copies, archive)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", default=list(checks), help=", ".join(checks))
    for name in parser.parse_args().checks:
        with TemporaryDirectory() as scratch:
            checks[name](Path(scratch))
