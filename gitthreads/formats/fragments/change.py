"""One edit to a thread, to a fragment's values and back."""

import re
from typing import Any

from gitthreads import times
from gitthreads.formats.edit import Edit
from gitthreads.formats.fragments.text import Fragment
from gitthreads.formats.links import take_anchors
from gitthreads.formats.traits import traits_of
from gitthreads.model import CLOSING_FIELDS, ENTRY_TYPES, Entry, Status, Summary, Thread

# Never the predicate: a reviewer looks for that in the thread's own file.
_FIELDS = ("expected_by", *CLOSING_FIELDS)
_ENTRY_KEYS = ("timestamp", "author", "type", "content")
_TEXTS = ("thread", "uid", "type", "time", "author", "after", "status", "title", "was due", "learn")
_KINDS = {**dict.fromkeys(_TEXTS, str), "tags": list, "untags": list}
_KINDS |= {"attributes": dict, "fields": dict}
_STATUSES = {"started": Status.IN_PROGRESS, "reopened": Status.IN_PROGRESS}
_STATUSES |= {"resolved": Status.RESOLVED}


class Change:
    """`after` is the id of the last entry that its writer saw, and `was_due` the deadline."""

    def __init__(self, fragment: Fragment) -> None:
        self.fragment = fragment
        _check(fragment)
        self.uid, self.after, self.was_due = map(self._text, ("uid", "after", "was due"))
        self.reopens = self._text("status") == "reopened"
        self.edit = Edit(
            self._entry(),
            status=_STATUSES.get(self._text("status")),
            tags=self._list("tags"),
            untags=self._list("untags"),
            fields=self._dict("fields"),
            title=self._text("title") or None,
            learn="learn" in fragment.values,
        )

    def is_for(self, thread: Summary, uids: tuple[str, ...]) -> bool:
        """False if another thread has taken the name since."""
        if self.uid.isalnum():
            return not uids or any(uid.startswith(self.uid) for uid in uids)
        return self.uid in ("", thread.opened) or not thread.opened

    def _entry(self) -> Entry | None:
        if "type" not in self.fragment.values:
            return None
        attributes: dict[str, object] = {**self._dict("attributes")}
        return Entry(
            timestamp=self._text("time"),
            author=self._text("author"),
            type=self._text("type"),
            content=self.fragment.body,
            anchors=take_anchors(attributes),
            attributes=attributes,
        )

    def _text(self, name: str) -> str:
        return str(self.fragment.values.get(name, ""))

    def _list(self, name: str) -> list[str]:
        value = self.fragment.values.get(name)
        return value if isinstance(value, list) else []

    def _dict(self, name: str) -> dict[str, str | None]:
        value = self.fragment.values.get(name)
        return dict(value) if isinstance(value, dict) else {}


def values_of(edit: Edit, thread: Thread) -> dict[str, object]:
    """What the fragment for an edit of this thread holds, but for the entry's text."""
    values: dict[str, object] = {"thread": thread.path, "uid": uid_of(thread)}
    if edit.entry:
        values |= entry_values(edit.entry)
        values["after"] = thread.entries[-1].id if thread.entries else ""
    if edit.status:
        goes_on = "started" if thread.active else "reopened"
        values["status"] = "resolved" if edit.status == Status.RESOLVED else goes_on
    if thread.wait and "expected_by" in edit.fields:
        values["was due"] = thread.wait.expected_by
    values |= {"title": edit.title, "tags": list(edit.tags), "untags": list(edit.untags)}
    values |= {"fields": edit.fields, "learn": "yes" * edit.learn}
    return {name: value for name, value in values.items() if value}


def entry_values(entry: Entry) -> dict[str, object]:
    values = {"type": entry.type, "time": entry.timestamp, "author": entry.author}
    return {
        **values,
        **({"attributes": entry.stored_attributes} if entry.stored_attributes else {}),
    }


def uid_of(thread: Thread) -> str:
    """With no uid, a numbered thread is known by when it was opened, and any other by its path."""
    if thread.uids:
        return thread.uids[0][:16]
    opened = thread.opened or ""
    return opened if traits_of(thread).ids_are_numbered and not opened.isalnum() else ""


def _check(fragment: Fragment) -> None:
    values = fragment.values
    for name, value in values.items():
        if name not in _KINDS:
            raise fragment.error("it has a name that this release does not know")
        items: Any = value.values() if isinstance(value, dict) else value
        allowed = str | None if name == "fields" else str
        if not isinstance(value, _KINDS[name]) or not all(
            isinstance(item, allowed) for item in ([] if isinstance(items, str) else items)
        ):
            raise fragment.error(f"`{name}` has the wrong form")
    fields, attributes = values.get("fields", {}), values.get("attributes", {})
    assert isinstance(fields, dict) and isinstance(attributes, dict)
    if not fields.keys() <= set(_FIELDS):
        raise fragment.error(f"`fields` may hold only {', '.join(_FIELDS)}")
    for name in attributes:
        if not re.fullmatch(r"[^\s,()]+", name) or name in _ENTRY_KEYS:
            raise fragment.error("`attributes` has a name that no entry can hold")
    if values.get("status", "started") not in _STATUSES:
        raise fragment.error(f"`status` must be one of {', '.join(_STATUSES)}")
    if values.keys() <= {"thread", "uid", "tags", "untags"} and not fragment.body:
        return
    if values.get("type") not in ENTRY_TYPES or not values.get("author") or not fragment.body:
        raise fragment.error("its entry needs a type, an author and some text")
    moment = str(values.get("time"))
    if not (re.fullmatch(r"[0-9]{4}-[0-9T:.+Z-]+", moment) and times.parse_timestamp(moment)):
        raise fragment.error("`time` is not a timestamp")
