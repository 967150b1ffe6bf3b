"""Listens on loopback, and serves until it is interrupted."""

import os
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from gitmem.dashboard import actions
from gitmem.dashboard.guard import Guard
from gitmem.dashboard.open_projects import OpenProjects
from gitmem.dashboard.pages import collections, memories, notes, overview, projects
from gitmem.dashboard.visits import not_found
from gitmem.util.errors import InputError


class Dashboard:
    """It listens from the moment it is made. Port 0 is any free one."""

    def __init__(self, opened: OpenProjects, port: int = 0) -> None:
        try:
            listening = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}.",
                hint="Name another, or leave out --port to get a free one.",
            ) from None
        # asyncio turns off Nagle's 40 ms wait only on a socket that names its protocol.
        self._socket = socket.socket(proto=socket.IPPROTO_TCP, fileno=listening.detach())
        self._opened = opened
        port = self._socket.getsockname()[1]
        guard = Guard(_application(opened), port)
        self.url, self.single_use_url = (
            f"http://127.0.0.1:{port}/?token={t}" for t in (guard.token, guard.ticket)
        )
        config = uvicorn.Config(
            guard,
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        try:
            self._server.run([self._socket])
        finally:
            self._opened.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _application(opened: OpenProjects) -> Starlette:
    modules = (projects, memories, overview, notes, collections, actions)
    routes = [
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        *(route for module in modules for route in module.ROUTES),
    ]
    app = Starlette(routes=routes, exception_handlers={404: not_found})
    app.state.projects = opened
    return app
