"""What stands in a thread once corrections, answers and finished steps are followed. No I/O."""

from __future__ import annotations

from gitthreads.model import Entry, Thread

# A correction written as a plain note takes the place of what it corrects, except that it lifts a
# constraint or a dead end: "Redis is allowed after all" must not show as a prohibition.
_WHEN_CORRECTED = {"constraint": "decision", "dead-end": "finding", "resolution": "note"}


class Disagreement:
    """Different `answers` to one question, or `corrections` of one entry, that all still stand.

    `subject` is the entry that they are about, or None for a question typed by hand.
    """

    def __init__(self, kind: str, subject: Entry | None, sides: list[Entry]) -> None:
        self.kind = kind
        self.subject = subject
        self.sides = sides


class Standing:
    """Each list is oldest first, and holds the end of each chain of corrections.

    An entry is in one list at most. The sides of a disagreement are in their lists as well.
    """

    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self._replaced_by: dict[int, list[Entry]] = {}
        self._kinds = {entry.number: entry.kind for entry in thread.entries}
        corrections = self._links("corrects")
        for target, entry in corrections + self._links("settles"):
            self._replaced_by.setdefault(target.number, []).append(entry)
        for target, entry in corrections:
            if entry.kind == "note":
                kind = self.kind_of(target)
                self._kinds[entry.number] = _WHEN_CORRECTED.get(kind, kind)
        self._done_by = {
            step.number: entry
            for target, entry in self._links("done")
            for step in (target, *self.latest(target))
        }

    @property
    def constraints(self) -> list[Entry]:
        """These hold after the thread is closed too."""
        return self.of_kind("constraint")

    @property
    def next_steps(self) -> list[Entry]:
        """The steps that are not done, whether or not the thread is closed."""
        return [step for step in self.of_kind("next") if not self.done_by(step)]

    @property
    def decisions(self) -> list[Entry]:
        return self.of_kind("decision")

    @property
    def dead_ends(self) -> list[Entry]:
        return self.of_kind("dead-end")

    @property
    def findings(self) -> list[Entry]:
        return self.of_kind("finding")

    @property
    def disagreements(self) -> list[Disagreement]:
        found = []
        for entry in self.thread.entries if self._replaced_by else ():
            if len(self._replaced_by.get(entry.number, ())) > 1:
                found.append(Disagreement("corrections", entry, self.latest(entry)))
        asked = {entry.number: question for question, entry in self._links("answers")}
        answers: dict[object, list[Entry]] = {}
        for entry in self.thread.entries:
            if "answers" in entry.attributes:
                question = asked.get(entry.number) or str(entry.attributes["answers"])
                answers.setdefault(question, []).append(entry)
        for key, given in answers.items():
            if len(given) > 1:
                subject = key if isinstance(key, Entry) else None
                found.append(Disagreement("answers", subject, self.latest(*given)))
        return [one for one in found if len({_words(side) for side in one.sides}) > 1]

    @property
    def disputed(self) -> set[int]:
        """The numbers of the entries that are a side of a disagreement."""
        return {side.number for one in self.disagreements for side in one.sides}

    def of_kind(self, kind: str) -> list[Entry]:
        """The uncorrected entries of a kind. A text that was written twice comes once."""
        found = {
            _words(entry): entry
            for entry in self.thread.entries
            if self.kind_of(entry) == kind and not self.is_corrected(entry)
        }
        return sorted(found.values(), key=lambda entry: entry.number)

    def kind_of(self, entry: Entry) -> str:
        """The entry's kind, or for a note that corrects another, the kind that it takes on."""
        return self._kinds[entry.number]

    def is_corrected(self, entry: Entry) -> bool:
        return entry.number in self._replaced_by

    def done_by(self, step: Entry) -> Entry | None:
        return self._done_by.get(step.number)

    def latest(self, *entries: Entry) -> list[Entry]:
        """The uncorrected entries that these lead to: themselves, if nothing corrects them."""
        seen = {entry.number: entry for entry in entries}
        waiting = list(entries)
        while waiting:
            for later in self._replaced_by.get(waiting.pop().number, ()):
                if later.number not in seen:
                    seen[later.number] = later
                    waiting.append(later)
        return [seen[number] for number in sorted(seen) if number not in self._replaced_by]

    def _links(self, attribute: str) -> list[tuple[Entry, Entry]]:
        """(target, entry) for each entry that the attribute of another names."""
        linking = [entry for entry in self.thread.entries if attribute in entry.attributes]
        by_id = {entry.id: entry for entry in self.thread.entries} if linking else {}
        return [
            (by_id[target], entry)
            for entry in linking
            for target in entry.targets(attribute)
            if target in by_id
        ]


def _words(entry: Entry) -> str:
    return " ".join(entry.content.casefold().split()).rstrip(".")
