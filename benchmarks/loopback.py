"""Photo hosts and a stand-in for Wikimedia, on 127.0.0.x. They are the tests' own servers."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import HERE, Call

sys.path.append(str(HERE.parent))

from tests.dataset.files import write_rows
from tests.dataset.servers import Host, jpeg
from tests.dataset.wikimedia import Wikimedia

HOSTS, LATENCY, PICTURES = 5, 0.1, 50
NETWORK = ["127.0.0.0/24"]


@contextmanager
def photo_hosts(manifest: Path, kinds: Sequence[str], **options: object) -> Iterator[tuple[list[Host], Call]]:
    """Write a manifest with a photo of each kind, and yield its hosts and the call that downloads it."""
    with ExitStack() as running:
        hosts = [running.enter_context(Host(2 + number, latency=LATENCY)) for number in range(HOSTS)]
        urls = [f"{hosts[n % HOSTS].url}/{kind}/{n % PICTURES}?{n}" for n, kind in enumerate(kinds)]
        rows = [{"image_url": url, "image_path": f"{n}.jpg", "leaf_wd_id": "Q8068"} for n, url in enumerate(urls)]
        for number in range(PICTURES):
            jpeg(str(number), (500, 375))  # Drawn now, so that no request waits for it.
        yield hosts, Call("dataset download", write_rows(manifest, rows), allow_network=NETWORK, **options)


@contextmanager
def wikimedia(
    kinds: Sequence[str], *, unreliable: bool = False, **options: object
) -> Iterator[tuple[list[Host], Call]]:
    """Yield the API's host and the photos' host, and the call that gathers a photo of each kind for two leaves."""
    with Host(3, latency=0.01) as upload, Host(2, site := Wikimedia(upload.url)) as api:
        names, tenth = [f"{kind} {number}" for number, kind in enumerate(kinds)], len(kinds) // 10
        site.item_categories, site.files = {"Q8068": "Floods"}, {"Floods": names[: 3 * tenth]}
        site.results = {"flood": names[2 * tenth : 11 * tenth // 2], "earthquake": names[5 * tenth :]}
        site.unreliable = unreliable
        options |= {f"{service}_api": f"{api.url}/{service}" for service in ("commons", "wikidata", "pageviews")}
        options |= {"ontology": "events", "root": ["flood", "earthquake"], "requests_per_minute": 6000}
        yield [api, upload], Call("dataset gather", allow_network=NETWORK, **options)
