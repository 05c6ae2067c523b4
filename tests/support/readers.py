"""Every way of reading what a thread says, each as the pieces of text that its reader gets."""

import asyncio
import json
import re
from contextlib import chdir
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

from gitthreads.agents.mcp.server import build_server
from gitthreads.text import one_line

BRIEFINGS = ("surface", "handoff", "session start", "subagent", "mcp handoff")
_server = cache(build_server)


def read_everything(repo, store, ref, words, path):
    """For each reader, its pieces: a statement with the label and marks that stand beside it."""

    def run(*arguments):
        return repo.run(*arguments, status=None).stdout

    def hook(name, **event):
        sent = json.dumps({"cwd": str(repo.path), **event})
        reply = repo.run("hook", name, stdin=sent).stdout
        return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]

    def tool(name, key, **arguments):
        with chdir(repo.path):
            reply = asyncio.run(_server().call_tool(name, arguments)).structured_content[key]
        return reply if isinstance(reply, str) else [json.dumps(row) for row in reply]

    kinds = [f"--type={kind}" for kind in ("decision", "finding", "question", "resolution", "note")]
    site = Path(store.browse().folder)
    texts = {
        "resume": run("resume", ref),
        "surface": run("surface"),
        "handoff": run("handoff", "--detail"),
        "list": run("list", "--all"),
        "show": run("show", ref),
        "show --type": run("show", ref, *kinds),
        "log": run("log", *kinds),
        "search": run("search", words),
        "recall": run("recall", words),
        "why": run("why", path),
        "diff": re.sub(r"\n {4,}", " ", run("diff", "--base", "start")),  # details follow
        "session start": hook("session-start"),
        "subagent": hook("subagent"),
        "prompt": hook("prompt", prompt=f"{store.get(ref).title}: {words}"),
        "file": hook("file", tool_input={"file_path": path}),
        "mcp thread": tool("read_thread", "text", ref=ref),
        "mcp handoff": tool("get_handoff", "text"),
        "mcp search": tool("search_threads", "hits", query=words),
        "mcp why": tool("why", "notes", paths=[path]),
        "thread page": _Page(site / "threads" / f"{store.get(ref).id}.html").pieces,
        "decisions page": _Page(site / "decisions.html").pieces,
        "overview page": _Page(site / "index.html").pieces,
        "list page": _Page(site / "threads.html").pieces,
    }
    return {name: _pieces(text) if isinstance(text, str) else text for name, text in texts.items()}


def _pieces(text):
    """Each line, after the lines that it is indented under."""
    pieces, above = [], {}
    for line in filter(str.strip, text.split("\n")):
        depth = len(line) - len(line.lstrip())
        above = {at: head for at, head in above.items() if at < depth} | {depth: line.strip()}
        pieces.append(" ".join(above.values()))
    return pieces


class _Page(HTMLParser):
    """Each row's or paragraph's text. A struck one says so, and a page's badges are in each."""

    def __init__(self, path):
        super().__init__()
        self.pieces, self._depth = [""], 0
        self.feed(path.read_text())
        heading = re.search(r'class="thread-head".*?badge is-(superseded)', path.read_text(), re.S)
        self.pieces = [
            f"{heading[1] if heading else ''} {one_line(piece)}" for piece in self.pieces
        ]

    def handle_starttag(self, tag, attributes):
        if tag in ("li", "section", "p") and not self._depth:
            self.pieces.append("")
        if tag == "p" and ("class", "relation") in attributes:
            self.pieces.append("")
        self._depth += tag == "li"
        self.pieces[-1] += " struck " * (tag == "s" or ("class", "corrected") in attributes)

    def handle_endtag(self, tag):
        self._depth -= tag == "li"

    def handle_data(self, text):
        self.pieces[-1] += text
