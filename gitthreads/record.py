"""Frozen, keyword-only dataclasses that do not import `dataclasses`.

That import and its code generation cost as much as starting Python, on every command. The
module's functions (`replace`, `asdict`, `fields`) still work on a Record.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


class _FieldsOnDemand:
    def __get__(self, _: object, owner: type[Record]) -> object:
        from dataclasses import make_dataclass

        fields = make_dataclass(owner.__name__, list(owner.field_names)).__dict__
        setattr(owner, "__dataclass_fields__", fields["__dataclass_fields__"])  # noqa: B010
        return fields["__dataclass_fields__"]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    field_names: ClassVar[dict[str, None]] = {}  # an ordered set

    def __init_subclass__(cls) -> None:
        cls.field_names = {**cls.field_names, **dict.fromkeys(cls.__annotations__)}
        setattr(cls, "__dataclass_fields__", _FieldsOnDemand())  # noqa: B010

    def __init__(self, **values: Any) -> None:
        names = self.field_names.keys()
        if values.keys() != names:
            kind = type(self)
            defaults = {name: getattr(kind, name) for name in names if hasattr(kind, name)}
            values = defaults | values
            if wrong := values.keys() ^ names:
                raise TypeError(f"{kind.__name__}: missing or unknown fields {sorted(wrong)}")
        self.__dict__.update(values)

    def __setattr__(self, name: str, _: object = None) -> None:
        from dataclasses import FrozenInstanceError

        raise FrozenInstanceError(f"cannot change the field {name!r}")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self) or not isinstance(other, Record):
            return NotImplemented
        return self._compared() == other._compared()

    def __hash__(self) -> int:
        return hash(tuple(value for value in self._compared() if not isinstance(value, dict)))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.field_names)
        return f"{type(self).__name__}({fields})"

    def _compared(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.field_names)
