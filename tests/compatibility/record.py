"""Records this version as a release: `python -m tests.compatibility.record`.

It runs under pytest for the fixtures: an empty home, and the mock GitHub.
"""

import pytest

from gitthreads import __version__
from tests.compatibility import stored
from tests.compatibility.tour import Tour


def test_record(review, home):
    folder = stored.RELEASES / __version__
    assert not folder.exists(), "raise __version__, or delete its folder if it is not yet on main"
    tour = Tour(review)
    tour.fill_repository()
    files = stored.dump(stored.pack(review.repo, home), review.repo)
    tour.damage_repository()
    folder.mkdir(parents=True)
    (folder / "stored.json").write_text(files, "utf-8")
    (folder / "surface.txt").write_text("\n".join(sorted(tour.facts)) + "\n", "utf-8")


if __name__ == "__main__":
    raise SystemExit(pytest.main([__file__, "--quiet"]))
