"""KT JSON threads."""

import json
import re
from collections.abc import Callable, Mapping, Sequence

from gitthreads import times
from gitthreads.errors import FileError
from gitthreads.formats.document import Document, Draft
from gitthreads.formats.edit import Batch
from gitthreads.formats.encoding import decode
from gitthreads.formats.fields import read_tags, read_wait, wait_values, with_ids
from gitthreads.formats.json.splice import Container
from gitthreads.formats.json.text import load_json
from gitthreads.formats.links import linked, take_anchors
from gitthreads.formats.markdown.header import known_status
from gitthreads.formats.references import find_references
from gitthreads.model import Entry, Status, Summary, Thread, standing_resolutions
from gitthreads.text import first_line

_ENTRY_KEYS = ("timestamp", "author", "type", "content")
_STRING = r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?'


class KtDocument(Document):
    def __init__(self, data: bytes, path: str, thread_id: str) -> None:
        self.source = decode(data, path)
        values = load_json(self.source.text, path)
        if not isinstance(values, dict):
            raise self._error("a JSON thread must be one object", 0)
        self.values = values
        self.states_id = "id" in values
        self.entries = linked(self._read_entries())
        self.summary = self._summarise(path, thread_id)

    def question_id(self, number: int) -> str:
        return self._open_questions()[number - 1].id

    def apply_batch(self, batch: Batch) -> bytes:
        runs: dict[int, list[object]] = {
            following.number - 1 if following else len(self.entries): list(map(entry_json, run))
            for following, run in batch.runs()
        }
        text = self.source.text
        if runs and not self.entries:
            text, runs = _extend(text, "entries", runs[0][:1]), {1: runs[0][1:]}
        if any(runs.values()) and (listed := Container(text).child("entries")):
            text = listed.inserted(runs)
        edit, resolution = batch.edit, batch.resolution
        if edit.title:
            text = Container(text).set("title", edit.title, after="id")
        if edit.untags:
            kept = [tag for tag in self.thread.tags if tag not in edit.untags]
            text = Container(text).set("tags", [*kept, *edit.tags])
        elif edit.tags:
            known = [] if isinstance(self.values.get("tags"), list) else self.thread.tags
            text = Container(_extend(text, "tags", [*known, *edit.tags])).fitted("tags")
        fields = dict(edit.fields)
        if resolution and edit.status == Status.RESOLVED:
            text = Container(text).set("status", "closed")
            text = Container(text).set("closed", resolution.timestamp, after="status")
        elif edit.status and not self.thread.active:
            fields |= {"status": "open", "closed": None}
        previous = "owner"
        for name, value in fields.items():
            top = Container(text)
            if value is not None:
                text, previous = top.set(name, value, after=previous), name
            elif item := top.find(name):
                text = top.remove(item)
        return self.source.encode(text)

    def entry_line(self, entry: Entry) -> int | None:
        listed = Container(self.source.text).child("entries")
        return self._line_at(listed.items[entry.number - 1].start) if listed else None

    def predicate_line(self) -> int | None:
        item = Container(self.source.text).find("predicate")
        return self._line_at(item.start) if item else None

    def without_entries(self, indexes: Sequence[int]) -> bytes:
        text = self.source.text
        for index in sorted(indexes, reverse=True):
            if listed := Container(text).child("entries"):
                text = listed.remove(listed.items[index])
        return self.source.encode(text)

    def rewritten(self, change: Callable[[str], str], entries: Mapping[int, Entry]) -> bytes:
        text = self.source.text
        for number, entry in entries.items():
            old = entry_json(self.entries[number - 1])
            for key, value in entry_json(entry).items():
                if value != old.get(key) and (listed := Container(text).child("entries")):
                    text = listed.enter(listed.items[number - 1]).set(key, value)

        def changed(found: re.Match[str]) -> str:
            value = json.loads(found["string"])
            same = found["colon"] or change(value) == value
            return found[0] if same else json.dumps(change(value), ensure_ascii=False)

        listed = Container(text).child("entries")
        start, end = (listed.start, listed.end) if listed else (0, 0)
        before, after = (re.sub(_STRING, changed, part) for part in (text[:start], text[end:]))
        return self.source.encode(before + text[start:end] + after)

    def with_id(self, thread_id: str) -> bytes:
        if not self.states_id:
            return self.source.data
        return self.source.encode(Container(self.source.text).set("id", thread_id))

    def _line_at(self, offset: int) -> int:
        return self.source.text.count("\n", 0, offset) + 1

    def _open_questions(self) -> list[Entry]:
        answered = {target for entry in self.entries for target in entry.targets("answers")}
        return [e for e in self.entries if e.type == "question" and e.id not in answered]

    def _build_thread(self) -> Thread:
        unanswered = {entry.number for entry in self._open_questions()}
        asked = (entry for entry in self.entries if entry.type == "question")
        return Thread(
            **vars(self.summary),
            context=self.entries[0].content if self.entries else "",
            entries=self.entries,
            open_questions=tuple(first_line(entry.content) for entry in self._open_questions()),
            questions=with_ids((first_line(e.content), e.number in unanswered) for e in asked),
            status_as_written=self._text("status"),
            uids=self.uids,
        )

    @property
    def uids(self) -> tuple[str, ...]:
        return tuple(str(e.attributes["uid"]) for e in self.entries[:1] if "uid" in e.attributes)

    def _summarise(self, path: str, thread_id: str) -> Summary:
        entries = self.entries
        title, written, opened = map(self._text, ("title", "status", "opened"))
        wait = read_wait(self.values)
        status = known_status(written) or Status.OPEN
        standing = standing_resolutions(entries)
        resolution = standing[-1].content if standing else self._text("resolution")
        activity = times.latest(opened, self._text("closed"), *(e.timestamp for e in entries))
        tags = tuple(dict.fromkeys(read_tags(self.values.get("tags"))))
        why = (wait.why if wait else None) or ""
        text = "\n".join([title or "", why, *tags, *(entry.content for entry in entries)])
        return Summary(
            id=thread_id,
            title=title or (wait and wait.what) or thread_id,
            format="kt",
            status=status,
            tags=tags,
            created=times.find_date(opened),
            updated=times.find_date(activity),
            last_activity=activity,
            entry_count=len(entries),
            path=path,
            wait=wait,
            resolution=resolution if status == Status.RESOLVED else None,
            references=find_references(text, thread_id),
            opened=opened,
        )

    def _read_entries(self) -> list[Entry]:
        listed = self.values.get("entries")
        if not isinstance(listed, list | None):
            raise self._member_error("entries", "a list")
        if not isinstance(self.values.get("tags"), list | str | None):
            raise self._member_error("tags", "a list")
        entries = []
        for number, item in enumerate(listed or [], 1):
            if not isinstance(item, dict) or not isinstance(item.get("content"), str):
                raise self._entry_error(number, 'must be an object with a "content" text')
            for key in _ENTRY_KEYS:
                if not isinstance(item.get(key), str | None):
                    raise self._entry_error(number, f'has a "{key}" that is not text')
            attributes = {key: item[key] for key in item if key not in _ENTRY_KEYS}
            anchors = take_anchors(attributes)
            entries.append(
                Entry(
                    timestamp=item.get("timestamp"),
                    author=item.get("author") or "unknown",
                    type=item.get("type") or "note",
                    content=item["content"],
                    attributes=attributes,
                    anchors=anchors,
                    number=number,
                    prose=False,
                )
            )
        return entries

    def _text(self, key: str) -> str | None:
        value = self.values.get(key)
        if isinstance(value, str):
            return value
        if value is not None and key in ("title", "status"):
            raise self._member_error(key, "text")
        return None

    def _member_error(self, key: str, kind: str) -> FileError:
        item = Container(self.source.text).find(key)
        return self._error(f'"{key}" must be {kind}', item.start if item else 0)

    def _entry_error(self, number: int, cause: str) -> FileError:
        entries = Container(self.source.text).child("entries")
        offset = entries.items[number - 1].start if entries else 0
        return self._error(f"entry {number} {cause}", offset)

    def _error(self, cause: str, offset: int) -> FileError:
        line = self._line_at(offset)
        return FileError(
            cause, path=self.source.path, line=line, hint="fix it, or restore it from git"
        )


def entry_json(entry: Entry) -> dict[str, object]:
    return {**{key: getattr(entry, key) for key in _ENTRY_KEYS}, **entry.stored_attributes}


def new_kt(draft: Draft, thread_id: str) -> bytes:
    first = Entry(
        timestamp=draft.timestamp,
        author=draft.author,
        type="note",
        content=draft.context or draft.title,
        # On the line before the next entry, so that plain git cannot add another thread's there.
        attributes={**draft.attributes, "uid": draft.uid(thread_id)[:16]},
    )
    values = {
        "id": thread_id,
        "title": draft.title,
        "opened": draft.timestamp,
        "status": "open",
        "tags": [],
        **{name: value for name, value in wait_values(draft.wait).items() if name != "id"},
        "entries": [entry_json(first)],
    }
    text = json.dumps(values, ensure_ascii=False, indent=2) + "\n"
    return Container(Container(text).set("tags", list(draft.tags))).fitted("tags").encode()


def _extend(text: str, key: str, values: list[object]) -> str:
    for value in values:
        top = Container(text)
        listed = top.child(key)
        text = listed.append(value) if listed else top.set(key, [value])
    return text
