"""Serves one analysis to its user's own browser, and to nobody else."""

import json
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from foto.errors import InputError, describe
from foto.views.viewer import changes
from foto.views.viewer import session as sessions
from foto.views.viewer.page import document

HOST = "127.0.0.1"
LARGEST_REQUEST = 200_000
HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}
STALE = "Another tab has changed this analysis. This tab now shows that state; make your change again if it still fits."


def application(session: sessions.Session, token: str, port: int) -> Starlette:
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
        if (action := request.path_params["action"]) not in sessions.ACTIONS:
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
            reply = await run_in_threadpool(session.handle, action, changes.Request(fields))
        except sessions.StaleError:
            return PlainTextResponse(STALE, 409)
        except (InputError, OSError) as error:
            return PlainTextResponse(describe(error), 400)
        return _packed(reply) if isinstance(reply, bytes) else JSONResponse(reply)

    routes = [
        Route("/", lambda request: HTMLResponse(document(f"foto: {session.folder.resolve().name}", {}))),
        Route("/api/corpus", lambda request: _packed(session.corpus)),
        Route("/api/answer", lambda request: _packed(session.answer())),
        Route("/api/{action}", change, methods=["POST"]),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _packed(content: bytes) -> Response:
    return Response(content, media_type="application/octet-stream")


class Server:
    """Listens from the moment it is made, so that its address can be opened at once."""

    def __init__(self, session: sessions.Session, port: int) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise InputError(f"Port {port} is taken or not allowed. Choose another with --port.") from error
        token, port = secrets.token_urlsafe(24), self._socket.getsockname()[1]
        self.session, self.address = session, f"http://{HOST}:{port}/?token={token}"
        config = uvicorn.Config(
            application(session, token, port), log_level="error", access_log=False, lifespan="off", ws="none"
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Returns after Ctrl-C, or after `stop`."""
        (warming := Thread(target=self._warm_up)).start()
        with suppress(KeyboardInterrupt), self._socket:
            self._server.run([self._socket])
        with suppress(KeyboardInterrupt):
            warming.join()

    def stop(self) -> None:
        self._server.should_exit = True

    def _warm_up(self) -> None:
        with suppress(InputError):  # a missing encoder is reported when an aspect needs it
            self.session.answer()
            self.session.warm_up()
