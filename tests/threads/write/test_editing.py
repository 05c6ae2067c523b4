from datetime import timedelta

import pytest

from gitthreads import UsageError, times
from tests.branches.helpers import diverge

TYPED = {
    "ours": "---\ntags: [api, old]\n---\n# Thread: Gateway\n\nStatus: open\n",
    "block list": "---\ntitle: Gateway\ntags:\n  - api # mine\n  - Old\n---\n# Gateway\n",
    "label": "Gateway\r\n=======\r\n\r\n**Tags:** `api`, `old`\r\n\r\n## Context\r\nText",
    "both": "---\ntags: api, old\n---\n# Gateway #\nTags: [old]\n",
    "no heading": "Tags: old, api\n\nSome text\n",
}


@pytest.mark.parametrize("title", ["Idle timeouts", "Fix #118: [WIP] *x* ##", "- Thread: 时间"])
@pytest.mark.parametrize("name", TYPED)
def test_the_title_and_tags_change_wherever_they_are_kept(repo, store, name, title):
    repo.write(".planning/threads/one.md", TYPED[name])
    repo.commit_all()
    store.edit("one", title=title, tags=["new", "API"], untags=["OLD"])
    thread = store.get("one")
    assert (thread.title, set(thread.tags), thread.status) == (title, {"api", "new"}, "open")
    assert store.verify("HEAD").ok


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_tags_change_with_no_entry_even_when_closed(repo, store, format):
    ref = store.open("Gateway", tags=["api"], format=format).id
    before = store.close(ref, "Done")
    after = repo.json("edit", ref, "--untag", "api", "--commit")["thread"]
    assert (after["tags"], after["entry_count"]) == ([], before.entry_count)
    assert "has no tag 'api'" in repo.run("edit", ref, "--untag", "api").stderr
    assert repo.git("status", "--porcelain") == ""
    for nonsense in ({}, {"title": " "}, {"tags": ["a"], "untags": ["A"]}):
        with pytest.raises(UsageError):
            store.edit(ref, **nonsense)


@pytest.mark.parametrize("format", ["silver", "kt"])
@pytest.mark.parametrize("both_retitle", [False, True])
@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_edits_merge_and_the_later_title_wins(
    repo, store, monkeypatch, format, both_retitle, command
):
    store.init()
    ref = store.open("Gateway", tags=["api", "old"], format=format).id
    base = repo.commit_all()

    def on_topic():
        later = times.now() + timedelta(minutes=1)
        with monkeypatch.context() as patch:
            patch.setattr(times, "now", lambda: later)
            store.edit(ref, title="Later", tags=["topic"], untags=["old"])

    def on_main():
        store.edit(ref, title="Earlier" if both_retitle else None, tags=["main"])
        store.append(ref, "Text")

    diverge(repo, on_topic, on_main)
    repo.git(command, "main", env={"GIT_EDITOR": "true"})
    thread = store.get(ref)
    assert (thread.title, set(thread.tags)) == ("Later", {"api", "topic", "main"})
    assert "Text" in [entry.content for entry in thread.entries]
    assert store.verify(base).ok


def test_a_thread_retitled_after_a_squash_is_still_one_thread(repo, store):
    store.init()
    repo.commit_all()
    repo.git("switch", "--create", "topic")
    store.open("Gateway", commit=True)
    repo.git("switch", "main")
    repo.git("merge", "--squash", "topic")
    store.append("gateway", "Text")
    repo.commit_all()
    repo.git("switch", "topic")
    store.edit("gateway", title="Idle timeouts", commit=True)
    repo.git("merge", "--no-edit", "main")
    thread = store.get("gateway")
    assert (thread.title, thread.entry_count) == ("Idle timeouts", 2)
