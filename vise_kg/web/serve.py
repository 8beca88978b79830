"""Starting the server."""

import functools
import io
import logging
import os
import re
import secrets
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from vise_kg.errors import ViseError, require_extra
from vise_kg.files.locations import PathLike
from vise_kg.inference.classifier import Classifier, load_classifier
from vise_kg.inference.encoders import Precision
from vise_kg.ontology.query_processes import QueryProcesses, check_seconds
from vise_kg.web.site import Site

if TYPE_CHECKING:
    import uvicorn

log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    """A server whose port is open already. `server.run([listener])` answers until `server.should_exit` is set."""

    server: "uvicorn.Server"
    listener: socket.socket
    url: str
    token: str


def serve(
    *,
    port: int = 8765,
    model: PathLike | None = None,
    ontology: str | None = None,
    query_seconds: float = 30,
    backbone: str | None = None,
    precision: Precision = "auto",
    device: str = "auto",
    store: PathLike | None = None,
) -> None:
    """Serve the page, the SPARQL endpoint and the prediction API on loopback, until interrupted.

    It prints its address with a token, which is `VISE_KG_TOKEN` or else new each time.
    """
    load = functools.partial(load_classifier, backbone=backbone, precision=precision, device=device)
    site = Site(None if store is None else os.fspath(store), ontology, load_zero_shot=load)
    if model is not None:
        site.model = load(model)
        if ontology is None and site.model.hierarchy.name in site.ontologies():
            site.ontology = site.model.hierarchy.name
    with prepare(site, port=port, query_seconds=query_seconds) as prepared:
        if site.model:
            _warm_up(site.model)
        print(f"{prepared.url}/?token={prepared.token}", flush=True)
        log.info("Open that address in a browser. Ctrl-C stops the server.")
        with suppress(KeyboardInterrupt):
            prepared.server.run([prepared.listener])


@contextmanager
def prepare(site: Site, *, port: int, query_seconds: float) -> Iterator[Prepared]:
    require_extra("web", "fastapi", "uvicorn")
    import uvicorn

    from vise_kg.web.app import create_app

    check_seconds(query_seconds, "--query-seconds")
    token = os.environ.get("VISE_KG_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise ViseError("VISE_KG_TOKEN must be at least 16 letters, digits, '-', '_', '.' or '~'.")
    site.check()
    with _listen(port) as listener, closing(QueryProcesses()) as processes:
        app = create_app(site, processes, token=token, query_seconds=query_seconds)
        # An access log would hold tokens.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=2
        )
        yield Prepared(uvicorn.Server(config), listener, f"http://127.0.0.1:{listener.getsockname()[1]}", token)


def _listen(port: int) -> socket.socket:
    try:
        bound = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise ViseError(f"Cannot listen on port {port}: {error}. Choose another with --port.") from error
    # asyncio turns off Nagle's delay, of 40 ms a reply, only on sockets that name their protocol.
    return socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())


def _warm_up(model: Classifier) -> None:
    """Load the network now, so that the first client does not wait for it."""
    blank = io.BytesIO()
    Image.new("RGB", (256, 256)).save(blank, "JPEG")
    list(model.predict([blank.getvalue()]))
