import json

import pytest

from gitthreads import FileError

PATH = ".aether/data/threads/KT-007.json"
THREAD = {
    "id": "KT-007",
    "colony": {"size": 1.50, "nested": [1, {"deep": None}]},
    "title": "Café",
    "opened": "2026-04-15",
    "status": "open",
    "tags": ["a"],
    "entries": [
        {"timestamp": "2026-04-15T09:00:00", "author": "x", "type": "question", "content": "Why?"}
    ],
}
LAYOUTS = [{"indent": 2}, {"indent": 4}, {"indent": "\t"}, {}, {"separators": (",", ":")}]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS[:4], ids=str)
def test_edits_follow_the_layout_of_the_file(repo, store, layout, newline):
    def saved(values):
        return (json.dumps(values, ensure_ascii=False, **layout) + "\n").replace("\n", newline)

    repo.write(PATH, saved(THREAD))
    store.append("KT-007", "naïve", tags=["b"], answers=1)
    store.close("KT-007", "over")
    values = json.loads(repo.read(PATH))
    assert repo.read(PATH) == saved(values)
    assert [key for key in values if key != "closed"] == list(THREAD)
    assert (values["status"], values["closed"]) == ("closed", values["entries"][-1]["timestamp"])
    assert values["entries"][1]["answers"] == store.get("KT-007").entries[0].id


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_nothing_is_taken_out_of_the_text(repo, store, layout):
    before = json.dumps(THREAD, **layout).replace("1.5", "1.50")
    repo.write(PATH, before)
    store.close("KT-007", "over")
    assert store.reopen("KT-007", "again").status == "open"
    after = repo.read(PATH)
    cut = before.rindex("}", 0, -1) + 1
    assert after.startswith(before[:cut])
    assert after.endswith(before[cut:])


@pytest.mark.parametrize(
    "text", ["{}", '{"entries": null, "tags": "a, b"}', '{\n "entries": []\n}']
)
def test_missing_keys_are_added(repo, store, text):
    repo.write(PATH, text)
    before = store.get("KT-007")
    thread = store.append("KT-007", "x", tags=["c"])
    assert (thread.title, thread.entry_count, thread.tags) == ("KT-007", 1, (*before.tags, "c"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"title": "x",\n}', (2, 3), "not valid JSON"),
        ("", (1,), "empty"),
        ("[]", (1,), "must be one object"),
        ('{\n"entries": 3}', (2,), "must be a list"),
        ('{"entries": [\n{"content": "a"},\n{"content": 1}]}', (3,), "entry 2"),
        ('{"entries": [],\n"entries": []}', (2,), "twice"),
        ('{\n<<<<<<< HEAD\n"a": 1\n=======\n>>>>>>> x\n}', (2,), "merge conflict"),
        ('{"a": ' + "[" * 70 + "]" * 70 + "}", (None,), "limit of 64"),
        ("[" * 100_000, (None, 1), "limit of 64|not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_damage_is_named_and_never_written_over(repo, store, text, line, cause):
    repo.write(PATH, text)
    with pytest.raises(FileError, match=cause) as caught:
        store.append("KT-007", "x")
    assert caught.value.line in line
    assert repo.read(PATH) == text


def test_keys_that_only_another_tools_index_had_are_saved(repo, store):
    repo.write(PATH, json.dumps(THREAD))
    own = {"next_id": 8, "threads": [{"id": "KT-007", "priority": "high"}]}
    repo.write(".aether/data/threads/index.json", json.dumps({"version": 1, **own}))
    for text in ("one", "two"):
        store.append("KT-007", text)
    [saved] = (repo.path / ".git/gitthreads").glob("index-keys-*.json")
    assert json.loads(saved.read_text()) == own
