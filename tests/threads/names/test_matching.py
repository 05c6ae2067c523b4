"""Which thread a REF means."""

import pytest

from gitthreads import ThreadError


@pytest.fixture
def threads(store):
    for title in ("Rapid retries", "Follow-up to KT-007", "Upgrade to 3.12", "Größe der Ablage"):
        store.open(title)
    store.open("Upload", id="phase-12-upload")
    store.open("Milestones", id="2026-05-28-path-to-done-milestones")


@pytest.mark.parametrize("ref", ["api", "phase-1", "KT-007", "kt7", "3.1", "ße", "tries"])
def test_no_writer_takes_part_of_a_word_or_number(repo, store, threads, ref):
    for write in (store.close, store.append, store.reopen):
        with pytest.raises(ThreadError, match="no thread matches"):
            write(ref, "Text")
    with pytest.raises(ThreadError, match="no thread matches"):
        store.route(f"close {ref}")


def test_a_writer_names_the_thread_unless_the_ref_was_exact(repo, threads):
    assert repo.run("append", "rapid-retries", "Text").stderr == ""
    assert repo.run("close", "retries", "--resolution=Done").stderr.count('"Rapid retries"') == 1


def test_words_inside_an_id_are_found_and_a_miss_suggests(repo, threads):
    assert "Milestones" in repo.run("resume", "path-to-done").stdout
    for ref in ("rapid-retires", "retries-rapid"):
        assert "did you mean rapid-retries?" in repo.run("show", ref, status=3).stderr


def test_a_kt_id_finds_its_thread_in_a_subfolder(repo, store):
    path = store.open("Seven", id="KT-7").path
    repo.write(".aether/data/threads/old/KT-007.json", repo.read(path))
    (repo.path / path).unlink()
    assert store.close("KT-007", "Done").id == "old/KT-007"
