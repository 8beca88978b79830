"""The application: its routes behind the guard."""

import mimetypes
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from vise_kg.archive.records import storable
from vise_kg.errors import ViseError
from vise_kg.ontology.query_processes import QueryProcesses
from vise_kg.web.endpoint import endpoint_routes
from vise_kg.web.guard import Guard
from vise_kg.web.photos import correction_routes, photo_routes
from vise_kg.web.prediction import prediction_routes
from vise_kg.web.site import Site
from vise_kg.web.types import type_routes

# Newer versions of FastAPI would report to any OpenTelemetry collector that the environment names.
_NO_TELEMETRY: Any = {"auto_configure": False, "tracing": False, "metrics": False, "logs": False}


def create_app(site: Site, processes: QueryProcesses, *, token: str, query_seconds: float) -> ASGIApp:
    # FastAPI's pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="vise-kg", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None, telemetry=_NO_TELEMETRY
    )
    app.add_exception_handler(ViseError, _explain)
    app.include_router(endpoint_routes(site, processes, query_seconds))
    for routes in (prediction_routes, type_routes, photo_routes, correction_routes):
        app.include_router(routes(site))
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules would not load.
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return Guard(app, token)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": storable(str(error))}, 400)
