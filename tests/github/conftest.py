from tests.support.github import github  # noqa: F401
