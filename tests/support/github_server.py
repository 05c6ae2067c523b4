"""HTTP on a Unix socket, and GraphQL run against GitHub's published schema."""

import functools
import json
import socketserver
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

import graphql

from tests.support.repo import PROJECT

SCHEMA = PROJECT / ".tools" / "github-schema.graphql"


@dataclass
class Request:
    """`name` is the GraphQL operation's name, or the last part of a REST path."""

    name: str
    host: str
    path: str
    variables: dict
    query: str | None = None


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)

    def encoded(self):
        """The body's bytes, and every header."""
        data = self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        return data, usual | self.headers


def read_request(host, target, body=None):
    """A GET, or with a body a POST."""
    url = urlsplit(target)
    sent = json.loads(body) if body else dict(parse_qsl(url.query))
    if "query" not in sent:
        return Request(url.path.rpartition("/")[2], host, url.path, sent)
    operation = _parsed(sent["query"])[0].definitions[0]
    name = operation.name.value if operation.name else ""
    return Request(name, host, url.path, sent.get("variables") or {}, sent["query"])


class Missing(Exception):
    """Raised by a resolver for what GitHub calls NOT_FOUND."""


class BadQuery(Exception):
    """The client asked for something GitHub would reject."""


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path, answer):
        super().__init__(str(path), _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(read_request(self.headers["Host"], self.path))

    def do_HEAD(self):  # a newer `gh browse` asks whether the repository exists
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        self._send(read_request(self.headers["Host"], self.path, self._body()))

    def _body(self):
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _send(self, request):
        response = self.server.answer(request)
        data, headers = response.encoded()
        try:
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
        except (BrokenPipeError, ConnectionResetError):
            return  # the test timed gh out, or killed it

    def log_message(self, *_):
        pass


@functools.cache
def schema():
    assert SCHEMA.is_file(), "GitHub's schema is missing: run scripts/install-tools"
    without_descriptions = "".join(SCHEMA.read_text("utf-8").split('"""')[::2])
    return graphql.build_schema(without_descriptions, assume_valid=True, no_location=True)


@functools.cache
def _parsed(query):
    document = graphql.parse(query)
    return document, graphql.validate(schema(), document)


def execute(request, root):
    """Answer from nested dicts. A callable gets the field's arguments, and a list is paged."""
    document, errors = _parsed(request.query)
    if errors:
        raise BadQuery(errors[0].message)
    result = graphql.execute_sync(
        schema(), document, root, variable_values=request.variables, field_resolver=_resolve
    )
    body = {"data": result.data}
    for error in result.errors or ():
        if not isinstance(error.original_error, Missing):
            raise BadQuery(error.message)
        body.setdefault("errors", []).append({"type": "NOT_FOUND", "message": error.message})
    return Response(body)


def _resolve(source, info, **arguments):
    value = source.get(info.field_name)
    if callable(value):
        value = value(**arguments)
    is_connection = graphql.get_named_type(info.return_type).name.endswith("Connection")
    if is_connection and isinstance(value, list):
        selected = {part.name.value for part in info.field_nodes[0].selection_set.selections}
        return {"totalCount": len(value)} if selected == {"totalCount"} else _page(value, arguments)
    return value


def _page(items, arguments):
    size = arguments.get("first") or arguments.get("last") or 0
    if not 1 <= size <= 100:
        raise BadQuery("a connection needs `first` or `last` between 1 and 100")
    start = int(arguments.get("after") or 0) if "first" in arguments else max(0, len(items) - size)
    nodes = items[start : start + size]
    end = start + len(nodes)
    return {
        "totalCount": len(items),
        "nodes": nodes,
        "pageInfo": {
            "hasNextPage": end < len(items),
            "hasPreviousPage": start > 0,
            "endCursor": str(end) if nodes else None,
        },
    }
