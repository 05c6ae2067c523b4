import os

import pytest

from gitthreads.system.spawn import Child

LARGE = bytes(range(256)) * 4096  # far more than a pipe holds


@pytest.mark.parametrize(
    ("script", "stdin", "expected"),
    [
        ("cat", b"", (0, b"", b"")),
        ("cat", LARGE, (0, LARGE, b"")),
        ("cat >&2; echo done; exit 3", LARGE, (3, b"done\n", LARGE)),
        ("exit 1", LARGE, (1, b"", b"")),
        ("kill -9 $$", b"", (-9, b"", b"")),
    ],
    ids=["empty", "stdout", "stderr", "input not read", "killed"],
)
def test_input_and_output_of_any_size_pass_without_deadlock(script, stdin, expected):
    assert Child(["sh", "-c", script], dict(os.environ)).communicate(stdin) == expected


def test_no_descriptor_is_left_open():
    before = os.listdir("/dev/fd")
    Child(["true"], dict(os.environ)).communicate(b"")
    with pytest.raises(FileNotFoundError):
        Child(["no-such-program"], dict(os.environ))
    assert os.listdir("/dev/fd") == before
