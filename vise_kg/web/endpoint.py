"""The read-only SPARQL 1.1 Protocol endpoint."""

import re
from urllib.parse import parse_qsl

import anyio
from fastapi import APIRouter, HTTPException, Request, Response
from starlette.datastructures import QueryParams

from vise_kg.files.locations import packaged
from vise_kg.kg.queries import query_text
from vise_kg.kg.terms import PREFIXES
from vise_kg.ontology.query_processes import QueryProcesses
from vise_kg.web.guard import read_body
from vise_kg.web.query_worker import Question, ask
from vise_kg.web.site import Site

MAX_QUERY_BYTES = 1 << 20
MAX_QUERIES_AT_ONCE = 4
_READ_ONLY = "This endpoint is read-only. Use `vise-kg load` to add RDF."


def endpoint_routes(site: Site, processes: QueryProcesses, seconds: float) -> APIRouter:
    router = APIRouter()
    at_once = anyio.CapacityLimiter(MAX_QUERIES_AT_ONCE)

    @router.get("/sparql", operation_id="sparql_get")
    @router.post("/sparql", operation_id="sparql_post")
    async def sparql(request: Request) -> Response:
        """Run a query, as the SPARQL 1.1 Protocol says. The parameter `ontology` chooses what it sees."""
        parameters = await _parameters(request)
        if "update" in parameters:
            raise HTTPException(403, _READ_ONLY)
        if len(parameters.getlist("query")) != 1:
            raise HTTPException(400, "Give exactly one query, in the parameter `query`.")
        question = Question(
            sparql=parameters["query"],
            store=site.store,
            ontology=await anyio.to_thread.run_sync(site.chosen, parameters.get("ontology")),
            accepted=_accepted(request.headers.get("accept") or "*/*"),
            default_graphs=parameters.getlist("default-graph-uri"),
            named_graphs=parameters.getlist("named-graph-uri"),
            seconds=seconds,
        )
        answer = await anyio.to_thread.run_sync(ask, processes, question, limiter=at_once, abandon_on_cancel=True)
        if answer.status != 200:
            raise HTTPException(answer.status, answer.body.decode())
        return Response(answer.body, media_type=answer.media_type, headers={"vary": "accept"})

    @router.get("/api/examples", include_in_schema=False)
    def examples() -> dict[str, object]:
        texts = [query_text(f"web/{file.name}") for file in sorted((packaged("sparql") / "web").glob("example-*.rq"))]
        titles = [text.partition("\n")[0].strip("# .") for text in texts]
        return {"prefixes": PREFIXES, "examples": dict(zip(titles, texts, strict=True))}

    return router


async def _parameters(request: Request) -> QueryParams:
    parameters = request.query_params.multi_items()
    if request.method != "POST":
        return QueryParams(parameters)
    body = await read_body(request, MAX_QUERY_BYTES)
    try:
        match request.headers.get("content-type", "").partition(";")[0].strip().lower():
            case "application/sparql-query":
                return QueryParams([*parameters, ("query", body.decode())])
            case "application/x-www-form-urlencoded":
                return QueryParams([*parameters, *parse_qsl(body.decode(), errors="strict")])
            case "application/sparql-update":
                raise HTTPException(403, _READ_ONLY)
    except UnicodeDecodeError as error:
        raise HTTPException(400, "The query is not UTF-8.") from error
    raise HTTPException(415, "Send application/sparql-query or application/x-www-form-urlencoded.")


def _accepted(header: str) -> list[str]:
    """The media types of an Accept header, best first."""
    wishes = [(part.partition(";")[0].strip().lower(), _quality(part)) for part in header.split(",")]
    return [wish for wish, quality in sorted(wishes, key=lambda pair: (-pair[1], pair[0].count("*"))) if quality > 0]


def _quality(wish: str) -> float:
    found = re.search(r";\s*q=(\d(\.\d*)?)", wish)
    return float(found[1]) if found else 1.0
