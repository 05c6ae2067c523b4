"""Secrets that a branch adds to threads or the ledger."""

from collections.abc import Iterator

from gitthreads.branches.report.changes import Changes
from gitthreads.secrets import secrets_in_file
from gitthreads.store import paths
from gitthreads.text import shell_word


def new_secrets(changes: Changes) -> Iterator[tuple[str, int, str]]:
    """(path, line, message) for each. The message never quotes the secret."""
    seen = {secret for text in changes.texts(0).values() for _, secret, _ in secrets_in_file(text)}
    for path, text in changes.texts(1).items():
        found = {secret: (line, shape) for line, secret, shape in reversed(secrets_in_file(text))}
        for line, shape in sorted({found[secret] for secret in found.keys() - seen}):
            step = "take it out"
            if paths.is_thread_path(thread := changes.fragments.targets.get(path, path)):
                step = f"run `gitthreads redact {shell_word(paths.id_of(thread))}`"
            yield path, line, f"this looks like {shape}; if it is real, revoke it and {step}"
