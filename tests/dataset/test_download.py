import asyncio
import sys
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import vise_kg
from tests.dataset.files import contents, read_rows, write_rows
from tests.dataset.servers import jpeg
from tests.faults import Fault, run
from vise_kg.dataset.journal import open_journal
from vise_kg.dataset.network import hosts
from vise_kg.dataset.targets import Targets
from vise_kg.images.labelled import read_splits

LOOPBACK = ["127.0.0.0/24"]
DOWNLOAD = ["dataset", "download", "list.jsonl", "--allow-network", *LOOPBACK, "--format", "json"]
REASONS = {
    "404": ("gone", "HTTP 404"),
    "html": ("gone", "not a picture"),
    "endless": ("gone", "over the limit of 32 MiB"),
    "redirect": ("gone", "too many redirects"),
    "429": ("failed", "HTTP 429"),
    "503": ("failed", "HTTP 503"),
    "drop": ("failed", "the connection broke"),
    "cut": ("failed", "image file is truncated"),
}
RECOVERING = ["ok", "429-once", "503-once", "drop-once", "cut-once"]


def row(server, kind, name, leaf="Q8068"):
    return {"image_url": f"{server.url}/{kind}/{name}", "image_path": f"images/{kind}-{name}.jpg", "leaf_wd_id": leaf}


def test_each_failure_is_named_and_counted_for_its_leaf(cli, host):
    server = host(2)
    good = [row(server, kind, "a", "Q847") for kind in RECOVERING]
    write_rows("list.jsonl", good + [row(server, kind, "b", ["Q8068", "Q847"]) for kind in REASONS])
    assert cli(*DOWNLOAD, "--out", "out").json == [
        {"node": "Q8068", "listed": 8, "saved": 0, "gone": 4, "failed": 4},
        {"node": "Q847", "listed": 13, "saved": 5, "gone": 4, "failed": 4},
    ]
    assert [(row["state"], row["reason"]) for row in read_rows("out/missing.csv")] == list(REASONS.values())
    assert read_rows("out/list.jsonl") == good
    assert contents("out/images") == {f"{kind}-a.jpg": jpeg("a") for kind in RECOVERING}

    server.requests.clear()
    cli(*DOWNLOAD, "--out", "out")
    assert {path.split("/")[1] for path in server.requests} == {"429", "503", "drop", "cut"}
    cli(*DOWNLOAD, "--out", "out", "--retry-gone")
    assert {path.split("/")[1] for path in server.requests} == set(REASONS)


def test_a_body_that_trickles_for_ever_times_out(cli, host):
    write_rows("list.jsonl", [row(host(2), "trickle", "a")])
    assert "timed out (1)" in cli(*DOWNLOAD, "--out", "out", "--timeout", 0.15).err


def test_killed_and_resumed_it_ends_with_the_same_set(cli, host, run_until_killed):
    servers = [host(number, latency=0.005) for number in (2, 3, 4)]
    kinds = ["ok"] * 40 + RECOVERING + list(REASONS)
    write_rows("list.jsonl", [row(s, kind, f"{i}-{j}") for i, s in enumerate(servers) for j, kind in enumerate(kinds)])
    for requests in (15, 20):
        run_until_killed([*DOWNLOAD, "--out", "resumed"], servers[0], requests)
    Path("resumed/images").mkdir(exist_ok=True)
    Path("resumed/images/.draft-0123.jpg").write_bytes(b"half a photo")
    done = len(list(Path("resumed/images").glob("ok-0-*")))
    servers[0].requests.clear()
    resumed = cli(*DOWNLOAD, "--out", "resumed").json
    assert done and sum(path.startswith("/ok/") for path in servers[0].requests) == 41 - done
    for server in servers:
        server.requests.clear()
    assert cli(*DOWNLOAD, "--out", "unbroken").json == resumed
    assert contents("resumed") == contents("unbroken") and resumed[0]["saved"] == 135


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
@pytest.mark.parametrize("room", [100, 45_000], ids=["for no journal", "for small photos"])
def test_after_a_full_disk_the_next_run_finishes(cli, host, room):
    server = host(2)
    write_rows("list.jsonl", [row(server, kind, f"{i}") for i, kind in enumerate(["ok", "large", "ok"])])
    arguments = [*DOWNLOAD, "--max-side", "0", "--out"]
    full = run([*arguments, "resumed"], Fault(file_bytes=room))
    assert (full.code, "Cannot write" in full.err) == (1, True), full.err
    assert cli(*arguments, "resumed").json == cli(*arguments, "unbroken").json
    assert contents("resumed") == contents("unbroken")


def test_a_host_gets_few_connections_even_through_redirects(cli, host):
    target, others = host(2, latency=0.02), [host(3), host(4)]
    urls = [f"{other.url}/redirect/a?to={target.url}/ok/{i}" for other in others for i in range(8)]
    write_rows("list.jsonl", [{"url": url} for url in urls])
    assert cli(*DOWNLOAD, "--out", "out", "--per-host", 2).json[0]["saved"] == 16
    assert target.most_at_once <= 2 and all(agent.startswith("vise-kg/") for agent in target.agents)


def test_a_pause_that_is_asked_for_holds_for_the_whole_host():
    async def asks_meanwhile():
        host = hosts.Host("photos.example", 4)
        host.refused(hosts.seconds_asked(formatdate(time.time() + 100, usegmt=True)))
        async with asyncio.timeout(0.05), host.turn():
            pass

    with pytest.raises(TimeoutError):
        asyncio.run(asks_meanwhile())
    assert [hosts.seconds_asked(text) for text in ("7", "soon", "", "-1")] == [7, None, None, None]


def test_a_host_that_asks_for_a_day_or_keeps_refusing_is_left_alone(cli, host):
    patient, refusing, fine = host(2), host(3), host(4)
    urls = [f"{patient.url}/429/{i}?wait=86400" for i in range(20)] + [f"{refusing.url}/429/{i}" for i in range(100)]
    write_rows("list.jsonl", [{"url": url} for url in [*urls, f"{fine.url}/ok/a"]])
    assert cli(*DOWNLOAD, "--out", "out", "--per-host", 1).json[0]["failed"] == 120
    assert (len(patient.requests), len(refusing.requests)) == (1, hosts.MAX_REFUSALS_IN_A_ROW)


def test_a_stretch_of_broken_urls_does_not_block_a_host_for_good(cli, host):
    server = host(2)
    write_rows("list.jsonl", [row(server, "500", number) for number in range(12)] + [row(server, "ok", "a")])
    assert "keeps refusing" in cli(*DOWNLOAD, "--out", "out", "--per-host", 1).err
    assert cli(*DOWNLOAD, "--out", "out", "--per-host", 1).json[0]["saved"] == 1


def test_paths_cannot_leave_the_folder_or_name_anything_but_a_picture(cli, host, tmp_path):
    server = host(2)
    Path("out").mkdir()
    Path("elsewhere").mkdir()
    Path("out/link").symlink_to(tmp_path / "elsewhere")
    Path("out/dangling.jpg").symlink_to(tmp_path / "elsewhere/a.jpg")
    unsafe = [
        "../a.jpg",
        "x/../../a.jpg",
        "..\\a.jpg",
        str(tmp_path / "a.jpg"),
        "C:a.jpg",
        "link/a.jpg",
        "dangling.jpg",
    ]
    unsafe += [".git/config", "nul.jpg", "a\0.jpg", "a" * 300, "list.jsonl/a.jpg"]
    paths = [*unsafe, "conftest.py", ".\\x\\a.jpg", "X/A.jpg"]
    write_rows("list.jsonl", [{"url": f"{server.url}/ok/{i}", "path": path} for i, path in enumerate(paths)])
    assert cli(*DOWNLOAD, "--out", "out").code == 0
    reasons = [row["reason"] for row in read_rows("out/missing.csv")]
    assert reasons == ["unsafe path"] * len(unsafe) + ["the path belongs to another URL"]
    assert set(contents(".")) == {
        "list.jsonl",
        "out/list.jsonl",
        "out/missing.csv",
        "out/conftest.py.jpg",
        "out/x/a.jpg",
    }
    assert len(server.requests) == 2


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", ".jpg", " ", ":", "é"]), max_size=8).map("".join))
def test_any_path_that_is_accepted_lies_in_the_folder(written):
    folder = Path("out").resolve()
    path = Targets(folder).relative_path(written)
    assert path is None or (folder in (folder / path).resolve().parents and path.endswith(".jpg"))


def test_vise_style_manifests_become_a_folder_that_training_reads(host):
    server = host(2)
    mirrored = row(server, "large", "a") | {"image_hash": "f00", "leaf_class_idx": 3}
    write_rows("train.jsonl", [mirrored, mirrored | {"image_url": f"{server.url}/ok/mirror"}, row(server, "404", "b")])
    Path("val.csv").write_text(f"URL;Label;Licence\n{server.url}/ok/c;tennis;CC0\n")

    async def in_a_notebook():
        return vise_kg.dataset.download(["train.jsonl", "val.csv"], "out", allow_network=LOOPBACK)

    assert asyncio.run(in_a_notebook()).saved.tolist() == [2, 1]
    splits = read_splits("out")
    assert [Image.open(splits[name][0].path).size for name in ("train", "val")] == [(512, 256), (96, 72)]
    assert read_rows("out/train.jsonl")[0] == mirrored and read_rows("out/val.jsonl")[0]["Licence"] == "CC0"


def test_no_file_of_the_user_is_overwritten(cli, host):
    write_rows("list.jsonl", [row(host(2), "ok", "a")])
    write_rows("out/list.jsonl", [{"mine": 1}])
    assert "would overwrite list.jsonl" in cli(*DOWNLOAD, "--out", ".", "--replace").err
    assert "Add --replace" in cli(*DOWNLOAD, "--out", "out").err and read_rows("out/list.jsonl") == [{"mine": 1}]
    with open_journal(Path("out")):
        assert "Another run is writing" in cli(*DOWNLOAD, "--out", "out", "--replace").err
    assert cli(*DOWNLOAD, "--out", "out", "--replace").code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--per-host", 0], "above 0"), (["--connections", 9999], "limited"), (["--allow-network", "x"], "10.1.0.0/16")],
)
def test_bad_options_are_refused(cli, options, message):
    outcome = cli(*DOWNLOAD, "--out", "out", *options)
    assert outcome.code == 1 and message in outcome.err and not Path("out").exists()
