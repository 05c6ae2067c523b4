from tests.support.github import github  # noqa: F401
from tests.support.quick_gh import quick_gh  # noqa: F401
