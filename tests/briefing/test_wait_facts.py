import re

from gitthreads import Store
from gitthreads.waits import Waits


def test_a_wait_is_shown_with_its_what_owner_and_age(repo):
    repo.write(
        ".planning/threads/release.md",
        "---\nwhat: PR 118 review\nwhy: blocks us\nowner: agent-7\nopened_at: 2020-01-01\n"
        "predicate: gitthreads is file-exists:x\nexpected_by: 1h\n---\n# Release\n",
    )
    Waits(Store.discover(repo.path)).trust("gitthreads is file-exists:x")
    for words in (["list"], ["check", "--verbose"], ["hook", "warn"]):
        said = repo.run(*words, status=None, stdin="{}").stdout
        assert re.search(r"PR 118 review, owner agent-7, \d{4}d old", said), words
