import csv
import difflib
import re
import shutil


def copies(shared, repo):
    """Each folder of real files, alone in the repository."""
    for source in [*sorted((shared / "corpus").glob("*/")), shared / "samples"]:
        for name in (".planning", ".aether"):
            shutil.rmtree(repo.path / name, ignore_errors=True)
            if (source / name).is_dir():
                shutil.copytree(source / name, repo.path / name, copy_function=shutil.copyfile)
        yield source.name


def test_states_are_as_expected(shared, repo, store):
    found = {}
    for name in copies(shared, repo):
        listing = store.list("all")
        assert listing.problems == []
        found |= {f"{name}/{thread.path}": thread.status for thread in listing}
    with open(shared / "corpus/EXPECTED.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert rows
    special = {"ambiguous": ("open", "in_progress"), "not_a_thread": (None,)}
    for row in rows:
        assert found.get(row["file"]) in special.get(row["state"], (row["state"],)), row["file"]


def test_append_and_close_remove_only_status_and_date(shared, repo, store):
    checked = 0
    for _ in copies(shared, repo):
        for summary in store.list("all"):
            if summary.format == "kt":
                continue
            before = repo.read(summary.path)
            if not summary.active:
                store.reopen(summary.id, "again")
            store.append(summary.id, "a note")
            assert store.close(summary.id, "over").resolution == "over"
            diff = difflib.ndiff(before.splitlines(), repo.read(summary.path).splitlines())
            removed = [line for line in diff if line.startswith("- ")]
            assert all(re.search("(?i)status|updated", line[:25]) for line in removed), removed
            checked += 1
    assert checked >= 20
