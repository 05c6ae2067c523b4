"""GSD's HANDOFF.json, turned into the markdown that a paused thread would hold."""

from gitthreads.errors import FileError
from gitthreads.formats.json.text import load_json

_SECTIONS = {
    "context_notes": "Context",
    "next_action": "Next action",
    "remaining_tasks": "Remaining work",
    "human_actions_pending": "Waiting on a person",
    "blockers": "Blockers",
    "decisions": "Decisions",
    "completed_tasks": "Completed",
}
_WORDS = ("name", "description", "action", "decision", "task", "title")
_REASONS = ("rationale", "context", "workaround", "progress")


def as_markdown(text: str, path: str) -> str:
    """Empty for an automatic checkpoint that says nothing."""
    saved = load_json(text or "{}", path)
    if not isinstance(saved, dict):
        raise FileError("not a JSON object", path=path, hint="fix or remove it")
    lines = []
    for key, heading in _SECTIONS.items():
        value = saved.get(key)
        if items := list(filter(None, map(_item, value if isinstance(value, list) else [value]))):
            lines += [f"## {heading}", *(f"- {item}" for item in items)]
    if not lines:
        return ""
    phase = " ".join(filter(None, (_item(saved.get(key)) for key in ("phase", "phase_name"))))
    header = [
        f"# Paused in phase {phase}" if phase else "# Paused work",
        f"Status: {_item(saved.get('status'))}",
        f"Updated: {_item(saved.get('timestamp'))}",
    ]
    return "\n".join([*header, *lines, ""])


def _item(value: object) -> str:
    if isinstance(value, dict):
        said = [value[key] for key in (*_WORDS, *_REASONS) if value.get(key)]
        value = " — ".join(map(str, said or value.values()))
    return " ".join(str(value or "").split())
