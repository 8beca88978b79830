"""Downloading, gathering and preparing labelled photos."""

import alternatives
from bench import Bench
from harness import Call, apart
from inputs import counted, events, few_photos, photos_in, sample


def datasets(bench: Bench) -> None:
    import loopback  # It loads NumPy and Pillow, whose memory would count for every later job.

    for count in [10] if bench.smoke else [100, 1000]:
        bench.clear()
        is_large, manifest = count > 100, bench.work / "list.jsonl"
        with loopback.photo_hosts(manifest, ["photo"] * count, out="downloaded") as (_, download):
            baseline = {"httpx, one by one": apart(alternatives.download_one_by_one, manifest)}
            # The baseline waits 100 s for a thousand photos.
            against = baseline if bench.full or not is_large else None
            bench.time(download, f"{count:,} photos", against=against, long=is_large)
        with loopback.wikimedia(["ok"] * count, out="gathered") as (_, gather):
            bench.time(gather, f"{count:,} photos", long=is_large)

    few = few_photos(bench)
    for data in (few, events(bench)):
        bench.time(Call("dataset stats", data), counted(data))
        bench.time(Call("dataset split", data, out="split", replace=True), counted(data), long=data != few)
    verified = sample(bench, "verified", photos_in(few), bench.size(32, 1))
    keeping = Call("dataset filter", few, verified=verified, out="kept.jsonl")
    bench.time(keeping, f"{counted(few)}, empty cache", cold=True)
