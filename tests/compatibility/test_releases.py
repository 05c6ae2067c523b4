"""What every release promised and stored still holds."""

import json
import re

import pytest

from gitthreads import __version__
from gitthreads.formats.parse import parse
from gitthreads.formats.remainder import remainder_of
from gitthreads.review import Plan
from tests.compatibility.stored import RELEASES, unpack
from tests.compatibility.tour import Tour
from tests.support.commands import arguments_of, parsers

each_release = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda r: r.name)
# Each has its upgrade step in the changelog.
WITHDRAWN = {
    "exit 0: append KT-001 Redis --type decision --answers 1",
    "exit 0: append gateway 'It is' --answers 1 --corrects 1 --tag ops",
}


def promised(release):
    return set((release / "surface.txt").read_text("utf-8").splitlines())


def needs_less(old, new):
    """An argument may become optional: every call that was complete still is."""
    pattern = r"(.*): needs (?:(\d+) words and the flags )?\[(.*)\]"
    before, now = re.fullmatch(pattern, old), re.fullmatch(pattern, new)
    if not (before and now and before[1] == now[1]):
        return False
    return int(now[2] or 0) <= int(before[2] or 0) and {*now[3].split()} <= {*before[3].split()}


@pytest.mark.installed
def test_the_surface_only_grows_and_is_all_recorded(review, quick_gh):
    tour = Tour(review)
    tour.fill_repository()
    tour.damage_repository()
    for release in RELEASES.iterdir():
        missing = promised(release) - tour.facts - WITHDRAWN
        broken = [old for old in missing if not any(needs_less(old, new) for new in tour.facts)]
        assert sorted(broken) == [], f"{release.name} promised these"
    assert sorted(tour.facts - promised(RELEASES / __version__)) == [], "see CONTRIBUTING.md"
    with_json = {
        parser.prog.removeprefix("gitthreads ")
        for parser in parsers().values()
        if any(action.dest == "json" for action in arguments_of(parser))
    }
    assert with_json - tour.visited == set(), "add these to tour.py"


def with_the_keys_of(old, new):
    """`new` without the keys that later releases added, and without wording meant for people."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = old.keys() - {"detail", "snippet"}
        return old | {key: with_the_keys_of(old[key], new.get(key, "absent")) for key in keys}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(with_the_keys_of, old, new))
    return new


def approve_and_register_again(repo, seat):
    """The changelog's steps for this machine's records from 0.1.0, which no longer count."""
    assert repo.json("check", "load", status=None)["checks"][0]["verdict"] == "untrusted"
    assert "damaged seat record" in repo.run("roster", status=4).stderr
    repo.run("trust", "load", "--yes")
    repo.run("seat", "register", seat["name"], "--ring", seat["ring"], "--start", seat["start"])


@each_release
def test_what_it_stored_reads_as_it_did(release, tmp_path, home):
    repo, readings = unpack(release, tmp_path, home)
    if release.name == "0.1.0":
        approve_and_register_again(repo, readings["seat reset worker"]["seat"])
    if release.name in ("0.1.0", "0.2.0", "0.2.1"):
        # Entry 1 was corrected, and search now quotes an equal match that stands.
        [hit] = readings["search balancer"]["hits"]
        assert hit["entry"] == 1
        hit["entry"] = 3
    for command, then in readings.items():
        assert with_the_keys_of(then, repo.json(*command.split(), status=None)) == then, command
    verdicts = {check["id"]: check["verdict"] for check in readings["check"]["checks"]}
    assert (verdicts["load"], verdicts["nightly"]) == ("waiting", "untrusted")
    for file in repo.path.glob(".planning/threads/*.md"):  # a new attribute needs listing as ours
        fields = remainder_of(parse(file.read_bytes(), file.name, file.stem)).fields
        assert [key for key, _ in fields if key.startswith("entry ")] == []
    assert Plan.read(tmp_path / "plan.json").threads
    repo.run("index", "--check")
    assert not repo.git("status", "--porcelain")


@each_release
def test_what_it_stored_takes_writes_and_merges(release, tmp_path, home):
    repo, readings = unpack(release, tmp_path, home)
    start = repo.git("rev-parse", "HEAD")
    for number, branch in enumerate(("one", "two"), 8):
        repo.git("switch", "--quiet", "--create", branch, start)
        for ref in ("gateway", "KT-001", "load"):
            repo.run("append", ref, f"from {branch}")
        repo.run("ledger", "record", "--class=leak", f"--site={branch}.py", f"--pr={number}")
        repo.commit_all()
    repo.git("merge", "--no-edit", "one")
    repo.run("verify", "--base", start)
    entries = repo.json("show", "gateway")["thread"]["entries"]
    assert {entry["content"] for entry in entries[-2:]} == {"from one", "from two"}
    assert repo.json("ledger", "stats")["hits"] == readings["ledger stats --pr 2"]["hits"] + 2


@each_release
def test_what_it_installed_is_renewed_and_removed(release, tmp_path, home):
    repo, _ = unpack(release, tmp_path, home)
    if release.name == "0.1.0":  # its prompt hook was `warn`
        assert "hook prompt" in repo.json("install", "claude", "--dry-run")["warnings"][0]
        repo.run("uninstall", "claude")
    assert not repo.json("install", "claude", "--mcp")["warnings"]
    assert len(json.loads(repo.read(".claude/settings.json"))["hooks"]["SessionStart"]) == 1
    repo.run("uninstall", "claude")
    repo.run("uninstall", "agents-md")
    assert not {".claude", ".mcp.json", "AGENTS.md"} & {path.name for path in repo.path.iterdir()}
