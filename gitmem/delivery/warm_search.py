"""Lets the prompt hook search through a running MCP server, which already holds the model.

Each server listens on a socket in a folder that only its user can enter, and leaves the socket's path in the clones
that it serves. A hook that gets no answer searches by itself.
"""

import atexit
import json
import os
import socket
import stat
from contextlib import suppress
from pathlib import Path

import gitmem
from gitmem.delivery import prompts
from gitmem.delivery.prompts import Fit
from gitmem.search.index_file import FORMAT

_FOLDER = "gitmem/servers"
_VERSION = (
    f"{gitmem.__version__} {FORMAT}"  # A server of another would rebuild the index, and the hook again.
)
_PATIENCE_SECONDS = 1.0  # Searching alone takes about half as long.
_MOST_BYTES = 2**16


def ask(common_dir: Path, index_directory: Path, model: str | None, query: str) -> list[Fit] | None:
    """As `prompts.fits`. None unless a server of this version answers in time."""
    request = json.dumps([_VERSION, str(index_directory), model, query]).encode() + b"\n"
    for pointer in (common_dir / _FOLDER).glob("*"):
        try:
            return [Fit(*row) for row in json.loads(_exchange(Path(os.readlink(pointer)), request))]
        except (ConnectionRefusedError, FileNotFoundError):
            _remove_dead(pointer)
        except TimeoutError:
            break
        except (OSError, ValueError, TypeError):
            continue
    return None


class Listener:
    """Answers from a thread, for as long as the process lives."""

    def __init__(self) -> None:
        self._address: Path | None = None
        self._clones: set[Path] = set()

    def announce(self, common_dir: Path) -> None:
        """Offer this clone's hooks the socket. Where gitmem is not in use, it leaves no trace."""
        pointer = common_dir / _FOLDER / str(os.getpid())
        if not hasattr(socket, "AF_UNIX") or not (common_dir / "gitmem").is_dir():
            return
        with suppress(OSError):  # The hooks work without it.
            self._address = self._address or self._listen()
            if not pointer.exists():
                pointer.parent.mkdir(exist_ok=True)
                pointer.unlink(missing_ok=True)
                pointer.symlink_to(self._address)
                atexit.register(_remove_dead, pointer)
            self._clones.add(common_dir.resolve())

    def _listen(self) -> Path:
        import tempfile
        import threading

        # Not in the clone: a socket's path has at most 104 bytes, and some file systems hold no socket.
        address = Path(tempfile.mkdtemp(prefix="gitmem-"), "socket")
        atexit.register(_remove_socket, address)
        server = socket.socket(socket.AF_UNIX)
        server.bind(str(address))
        address.chmod(0o600)
        server.listen()
        threading.Thread(target=self._serve, args=[server], daemon=True).start()
        return address

    def _serve(self, server: socket.socket) -> None:
        while True:
            # Whatever fails, the hook sees the connection close, and meets the fault itself.
            with server.accept()[0] as connection, suppress(Exception), connection.makefile("rb") as stream:
                connection.settimeout(_PATIENCE_SECONDS)
                connection.sendall(self._reply(stream.readline(_MOST_BYTES)))

    def _reply(self, request: bytes) -> bytes:
        from gitmem.search.model import find_model

        version, directory, model, query = json.loads(request)
        is_ours = not self._clones.isdisjoint(Path(directory).resolve().parents)
        # A hook never starts the model's download.
        if version != _VERSION or not is_ours or not find_model(model):
            return b""
        return json.dumps(prompts.fits(Path(directory), model, query, brief=False)).encode()


def _exchange(address: Path, request: bytes) -> bytes:
    _require_private(address.parent)
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
        connection.settimeout(_PATIENCE_SECONDS)
        connection.connect(str(address))
        connection.sendall(request)
        return stream.read(_MOST_BYTES)


def _require_private(folder: Path) -> None:
    """Once a dead server's folder is gone, another user could make one of its name, and read prompts."""
    found = folder.lstat()
    if not hasattr(os, "getuid") or (found.st_uid, found.st_mode) != (os.getuid(), stat.S_IFDIR | 0o700):
        raise PermissionError(folder)


def _remove_dead(pointer: Path) -> None:
    with suppress(OSError):
        address = Path(os.readlink(pointer))
        pointer.unlink()
        _remove_socket(address)


def _remove_socket(address: Path) -> None:
    with suppress(OSError):
        if address.is_socket():
            address.unlink()
        address.parent.rmdir()
