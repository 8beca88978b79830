"""The server's answers, and its page in a browser."""

import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bench import Bench
from harness import Call, JobError, Process, Timing, apart, finish, start
from inputs import DATA, ONTOLOGIES, few_photos, import_ontology, model, photos_in

TO_NEXT_FRAME = """async (n) => {
    const [search, tree, view] = ["search", "tree", "ontology-view"].map((id) => document.getElementById(id));
    const start = performance.now();
    STEP;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""
PAGE_STEPS = {
    # The last search is for "e", which leaves most types in the list.
    "Typing in the page's search box": """search.value = "election".slice(0, 8 - n % 8);
        search.dispatchEvent(new Event("input"))""",
    "Scrolling the page's list": "tree.scrollTop = n * 3000",
    "Opening a type on the page": """tree.querySelectorAll(".row")[n % 20].click();
        await new Promise((done) => new MutationObserver(done).observe(view, { childList: true }))""",
}


@dataclass
class Server:
    address: str
    startup: Timing


def serve(bench: Bench) -> None:
    bench.run(import_ontology())
    call = Call("serve", port=0, model=model(bench))
    small, large = photos_in(few_photos(bench)), photos_in(DATA / "large-photos")
    command, python = (_time_server(bench, process, small, large) for process in (call.as_command(), call.as_python()))
    jobs = [
        ("`serve`", "ResNet-50, until it listens"),
        ("`POST /api/predict`", f"The median of {len(small)} photos"),
        ("`POST /api/predict`", f"The median of {len(large)} photos of 5 to 17 megapixels"),
    ]
    for (job, on), *timings in zip(jobs, command, python, strict=True):
        bench.add(bench.row(job, on, *timings))

    ontology = list(ONTOLOGIES)[bench.size(1, 0)]
    bench.clear()
    bench.run(import_ontology(ontology))
    with _serving(bench, Call("serve", port=0).as_command()) as server:
        timings = bench.probe(apart(use_page, server.address)) or [None]
    for job, timing in zip(["Showing the page", *PAGE_STEPS], timings, strict=False):
        bench.add(bench.row(job, ONTOLOGIES[ontology], timing and Timing(timing.seconds)))


def _time_server(bench: Bench, process: Process, *batches: list[Path]) -> list[Timing | None]:
    with _serving(bench, process) as server:
        answers = [bench.probe(apart(post_photos, server.address, photos)) for photos in batches]
    return [server.startup, *(timings and Timing(timings[0].seconds) for timings in answers)]


@contextmanager
def _serving(bench: Bench, process: Process) -> Iterator[Server]:
    log, begun = bench.work / "server.log", time.perf_counter()
    with log.open("w") as errors:
        child = start(process, bench.work, bench.env, stdout=subprocess.PIPE, stderr=errors, text=True)
    with child.stdout:
        server = Server(child.stdout.readline().strip(), Timing(time.perf_counter() - begun))
        if not server.address:
            raise JobError(f"The server ended with the code {child.wait()}: {log.read_text()}")
        try:
            yield server
        finally:
            child.terminate()
            server.startup = replace(server.startup, peak_mb=finish(child))


def post_photos(address: str, photos: list[str]) -> None:
    """Print the median time for a prediction, one photo at a time over one connection."""
    import httpx

    url, _, token = address.partition("/?token=")
    times = []
    with httpx.Client(base_url=url, headers={"authorization": f"Bearer {token}"}, trust_env=False) as client:
        for photo in photos:
            content, begun = Path(photo).read_bytes(), time.perf_counter()
            client.post("/api/predict", content=content).raise_for_status()
            times.append(time.perf_counter() - begun)
    print(statistics.median(times))


def use_page(address: str) -> None:
    """Print the time until the page shows, and the median of 40 times for each step."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.goto(address)
        page.wait_for_selector(".graph")
        print(page.evaluate("performance.now()") / 1000)
        for step in PAGE_STEPS.values():
            print(statistics.median(page.evaluate(TO_NEXT_FRAME.replace("STEP", step), n) for n in range(40)) / 1000)
