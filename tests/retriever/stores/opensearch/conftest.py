import http.client
import json
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest


class Relay(BaseHTTPRequestHandler):
    """Passes each request to the real server, unless the proxy's `fault` answers it."""

    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(self)
        status, answer = self.server.fault(self) or self.forward()
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        with suppress(OSError):  # The client may have given up.
            self.send_response(status)
            self.send_header("content-type", "text/html" if isinstance(answer, bytes) else "application/json")
            self.send_header("content-length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def forward(self, body=None):
        connection = http.client.HTTPConnection(self.server.upstream)
        connection.request(self.command, self.path, body or self.body, {"content-type": "application/json"})
        response = connection.getresponse()
        answer = json.loads(response.read())
        connection.close()
        return response.status, answer

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(server):
    """Starts a loopback proxy in front of the real server, to inject faults or to add TLS."""
    started = []

    def start(certificate=None):
        relay = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
        relay.upstream, relay.seen, relay.fault = urlsplit(server).netloc, [], lambda request: None
        relay.url = f"{'https' if certificate else 'http'}://127.0.0.1:{relay.server_port}"
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            relay.socket = context.wrap_socket(relay.socket, server_side=True)
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        started.append(relay)
        return relay

    yield start
    for relay in started:
        relay.shutdown()
        relay.server_close()
