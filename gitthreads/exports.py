"""Public names that are imported on first use, so that importing a package costs nothing."""

from collections.abc import Callable
from importlib import import_module


def lazy_exports(
    package: str, modules: dict[str, str]
) -> tuple[list[str], Callable[[str], object]]:
    """Its `__all__` and `__getattr__`. `modules` gives each module's names, separated by spaces."""

    def resolve(name: str) -> object:
        for module, names in modules.items():
            if name in names.split():
                return getattr(import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return " ".join(modules.values()).split(), resolve
