"""`init`, `doctor` and `verify` where a formatter runs."""

import re

import pytest

from tests.support.formatters import reformat

HOOK = "repos:\n  - repo: local\n    hooks:\n      - id: {}\n"


def advice(repo):
    findings = repo.json("doctor", status=None)["findings"]
    return [finding["hint"] for finding in findings if finding["check"] == "formatter"]


@pytest.mark.parametrize(
    ("name", "text", "file"),
    [
        (".prettierrc", "{}", ".prettierignore"),
        ("package.json", '{"devDependencies": {"prettier": "3"}}', ".prettierignore"),
        (".pre-commit-config.yaml", HOOK.format("prettier"), ".prettierignore"),
        (".pre-commit-config.yaml", HOOK.format("mdformat"), ".pre-commit-config.yaml"),
        (".pre-commit-config.yaml", HOOK.format("trailing-whitespace"), ".pre-commit-config.yaml"),
        (".mdformat.toml", "wrap = 80\n", ".mdformat.toml"),
    ],
)
def test_the_ignore_line_is_offered_until_it_is_there(repo, name, text, file):
    repo.write(name, text)
    said = repo.run("init").stderr
    [hint] = advice(repo)
    assert hint in said
    assert f" to {file}" in hint
    with (repo.path / file).open("a") as settings:
        settings.writelines(f"{line}\n" for line in re.findall("`(.*?)`", hint))
    assert advice(repo) == []


def test_doctor_keeps_prettier_away_and_restores_front_matter(repo, store):
    path = store.open("Drop __init__.py", tags=["x"]).path
    written = repo.read(path)
    assert advice(repo) == []
    reformat(repo, "mdformat")
    repo.write(".prettierrc", "{}")
    assert len(advice(repo)) == 2
    repo.run("doctor", "--fix", status=None)
    reformat(repo, "prettier")
    assert (repo.read(path), advice(repo)) == (written, [])


@pytest.fixture
def branch(repo, store):
    """The path of a thread that `main` has, with a ledger; another branch is checked out."""
    path = store.open("Drop __init__.py", context="Why").path
    text = "Drop *it* from __init__.py if a > 1.5 \nand then:\n* go\n\n```js\nf('x')\n```"
    store.append("drop", text, type="decision")
    store.append("drop", "A long note " * 12)
    summary = "In app.py, a *very* long summary that a formatter has to wrap"
    repo.run("ledger", "record", "--class", "a", "--site", "b", "--pr", "1", "--summary", summary)
    repo.commit_all()
    repo.git("switch", "--quiet", "--create", "tidy")
    return path


@pytest.mark.parametrize("formatter", ["prettier-wrap", "mdformat-wrap", "trailing-whitespace"])
def test_verify_accepts_reformatting(repo, branch, formatter):
    reformat(repo, formatter)
    assert {warning["kind"] for warning in repo.json("verify")["warnings"]} == {"reformatted"}


@pytest.mark.parametrize("formatter", ["prettier", "mdformat"])
def test_no_formatter_changes_a_name_in_an_entry(repo, store, formatter):
    texts = [
        *("edit pkg/__init__.py", "call __init__ or __new__", "**See __main__.py** and `__x__`"),
        *("src/*.py and lib/*.js", "2 * 3 * 4", "f(*args, **kwargs)", r"a\_b in __init__.py"),
    ]
    store.open("Names", context="Why")
    for text in texts:
        store.append("names", text)
    reformat(repo, formatter)
    assert [entry.content for entry in store.get("names").entries] == texts


def test_verify_says_where_a_formatter_changed_a_name(repo, store):
    path = store.open("Old", context="Why").path
    store.append("old", "edit NAME.py")
    repo.run("ledger", "record", "--class", "a", "--site", "b", "--pr", "1", "--summary", "__x__")
    repo.write(path, repo.read(path).replace("NAME", "__init__"))  # as earlier releases stored it
    base = repo.commit_all()
    reformat(repo, "prettier")
    errors = store.verify(base).errors
    assert [one.kind for one in errors] == ["entry-changed", "hit-changed"]
    assert all(one.line and "formatter swapped" in one.message for one in errors)


def test_verify_refuses_other_words_among_the_reformatting(repo, branch):
    reformat(repo, "prettier")
    formatted = repo.read(branch)
    for old, new in (("a > 1.5", "a < 1.5"), ("1.5", "15"), ("- go", "- stop"), ("f(", "g(")):
        repo.write(branch, formatted.replace(old, new))
        assert [one["kind"] for one in repo.json("verify", status=1)["errors"]] == ["entry-changed"]


@pytest.mark.parametrize("formatter", ["prettier-wrap", "mdformat"])
def test_a_reformatted_thread_merges_with_an_append(repo, store, branch, formatter):
    store.append("drop", "Tagged", tags=["x"])
    repo.run("init")
    repo.commit_all()
    repo.git("branch", "other")
    reformat(repo, formatter)
    repo.commit_all()
    repo.git("switch", "--quiet", "other")
    store.append("drop", "Keep it", corrects=1, tags=["y"], commit=True)
    repo.git("merge", "--no-edit", "tidy")
    thread = store.get("drop")
    assert (thread.entry_count, thread.tags) == (4, ("x", "y"))
    assert thread.entries[-1].targets("corrects") == [thread.entries[0].id]
