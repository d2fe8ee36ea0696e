import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

import pytest


class Answer(NamedTuple):
    status: int
    body: object  # JSON, or else text
    headers: dict


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        self.notes = ""  # its standard error so far
        self.url = re.search(r"http://127\.0\.0\.1:\d+", self.await_note("Serving"))[0]

    def await_note(self, words):
        while words not in (line := self.process.stderr.readline()):
            self.notes += line
            assert line, f"the server ended, saying: {self.notes}"
        self.notes += line
        return line

    def connect(self):
        return HTTPConnection(self.url.removeprefix("http://"), timeout=300)

    def send(self, method, path, body=None, headers=None):
        connection = self.connect()
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        text, headers = response.read().decode(), dict(response.getheaders())
        connection.close()
        return Answer(
            response.status, json.loads(text) if "json" in headers["content-type"] else text, headers
        )

    def get(self, path, **parameters):
        return self.send("GET", f"{path}?{urlencode(parameters, doseq=True)}")

    def post(self, path, **body):
        return self.send("POST", path, json.dumps(body), {"Content-Type": "application/json"})


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Runs `forte serve` with these arguments, in a process of its own."""

    @contextmanager
    def serving(*arguments, cwd=None):
        command = [sys.executable, "-m", "forte", "serve", "--port", "0", *map(str, arguments)]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FORTE_")}
        log = tmp_path_factory.mktemp("serving") / "requests.log"
        with (
            log.open("w") as out,
            subprocess.Popen(
                command, stdout=out, stderr=subprocess.PIPE, text=True, cwd=cwd, env=environment
            ) as process,
        ):
            try:
                yield (server := Server(process, log))
            finally:
                process.terminate()
            server.notes += process.stderr.read()
        assert "Traceback" not in server.notes

    return serving
