import pytest

OURS = [".planning/threads/t.md", ".aether/data/threads/KT-001.json"]
OTHERS = [".planning/STATE.md", ".aether/data/secret.json", ".aether/x/data/y", "app/data/z.json"]


def ignored(repo, paths):
    return repo.git("check-ignore", "--no-index", *paths, status=None).split()


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        (".aether/.gitignore", "data/"),
        (".aether/.gitignore", "*\r\n"),
        (".gitignore", ".planning/\n.aether\n"),
        (".gitignore", "data/\n.planning/*\n"),
        (".gitignore", ".planning/**\n*.json\n"),
        (".gitignore", ".*\n"),
        (".git/info/exclude", ".planning\n"),
    ],
)
def test_an_ignore_rule_gets_an_exception_for_the_threads_alone(repo, file, rules):
    repo.write(file, rules)
    for path in OTHERS:
        repo.write(path, "x")
    before = ignored(repo, OTHERS)
    warnings = [repo.run("open", "t", "--format", name).stderr for name in ("silver", "kt")]
    assert "gitthreads init" in "".join(warnings)
    assert "left out what git ignores" in repo.run("commit").stderr
    assert file in repo.run("init").stdout
    assert (ignored(repo, OURS), ignored(repo, OTHERS)) == ([], before)
    assert repo.read(file).startswith(rules)
    repo.run("commit")
    assert set(OURS) < set(repo.git("ls-files").splitlines())
    assert repo.json("init")["changes"] == []


def test_an_ignored_ledger_is_unignored(repo):
    repo.write(".gitignore", ".ai-dev-baseline/\n")
    repo.run("ledger", "record", "--class", "a", "--site", "a.py", "--pr", "1")
    repo.run("init")
    paths = [".ai-dev-baseline/patterns.md", ".ai-dev-baseline/other"]
    assert ignored(repo, paths) == paths[1:]


@pytest.mark.parametrize("attributes", [None, b"*.png binary\r\n", b"# caf\xe9\n*.sh text"])
def test_undo_leaves_no_trace_but_the_threads(repo, attributes):
    if attributes:
        repo.write(".gitattributes", attributes)
    repo.run("open", "t")
    repo.commit_all()
    config = repo.read(".git/config") + "[gitthreads]\n\tmergeDriver = false\n"
    repo.run("init")
    assert repo.git("check-attr", "merge", *OURS).count("gitthreads") == 2
    repo.run("init", "--undo")
    assert (repo.git("status", "--short"), repo.read(".git/config")) == ("", config)
    assert not (repo.path / ".aether").exists()
