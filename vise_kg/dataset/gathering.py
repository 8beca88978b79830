"""`dataset gather`: a training set for any ontology, by the paper's method, from Wikimedia Commons."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from vise_kg.dataset.arrivals import COUNTS, MISSING_REPORT, Arrivals, Wanted, urls_by_path
from vise_kg.dataset.fetching import PhotoFetcher
from vise_kg.dataset.journal import Journal, open_journal
from vise_kg.dataset.listing import SOURCES, list_photos
from vise_kg.dataset.network.client import Policy, open_client
from vise_kg.dataset.network.hosts import WIKIMEDIA_CONNECTIONS
from vise_kg.dataset.network.tasks import run_to_end
from vise_kg.dataset.planning import Query, Quotas, plan_queries
from vise_kg.dataset.splitting import assign_splits, split_files, write_splits
from vise_kg.dataset.subjects import Subjects, read_subjects
from vise_kg.dataset.wikimedia import api
from vise_kg.dataset.wikimedia.commons import Commons
from vise_kg.dataset.wikimedia.items import Items
from vise_kg.dataset.wikimedia.views import PageViews
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike
from vise_kg.files.results import save_table
from vise_kg.ontology.node import Node
from vise_kg.ontology.scope import open_ontology
from vise_kg.table import Table, as_dataframe

log = logging.getLogger(__name__)

QUERY_REPORT = "queries.csv"


def gather_table(
    out: PathLike,
    *,
    ontology: str | None = None,
    store: PathLike | None = None,
    root: Sequence[str] = (),
    per_leaf: int = 1000,
    per_event: int = 1000,
    min_views: float = 100,
    events_per_leaf: int | None = None,
    sources: Sequence[str] = SOURCES,
    depth: int = 2,
    plan_only: bool = False,
    seed: int = 0,
    commons_api: str = api.COMMONS_API,
    wikidata_api: str = api.WIKIDATA_API,
    pageviews_api: str = api.PAGEVIEWS_API,
    requests_per_minute: float = api.REQUESTS_PER_MINUTE,
    timeout: float = 60,
    allow_network: Sequence[str] = (),
    retry_gone: bool = False,
    replace: bool = False,
) -> Table:
    """Gather photos for the names of an ontology's leaves and popular events, and split them, ready for `train`.

    It counts each leaf's photos, or with `plan_only` lists the queries. A second call goes on where the first stopped.
    """
    folder, quotas = Path(out), Quotas(per_leaf, per_event, min_views)
    services = api.Services(commons_api, wikidata_api, pageviews_api)
    for_photos = Policy(per_host=WIKIMEDIA_CONNECTIONS, timeout=timeout, allow_network=allow_network)
    for_apis = dataclasses.replace(
        for_photos, attempts=api.ATTEMPTS, retry_oversized=True, requests_per_minute=requests_per_minute
    )
    services.check(for_apis)
    if not sources or set(sources) - set(SOURCES) or min(depth, events_per_leaf or 0) < 0:
        raise ViseError("--sources takes category, search or both. --depth and --events-per-leaf cannot be negative.")
    with open_ontology(ontology, store=store) as scope:
        subjects = read_subjects(scope, [root] if isinstance(root, str) else root, events_per_leaf if per_event else 0)
    with open_journal(folder) as journal:
        journal.claim([*split_files(folder).values(), folder / MISSING_REPORT, folder / QUERY_REPORT], replace=replace)
        queries = run_to_end(_plan(subjects, quotas, services, for_apis, journal))
        plan = Table(Query._fields, [(*query[:4], ";".join(query.leaves), query.quota) for query in queries])
        save_table(plan, folder / QUERY_REPORT)
        if plan_only:
            return plan
        wanted = run_to_end(_list(queries, sources, depth, services, for_apis, journal))
        fetcher = PhotoFetcher(folder, journal, for_photos, max_side=0, retry_gone=retry_gone)
        arrivals = Arrivals(folder, run_to_end(fetcher.fetch(urls_by_path(wanted))))
        arrivals.report(wanted)
        write_splits(assign_splits(arrivals.records(wanted), seed=seed), folder)
    return _summary(subjects.leaves, queries, arrivals.counts(wanted))


gather = as_dataframe(gather_table)


async def _plan(
    subjects: Subjects, quotas: Quotas, services: api.Services, policy: Policy, journal: Journal
) -> list[Query]:
    # A resumed run keeps the first run's date, and so its page views, ages and quotas.
    started = journal.get("started", date) or date.today()
    journal.put("started", started)
    async with open_client(policy) as client:
        items = Items(client, journal, services.wikidata)
        return await plan_queries(subjects, quotas, items, PageViews(client, journal, services.pageviews, started))


async def _list(
    queries: Sequence[Query],
    sources: Sequence[str],
    depth: int,
    services: api.Services,
    policy: Policy,
    journal: Journal,
) -> list[Wanted]:
    async with open_client(policy) as client:
        wanted = await list_photos(queries, sources, Commons(client, services.commons, depth), journal)
    if not wanted:
        raise ViseError(
            f"Commons has no photo for the {len(queries)} queries. See {QUERY_REPORT}, in the --out folder."
        )
    return wanted


def _summary(leaves: Sequence[Node], queries: Sequence[Query], counts: dict[str, list[int]]) -> Table:
    asked = Counter(leaf for query in queries for leaf in query.leaves)
    rows = [(leaf.id, leaf.label(), asked[leaf.id], *counts.get(leaf.id, [0] * len(COUNTS))) for leaf in leaves]
    table = Table(("node", "label", "queries", *COUNTS), rows)
    if empty := [row["label"] for row in table.records() if not row["saved"]]:
        log.warning("%d leaves have no photo, so a model could not name them: %s.", len(empty), ", ".join(empty[:20]))
    return table
