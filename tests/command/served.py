"""A `coppice serve` on a free port of localhost, and what its tests ask of it."""

import http.client
import json
import queue
import re
import socket
import subprocess
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any, Self

from support import BIN, InFolder

PATIENCE = 60


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @classmethod
    def of(cls, response: http.client.HTTPResponse) -> Self:
        return cls(response.status, response.headers, response.read())

    @classmethod
    def on(cls, connection: socket.socket) -> Self:
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            return cls.of(response)

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def post(path: str, body: bytes) -> bytes:
    """The bytes of a request, for a test that sends them at its own pace."""
    return f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def publish(folder: Path, text: str, name: str = "model.formulas") -> None:
    """Makes a version's folder appear whole."""
    draft = folder.with_name(".draft")
    draft.mkdir(parents=True)
    (draft / name).write_text(text)
    draft.rename(folder)


class Server:
    def __init__(self, *arguments: object, prefix: Sequence[str] = ()) -> None:
        line = [*prefix, BIN / "coppice", "serve", "--port", "0", *map(str, arguments)]
        self.process = subprocess.Popen(
            line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.log: list[str] = []
        self._unread: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read_log)
        self._reader.start()
        self.url = self.process.stdout.readline().removeprefix("listening on ").strip()
        if not self.url:
            self.stop()
        self.port = int(self.url.rpartition(":")[2])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.terminate()
        self.stop()

    def _read_log(self) -> None:
        for line in self.process.stderr:
            self.log.append(line)
            self._unread.put(line)

    def stop(self) -> None:
        """Waits for the end, which must be a clean one."""
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdout.close()
            self.process.stderr.close()
        assert self.process.returncode == 0, "".join(self.log)

    def await_line(self, words: str) -> str:
        """The next line of the log that has them."""
        while words not in (line := self._unread.get(timeout=PATIENCE)):
            pass
        return line

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE)

    def ask(self, path: str, body: Any = None, **headers: str) -> Answer:
        """A dict or a list goes as JSON. A header's dashes are written as underscores."""
        data = json.dumps(body) if isinstance(body, dict | list) else body
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request("GET" if body is None else "POST", path, data, named)
            return Answer.of(connection.getresponse())
        finally:
            connection.close()

    def metrics(self) -> dict[str, float]:
        lines = re.findall(r"^([^#].*) (\S+)$", self.ask("/metrics").body.decode(), re.MULTILINE)
        return {name: float(value) for name, value in lines}


class WithServer(InFolder):
    def serve(self, *arguments: object) -> Server:
        threads = () if "--threads" in arguments else ("--threads", 2)
        return self.enterContext(Server("--poll", 0.02, *threads, *arguments))

    def serve_graph(self, graph: dict[str, Any], *arguments: object) -> Server:
        """Its name is `m`."""
        return self.serve(self.write("m.json", json.dumps(graph)), *arguments)

    def assert_refused(self, answer: Answer, status: int, cause: str) -> None:
        self.assertEqual(answer.status, status, answer.body)
        self.assertIn(cause, answer.json["error"])
