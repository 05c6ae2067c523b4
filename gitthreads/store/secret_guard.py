"""Warning of a secret in text that is about to be stored, or refusing it."""

from collections.abc import Mapping

from gitthreads.config.git_config import GitConfig
from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.formats.document import Draft
from gitthreads.formats.edit import Edit
from gitthreads.formats.fields import wait_values
from gitthreads.git.repository import Repository
from gitthreads.secrets import find_secrets, secrets_allowed


def screen(
    repository: Repository,
    fields: Mapping[str, str | None],
    refusal: type[GitthreadsError] = UsageError,
) -> str | None:
    """Say which field holds a secret, without quoting it. Raises, unless you chose `warn`."""
    for name, text in () if secrets_allowed.get() else fields.items():
        for _, _, shape in find_secrets(text or ""):
            cause = f"{name} holds what looks like {shape}"
            if GitConfig(repository).get("secrets") != "warn":
                raise refusal(
                    f"{cause}, so nothing was written",
                    hint="leave it out, or say where it is kept; "
                    "if it is no secret, run the command with --allow-secret",
                )
            return cause
    return None


def texts_of(change: Draft | Edit) -> dict[str, str | None]:
    """Every text that a write to a thread would store, by the name that a message gives it."""
    wait: Mapping[str, str | None]
    texts: dict[str, str | None] = {}
    if isinstance(change, Draft):
        wait, texts = wait_values(change.wait), {"the context": change.context}
        texts["the author"] = change.author
    else:
        wait = change.fields
        if entry := change.entry:
            texts = {"the entry": entry.content, "the author": entry.author}
            texts["an attribute"] = " ".join(map(str, entry.attributes.values()))
    texts |= {f"the wait's `{name}`": text for name, text in wait.items()}
    return {"the title": change.title, "a tag": " ".join(change.tags), **texts}
