import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from adaboost_bench.datasets.remote import download


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        queue = self.server.replies.get(self.path, [404])
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        if reply == "silence":
            self.server.closing.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        elif isinstance(reply, dict):
            self.send_response(reply["status"])
            self.end_headers()
            self.wfile.write(reply["body"])
        else:
            body, promised = reply if isinstance(reply, tuple) else (reply, len(reply))
            self.send_response(200)
            self.send_header("Content-Length", str(promised))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.closing = {}, [], threading.Event()

    def answer(self, path, *replies):
        """Give these in turn, and then the last for ever. Return the address.

        A reply is a body, a status, {"status": ..., "body": ...}, "silence", or (body, the
        length promised for it).
        """
        self.replies[path] = list(replies)
        return self.url + path


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ADABOOST_BENCH_DATA", raising=False)
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def untrusted(server, tmp_path):
    """Make the server speak TLS with a self-signed certificate. Lists the connections made."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    connections = []

    def accept():
        connection, address = server.socket.accept()
        connections.append(address)
        return context.wrap_socket(connection, server_side=True), address

    server.get_request, server.url = accept, server.url.replace("http", "https")
    return connections


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.2)
