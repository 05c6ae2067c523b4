"""How threads differ by format, for code that has a Thread and not its Document."""

from gitthreads.model import Status, Summary


class Traits:
    """Those of a markdown thread."""

    context_is_first_entry = False
    ids_are_numbered = False
    formatters_change_text = True
    status_after_append = Status.IN_PROGRESS


class KtTraits(Traits):
    context_is_first_entry = True
    ids_are_numbered = True
    formatters_change_text = False  # it is inside JSON strings
    status_after_append = Status.OPEN


def traits_of(thread: Summary) -> type[Traits]:
    return KtTraits if thread.format == "kt" else Traits
