"""Public names that are imported on first use, so that importing a package costs nothing."""

from collections.abc import Callable
from importlib import import_module


def lazy_exports(package: str, modules: dict[str, str]) -> Callable[[str], object]:
    """A module `__getattr__`. `modules` maps each module to its names, separated by spaces."""

    def resolve(name: str) -> object:
        for module, names in modules.items():
            if name in names.split():
                return getattr(import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return resolve
