"""Serves one analysis to its user's own browser, and to nobody else."""

import json
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Lock, Thread

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from foto.errors import InputError, describe
from foto.server import request as requests
from foto.server.intake import LARGEST_FILE, TOO_LARGE, Intake
from foto.server.session import Session, StaleError
from foto.views.viewer.page import document

HOST = "127.0.0.1"
LARGEST_REQUEST = 200_000
HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def application(present: Callable[[], Session | Intake], token: str, port: int) -> Starlette:
    hosts = {f"{HOST}:{port}", f"localhost:{port}"}

    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        # Host stops a foreign name that was pointed at this machine; Origin stops other pages in the same browser.
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This server answers only its own page.", 403, HEADERS)
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        if request.method == "GET" and request.scope["path"] == "/":
            given = request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(), token.encode()):
            return PlainTextResponse("Open the whole address that foto serve printed, with its token.", 401, HEADERS)
        response = await proceed(request)
        response.headers.update(HEADERS)
        return response

    async def change(request: Request) -> Response:
        if (action := request.path_params["action"]) not in (session := present()).actions:
            return PlainTextResponse("Not Found", 404)
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > LARGEST_REQUEST:
                return PlainTextResponse(f"A request may have {LARGEST_REQUEST:,} bytes at most.", 413)
        try:
            fields = dict(json.loads(body))
            json.dumps(fields, ensure_ascii=False).encode()  # half of a surrogate pair could never be saved
        except (ValueError, TypeError, RecursionError):
            return PlainTextResponse("The request is not a JSON object of valid text.", 400)
        try:
            reply = await run_in_threadpool(session.handle, action, requests.Request(fields))
        except StaleError as error:
            return PlainTextResponse(str(error), 409)
        except (InputError, OSError) as error:
            return PlainTextResponse(describe(error), 400)
        return _packed(reply) if isinstance(reply, bytes) else JSONResponse(reply)

    async def upload(request: Request) -> Response:
        if not isinstance(intake := present(), Intake):
            return PlainTextResponse("This server has an analysis already. Reload the page.", 404)
        if int(request.headers.get("content-length", 0)) > LARGEST_FILE:
            return PlainTextResponse(TOO_LARGE, 413)
        try:
            return JSONResponse({"file": await intake.receive(request.query_params.get("name", ""), request.stream())})
        except (InputError, OSError, ClientDisconnect) as error:
            return PlainTextResponse(describe(error), 400)

    def corpus(request: Request) -> Response:
        session = present()
        return _packed(session.corpus) if isinstance(session, Session) else PlainTextResponse("Not Found", 404)

    async def status(request: Request) -> Response:
        return JSONResponse(present().status())

    routes = [
        Route("/", lambda request: HTMLResponse(document(present().title, {}))),
        Route("/api/corpus", corpus),
        Route("/api/status", status),
        Route("/api/upload", upload, methods=["POST"]),
        Route("/api/{action}", change, methods=["POST"]),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _packed(content: bytes) -> Response:
    return Response(content, media_type="application/octet-stream")


class Server:
    """Listens from the moment it is made, so that its address can be opened at once."""

    def __init__(self, first: Session | Intake, port: int) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise InputError(f"Port {port} is taken or not allowed. Choose another with --port.") from error
        # Or else a small answer waits 40 ms for the acknowledgement of its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        token, port = secrets.token_urlsafe(24), self._socket.getsockname()[1]
        self._working: Thread | None = None
        self._starting = Lock()
        self._first, self.address = first, f"http://{HOST}:{port}/?token={token}"
        config = uvicorn.Config(
            application(self._present, token, port), log_level="error", access_log=False, lifespan="off", ws="none"
        )
        self._server = uvicorn.Server(config)

    def _present(self) -> Session | Intake:
        """Once a dropped file is fitted, its analysis takes over."""
        present = (self._first.session if isinstance(self._first, Intake) else None) or self._first
        with self._starting:
            if isinstance(present, Session) and not self._working:
                self._working = Thread(target=present.work, daemon=True)
                self._working.start()
        return present

    def run(self, say: Callable[[str], None] = lambda _: None) -> None:
        """Returns after Ctrl-C or `stop`, once the map has caught up."""
        self._present()
        with suppress(KeyboardInterrupt), self._socket:
            self._server.run([self._socket])
        (present := self._present()).stop()
        if isinstance(present, Session) and not present.journal.is_folded:
            say("Your changes are saved. Finishing their map; another Ctrl-C leaves that for later.")
        if self._working:
            self._working.join()

    def stop(self) -> None:
        self._server.should_exit = True
