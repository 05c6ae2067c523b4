import shutil
from pathlib import Path

import pytest

from gitthreads import FileError
from gitthreads.store.ledger_location import DEFAULT_PATH


def test_it_opens_the_pages_unless_given_a_folder(repo, store, tmp_path):
    store.open("Queue")
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    browser.chmod(0o755)
    index = repo.run("browse", env={"BROWSER": str(browser)}).stdout.strip()
    result = repo.json("browse", "--output", "a/b", env={"BROWSER": str(browser)})
    assert (tmp_path / "opened").read_text() == f"{Path(index).as_uri()}\n"
    assert Path(result["index"]).samefile(repo.path / "a/b/index.html")
    assert result["threads"] == 1


def test_what_cannot_be_read_is_named_and_the_rest_is_written(repo, store):
    store.open("Queue")
    repo.write(".aether/data/threads/KT-001.json", "{")
    repo.write(DEFAULT_PATH, "no markers\n")
    errors = repo.run("browse", "--output", "out", status=4).stderr
    for name in ("KT-001.json", DEFAULT_PATH):
        assert name in errors
        assert name in repo.read("out/index.html")
    assert "Queue" in repo.read("out/threads/queue.html")


def test_only_its_own_untouched_pages_are_removed(repo, store, tmp_path):
    threads = [store.open(title) for title in ("Gone", "Edited")]
    pages = Path(store.browse(tmp_path / "out").folder, "threads")
    shutil.copy(pages / "gone.html", pages / "copy.html")
    (pages / "edited.html").write_text("mine" + (pages / "edited.html").read_text())
    (pages / "other.html").write_text("")
    for thread in threads:
        (repo.path / thread.path).unlink()
    store.browse(tmp_path / "out")
    assert sorted(path.stem for path in pages.iterdir()) == ["copy", "edited", "other"]


@pytest.mark.parametrize("obstacle", ["file", "link", "linked folder", "not a folder"])
def test_it_replaces_nothing_of_another_programs(store, tmp_path, obstacle):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    out.mkdir()
    elsewhere.mkdir()
    if obstacle == "link":
        (out / "index.html").symlink_to(elsewhere / "new")
    elif obstacle == "linked folder":
        (out / "assets").symlink_to(elsewhere)
    else:
        (out / "index.html").write_text("mine")
    with pytest.raises(FileError) as refused:
        store.browse(out / "index.html" if obstacle == "not a folder" else out)
    assert "--output" in refused.value.hint
    assert len(list(out.iterdir())) == 1
    assert not list(elsewhere.iterdir())


def test_redact_deletes_the_default_pages(store):
    store.open("Queue")
    store.append("queue", "A private remark.")
    site = store.browse()
    store.redact("queue", 1)
    assert not Path(site.folder).exists()
