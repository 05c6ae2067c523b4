"""GraphQL and REST calls about one GitHub repository, with checks that no page is missing."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from gitthreads.config import environment
from gitthreads.github.errors import GitHubError, IncompleteRead
from gitthreads.github.process import ask_gh, malformed, read_response, run_gh
from gitthreads.times import format_span

_LIST_ATTEMPTS = 3


@dataclass(frozen=True)
class Project:
    """A repository on a GitHub host."""

    host: str
    owner: str
    name: str

    @classmethod
    def from_url(cls, url: str) -> Self | None:
        """The repository of a web address or a git remote, in any URL form that git accepts."""
        found = re.match(
            r"(?:[a-z+]+://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:]+):/?)"
            r"([\w.-]+)/([\w.-]+?)(?:\.git)?(?:/|$)",
            url,
        )
        return cls(found[1] or found[2], found[3], found[4]) if found else None

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}"


class GitHub:
    """A client for `project`, by default the repository that gh finds in `folder`.

    `timeout` bounds each call, in seconds. `deadline`, a `time.monotonic()` value, bounds them
    all. Every failure is a `GitHubError`.
    """

    def __init__(
        self,
        folder: str,
        project: Project | None = None,
        *,
        timeout: float = 60.0,
        deadline: float | None = None,
    ) -> None:
        self.timeout = timeout
        self.deadline = deadline
        self._folder = folder
        self._project = project
        self._next_write = 0.0
        self._patience = 0.0
        self._on_pause: Callable[[str], None] = lambda _: None

    @property
    def project(self) -> Project:
        """Asked of gh once, since `gh api` alone would not follow a remote to its host."""
        if self._project is None:
            named = environment.GH_REPO.read()  # `gh repo view` ignores it
            arguments = ["repo", "view", "--json=url", "--jq=.url", *(["--", named] * bool(named))]
            self._project = self._project_in(arguments)
        return self._project

    def find_project_by_remote(self) -> None:
        """With no GraphQL, and so by the name that the remote has, which may be an old one."""
        self._project = self._project_in(["browse", "--no-browser"])

    def _project_in(self, arguments: list[str]) -> Project:
        project = Project.from_url(ask_gh(self._folder, arguments, self._seconds_left()))
        if project is None:
            raise malformed()
        return project

    def get(self, path: str) -> Any:
        """A REST read under this repository, such as `pulls/7`."""
        return self._call(f"repos/{self.project}/{path}")[0]

    def query(self, query: str, path: str, **variables: object) -> dict[str, Any]:
        """The object at a dotted `path` of the answer, such as `repository.pullRequest`.

        `$owner` and `$name` are filled in. A response with any error raises, even if it has data.
        A part of the path that ends in `?` may be null, which gives an empty object.
        """
        if "$owner" in query:
            variables = {"owner": self.project.owner, "name": self.project.name, **variables}
        found, _ = self._call("graphql", {"query": query, "variables": variables})
        for key in ("data", *path.split(".")):
            if key.endswith("?") and isinstance(found, dict) and found.get(key[:-1], 0) is None:
                return {}
            found = found.get(key.removesuffix("?")) if isinstance(found, dict) else None
        if not isinstance(found, dict):
            raise malformed()
        return found

    def mutate(self, mutation: str, path: str, **variables: object) -> dict[str, Any]:
        """Like `query`, but pauses between writes, as GitHub asks."""
        with self._writing():
            return self.query(mutation, path, **variables)

    def post(self, path: str, body: object) -> None:
        """A REST write."""
        with self._writing():
            self._call(path, body)

    @contextmanager
    def waiting_out_limits(self, seconds: float, progress: Callable[[str], None]) -> Iterator[None]:
        """Pause as long as a rate limit asks, and call again, for up to `seconds` in all."""
        self._patience, self._on_pause = seconds, progress
        try:
            yield
        finally:
            self._patience = 0.0

    def nodes(self, what: str, query: str, path: str, **variables: object) -> list[dict[str, Any]]:
        """Every node of the connection at `path`, or `IncompleteRead` about `what`.

        The query takes `$after`, and selects `totalCount`, `pageInfo { hasNextPage endCursor }`
        and each node's `id`.
        """
        for _ in range(_LIST_ATTEMPTS):
            found = self._read_connection(what, query, path, variables)
            if found is not None:
                return found
        raise IncompleteRead(what, "their number kept changing")

    def items(
        self, what: str, path: str, key: str = "", **parameters: str
    ) -> Iterator[dict[str, Any]]:
        """The items of a REST list, such as `repos/o/r/activity`, fetched as they are needed.

        `key` names the list, where an object holds it.
        """
        page = urlencode({**parameters, "per_page": 100})
        pages: set[str] = set()
        seen: set[object] = set()
        while True:
            pages.add(page)
            body, headers = self._call(f"{path}?{page}")
            body = body.get(key) if key and isinstance(body, dict) else body
            if not isinstance(body, list):
                raise malformed()
            yield from _checked_items(what, body, seen)
            following = re.search(r'<([^>]*)>\s*;\s*rel="next"', headers.get("link", ""))
            if not following:
                return
            page = urlsplit(following[1]).query  # never follow a link to another host or path
            if page in pages or not body:
                raise IncompleteRead(what, "the next page is no further on")

    def _read_connection(
        self, what: str, query: str, path: str, variables: dict[str, object]
    ) -> list[dict[str, Any]] | None:
        """None when the list grew or shrank between two pages."""
        found: list[dict[str, Any]] = []
        seen: set[object] = set()
        cursors: list[object] = [None]
        total = None
        while True:
            page = self.query(query, path, **variables, after=cursors[-1])
            if not page and "?" in path and total is None:
                return []
            count, info, nodes = page.get("totalCount"), page.get("pageInfo"), page.get("nodes")
            if not (isinstance(count, int) and isinstance(info, dict) and isinstance(nodes, list)):
                raise IncompleteRead(what, "a page came without its count, cursor or items")
            if total not in (None, count):
                return None
            total = count
            found += _checked_items(what, nodes, seen)
            if info.get("hasNextPage") is False or len(found) > total:
                break
            if info.get("endCursor") in cursors or not nodes:
                raise IncompleteRead(what, f"the cursor stopped after {len(found)} of {total}")
            cursors.append(info["endCursor"])
        if len(found) != total:
            raise IncompleteRead(what, f"GitHub counts {total} and sent {len(found)}")
        return found

    @contextmanager
    def _writing(self) -> Iterator[None]:
        pause = environment.GITHUB_PAUSE.read()
        time.sleep(max(0.0, self._next_write - time.monotonic()))
        try:
            yield
        finally:
            self._next_write = time.monotonic() + pause

    def _call(self, endpoint: str, body: object = None) -> tuple[Any, dict[str, str]]:
        arguments = ["api", "--include", "--hostname", self.project.host, endpoint]
        if body is not None:
            arguments += ["--input", "-"]
        stdin = b"" if body is None else json.dumps(body).encode()
        while True:
            try:
                return read_response(run_gh(self._folder, arguments, stdin, self._seconds_left()))
            except GitHubError as error:
                pause = max(1, error.retry_after or 0)
                if error.retry_after is None or pause > self._patience:
                    raise
                self._patience -= pause
                self._on_pause(f"waiting {format_span(pause)} for GitHub's rate limit")
                time.sleep(pause)

    def _seconds_left(self) -> float:
        if self.deadline is None:
            return self.timeout
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise GitHubError("time ran out while reading GitHub", hint="try again", transient=True)
        return min(self.timeout, left)


def _checked_items(what: str, page: list[Any], seen: set[object]) -> list[dict[str, Any]]:
    """The page, unless an item has no id or is a repeat. Adds the ids to `seen`."""
    for item in page:
        if not isinstance(item, dict) or not isinstance(item.get("id"), str | int):
            raise IncompleteRead(what, "one of them came back empty")
        if item["id"] in seen:
            raise IncompleteRead(what, "GitHub sent one of them twice")
        seen.add(item["id"])
    return page
