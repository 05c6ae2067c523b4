"""Timestamps, dates and durations as they are written in files."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from gitthreads.errors import UsageError

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_DATE_SPELLINGS = (
    rf"{_YEAR}\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?(?P<day>\d\d?)",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    rf"{_DAY}\.?[ -]{_MONTH},?[ -]{_YEAR}",
    rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    # 04/05/2026 could be either order, so slashes count only when one number must be the day.
    rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_YEAR}",
    rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-]{_YEAR}",
)


def now() -> datetime:
    """The local time, to the second, with its offset."""
    return datetime.now(UTC).astimezone().replace(microsecond=0)


def format_timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def find_date(text: str | None) -> str | None:
    """The first date in the text as YYYY-MM-DD, however it is spelled."""
    if not text:
        return None
    return _date_in(
        text[:10] if text[4:5] == "-" == text[7:8] and text[10:11] == "T" else text[:200]
    )


def update_day(heading: str) -> str | None:
    """The day of "2026-03-02: retries" or "Update, 2 March 2026", and not of a deadline."""
    day = _heading_day(heading)
    return day if day and day <= date.today().isoformat() else None


def coming_update_day(heading: str) -> str | None:
    """The day from which `update_day` will take this heading for an update."""
    day = _heading_day(heading)
    return day if day and not update_day(heading) else None


def _heading_day(heading: str) -> str | None:
    if not (heading[:1].isdigit() or heading.lower().startswith(("update", "status update"))):
        return None
    return find_date(heading) if "20" in heading else None  # spares compiling the spellings


@lru_cache(maxsize=4096)  # a store names the same days again and again
def _date_in(text: str) -> str | None:
    found = locate_date(text)
    return found[0] if found else None


def locate_date(text: str) -> tuple[str, int, int] | None:
    """A date in the text as YYYY-MM-DD, with where its spelling starts and ends."""
    start = next((at for at, char in enumerate(text[:200]) if char.isdigit()), None)
    if start is None:
        return None
    day = text[start : start + 10]
    if day[4:5] == "-" == day[7:8] and not text[start + 10 : start + 11].isdigit():
        try:  # the usual spelling, without compiling a pattern
            return date.fromisoformat(day).isoformat(), start, start + 10
        except ValueError:
            pass
    for spelling in _DATE_SPELLINGS:
        if found := re.search(rf"(?ai)(?<!\d){spelling}(?!\d)", text[:200]):
            month = found["month"].lower()
            number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
            try:
                return date(
                    int(found["year"]), number, int(found["day"])
                ).isoformat(), *found.span()
            except ValueError:
                continue
    return None


def latest(*written: str | None) -> str | None:
    """The latest of some dates and timestamps, as it was written."""
    dated = [(day, text) for text in written if text and (day := find_date(text))]
    if not dated:
        return None
    on_last_day = max(dated)[1]
    # A bare date has no hour to compare, so it wins only by naming a later day.
    if ":" not in on_last_day:
        return on_last_day
    return max((text for _, text in dated if ":" in text), key=instant)


def parse_timestamp(text: str) -> datetime | None:
    """An ISO 8601 date or time, with an offset only if the text has one."""
    try:
        return datetime.fromisoformat(text.strip().upper().replace(" UTC", "Z"))
    except ValueError:
        return None


def instant(text: str | None) -> float:
    """Seconds since 1970, for ordering; minus infinity when undated.

    A time with no offset counts as UTC, so that every machine gives the same order.
    """
    moment = parse_timestamp(text or "") or parse_timestamp(find_date(text) or "")
    if moment is None:
        return float("-inf")
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def parse_duration(text: str) -> timedelta | None:
    """`30s`, `45m`, `2h`, `1d`, `1w`, or several of them run together."""
    spelled = text.strip().lower()
    part = r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?([smhdw]) ?"
    if not re.fullmatch(f"(?:{part}){{1,5}}", spelled):
        return None
    parts = re.findall(part, spelled)
    return timedelta(seconds=sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in parts))


def parse_seconds(
    value: str | float, name: str, *, allow_zero: bool = False, maximum: float = 1e9
) -> float:
    """A number of seconds, or a duration such as `10m`. An error calls the value `name`."""
    try:
        seconds = float(value)
    except ValueError:
        duration = parse_duration(str(value))
        seconds = -1 if duration is None else duration.total_seconds()
    if 0 < seconds <= maximum or (allow_zero and seconds == 0):
        return seconds
    allowed = "of 0 or more" if allow_zero else "above 0"
    if seconds > maximum:
        allowed += f" and at most {format_span(maximum)}"
    raise UsageError(
        f"{name} must be a length of time {allowed}, not {value!r}",
        hint="use a number of seconds, or a duration such as 30s, 10m or 1h",
    )


def deadline(expected_by: str | None, opened_at: str | None) -> datetime | None:
    """When a wait is due, or None when that cannot be worked out.

    A date means the end of that day here, and a duration counts from `opened_at`.
    """
    written = (expected_by or "").strip()
    try:
        if ":" not in written and (day := find_date(written)):
            return datetime.combine(date.fromisoformat(day), time(23, 59, 59)).astimezone()
        if moment := parse_timestamp(written):
            return moment.astimezone()
        duration, opened = parse_duration(written), parse_timestamp(opened_at or "")
        if duration is None or opened is None:
            return None
        return (opened.astimezone() + duration).astimezone()
    except (OverflowError, ValueError, OSError):
        return None


def is_overdue(expected_by: str | None, opened_at: str | None) -> bool:
    """A deadline that cannot be worked out is overdue, so that it is not forgotten."""
    due = deadline(expected_by, opened_at)
    return due is None or due <= now()


def days_since(day: str) -> int:
    """Whole days from a YYYY-MM-DD date to today; never negative."""
    return max(0, (now().date() - date.fromisoformat(day)).days)


def format_span(seconds: float) -> str:
    """A length of time in its largest whole unit: `45s`, `3m`, `2h`, `5d`."""
    for unit in "dhm":
        if seconds >= _UNIT_SECONDS[unit]:
            return f"{int(seconds // _UNIT_SECONDS[unit])}{unit}"
    return f"{max(0, int(seconds))}s"
