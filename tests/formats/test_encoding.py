"""Threads that are not UTF-8: they read right, and their bytes never change."""

import io
import subprocess

import pytest

from gitthreads.branches.merge.by_file_type import merge
from gitthreads.cli.inputs import read_text
from gitthreads.errors import FileError, UsageError
from gitthreads.formats.encoding import decode

PATH = ".planning/threads/t.md"


def thread(context):
    return f"# Thread: Cache\n\nStatus: in_progress\n\n## Context\n\n{context}\n\n## Sessions\n"


@pytest.mark.parametrize(
    ("encoding", "context", "added"),
    [
        ("cp1251", "Привет мир", "plain"),
        ("cp1252", "The café is slow.", "plain"),
        ("cp1252", "It said “no” and didn’t retry.", "plain"),
        ("cp1252", "Ask Åsa", "plain"),
        ("cp932", "デプロイ後にキャッシュが消えない。", "plain"),
        ("utf-16", "Привет мир", "日本語"),
        ("utf-16-le", "Привет", "plain"),
        ("utf-16-be", "The café is slow.", "plain"),
        ("utf-32", "Привет мир", "日本語"),
    ],
)
def test_an_append_keeps_the_bytes_that_were_there(repo, store, encoding, context, added):
    before = thread(context).encode(encoding)
    file = repo.write(PATH, before)
    store.append("t", added)
    assert (store.get("t").context, store.get("t").entries[0].content) == (context, added)
    assert file.read_bytes().startswith(before)
    assert added in file.read_bytes().decode(encoding)


@pytest.mark.parametrize(
    ("encoding", "context", "added"),
    [
        ("cp1251", "Привет мир", "мир"),
        ("cp1252", "The café is slow.", "Ask José"),
        ("cp1252", "We naïvely retried.", "日本語"),
        ("cp932", "デプロイ後にキャッシュが消えない。", "café 🎉"),
    ],
)
def test_text_beyond_ascii_is_refused_with_a_command_that_works(
    repo, store, encoding, context, added
):
    file = repo.write(PATH, before := thread(context).encode(encoding))
    with pytest.raises(FileError, match="nothing was written") as caught:
        store.append("t", added)
    assert (caught.value.path, file.read_bytes()) == (PATH, before)
    subprocess.run(caught.value.hint.split("`")[1], shell=True, cwd=file.parents[2], check=True)
    assert file.read_bytes() == thread(context).encode()
    assert store.append("t", added).entries[0].content == added


def test_a_character_with_two_codes_is_not_rewritten(repo, store):
    text = thread("デプロイ後にキャッシュが消えない。髙橋さんに確認する。")
    before = text.encode("cp932").replace("髙".encode("cp932"), b"\xfb\xfc")
    assert before.decode("cp932") == text and before != text.encode("cp932")
    file = repo.write(PATH, before)
    with pytest.raises(FileError, match="nothing was written"):
        store.append("t", "plain")
    assert file.read_bytes() == before


def test_an_accent_far_into_a_file_is_read():
    text = thread("The cache is slow.\n" * 12_000 + "Ask José at the café.")
    assert decode(text.encode("cp1252"), PATH).text == text


def test_binary_data_is_not_text():
    with pytest.raises(FileError, match="binary data"):
        decode(bytes(50), PATH)


def test_a_conflict_between_encodings_keeps_the_bytes_of_both_sides():
    ours, theirs = "The café is slow.".encode("cp1252"), "日本語".encode()
    files = (thread("@").encode().replace(b"@", context) for context in (b"x", ours, theirs))
    merged = merge(*files, PATH)
    assert merged.conflict and ours in merged.data and theirs in merged.data


def test_sides_in_two_guessed_encodings_are_not_merged():
    def side(title, context, encoding):
        return f"# Thread: Cache\n\n## {title}\n\n{context}\n".encode(encoding)

    text = "Кэш не сбрасывается после установки."
    ours, theirs = side("Context", text, "cp1251"), side("Goal", text, "koi8-r")
    merged = merge(b"# Thread: Cache\n", ours, theirs, PATH)
    assert "different encodings" in merged.conflict
    assert text.encode("cp1251") in merged.data and text.encode("koi8-r") in merged.data


@pytest.mark.parametrize("command", ["show t", "resume t", "list", "search cache", "append t x"])
def test_a_guess_is_named(repo, command):
    repo.write(PATH, thread("Привет мир").encode("cp1251"))
    assert repo.run(*command.split()).stderr.count("1251, which is a guess") == 1


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_spoils_only_itself(repo, store, notices, mark):
    file = repo.write(PATH, before := mark + thread("Müller: caf@").encode().replace(b"@", b"\xe9"))
    assert store.get("t").context == "Müller: caf\ufffd" and f"{PATH}:7" in notices[0]
    with pytest.raises(FileError, match="nothing was written"):
        store.append("t", "plain")
    assert file.read_bytes() == before


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_standard_input_must_be_utf_8(monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("señor".encode(encoding))))
    with pytest.raises(UsageError, match="not UTF-8: line 1"):
        read_text("-")
