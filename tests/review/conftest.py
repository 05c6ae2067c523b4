import pytest

from tests.support.github import github  # noqa: F401
from tests.support.github_review import review  # noqa: F401
from tests.support.quick_gh import quick_gh  # noqa: F401


@pytest.fixture(autouse=True)
def gh(request):
    """The mock is asked directly, unless the test is marked `real_gh`."""
    if "github" in request.fixturenames and not request.node.get_closest_marker("real_gh"):
        request.getfixturevalue("quick_gh")
