import pytest
from hypothesis import given, strategies as st

from gitthreads.citations.fingerprint import Code
from gitthreads.citations.mentions import find_mentions
from gitthreads.git.repository import Repository
from gitthreads.knowledge.citing import from_attributes, to_attributes
from gitthreads.knowledge.statement import Reference


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is in lb.tf:41.", "lb.tf:41"),
        ("(`lib/a.ex:268-273`),", "lib/a.ex:268-273"),
        ("**`a/__init__.py`**", "a/__init__.py"),
        ("a/\\_\\_init\\_\\_.py", "a/__init__.py"),
        ("see _src/a.py_.", "src/a.py"),
        ("[the limit](../../src/a.py#L3-L5)", "src/a.py:3-5"),
        ("[guide](/docs/my%20guide.md#usage)", "docs/my guide.md"),
        ("`docs/my guide.md`", "docs/my guide.md"),
        ("`app/(auth)/[id].tsx`", "app/(auth)/[id].tsx"),
        ("tests/test_a.py::test_one", "tests/test_a.py"),
        ("./src/a.py:3:14: error", "src/a.py:3"),
        ("The Dockerfile, then", "Dockerfile"),
        ("in .gitignore", ".gitignore"),
        ("under `src/hooks/`", "src/hooks/"),
        ("超时在src/a.py:3里", "src/a.py:3"),
        ("https://github.com/us/app/blob/main/src/a.py#L3", "src/a.py:3"),
        ("**src/a.py** and src/*.js", "src/a.py"),
        ("**src/hooks/**", "src/hooks/"),
        ("**Look at src/a.py**.", "src/a.py"),
        ("Is it *src/a.py*? Or src/b.py?", "src/b.py"),
        ("${HOME}/src/a.py", "src/a.py"),
        ("ROOT/src/a.py", "src/a.py"),
    ],
)
def test_a_path_is_found(tmp_path, text, expected):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").touch()
    text = text.replace("ROOT", str(tmp_path))
    (tmp_path / ".git/config").write_text('[remote "origin"]\n\turl = git@github.com:us/app.git\n')
    found = find_mentions(Repository.discover(tmp_path), text, ".planning/threads")
    assert expected in map(str, found)


@pytest.mark.parametrize(
    "text",
    [
        "Version 1.2.3, e.g. 4/5 and/or more",
        "https://github.com/them/app/blob/main/src/a.py https://example.com/a.py",
        "../../../outside.py ~/.ssh/config .git/config",
        ".planning/threads/other.md",
        "In src/**/*.py, `src/**` or src/*/models.py.",
        "tests/test_*.py *.lock **/setup.py src/\\*.py src/v?.py",
        "src/{a,b}.py src/{a,b}/c.py src/<name>.py src/<name>/c.py",
    ],
)
def test_other_text_is_not(tmp_path, text):
    assert find_mentions(Repository("/repo", str(tmp_path)), text, ".planning/threads") == []


@given(st.text("ab./`:1-#L%09\t\n ()<>]\\_"))
def test_no_text_gives_a_name_that_leaves_the_repository(text):
    for name, *_ in find_mentions(Repository("/repo", "/repo/.git"), text, "a/b"):
        assert name.isprintable() and name[0] != "/" and ".." not in name.split("/")


@given(st.text("ab `:1,", min_size=1), st.booleans())
def test_any_name_is_stored_and_read_back(name, has_lines):
    lines = (1, 2) if has_lines else None
    reference = Reference(name, lines, Code(b"a\nb\n").fingerprint(lines))
    assert from_attributes(to_attributes([reference])) == [reference]


@given(st.lists(st.sampled_from([b"a", b"b", b"c"]), min_size=1, max_size=20), st.data())
def test_lines_are_found_after_others_are_put_above(lines, data):
    first = data.draw(st.integers(1, len(lines)))
    last = data.draw(st.integers(first, len(lines)))
    fingerprint = Code(b"\n".join(lines)).fingerprint((first, last))
    assert Code(b"\n".join([b"new", b"", *lines])).find(fingerprint, (first, last)) == (
        first + 2,
        last + 2,
    )


@pytest.mark.parametrize(
    ("text", "path"),
    [
        *(
            (form.format(path), path)
            for form in ("see {} now", "`{}`", "({}).", "[it]({})", "见{}里")
            for path in (
                *("app/blog/[slug]/page.tsx", "app/(shop)/cart/page.tsx:3", "src/配置.py:3"),
                *("app/[[...all]]/a.ts", "pages/[id].vue", "src/données/a.py", "app/(.)pic/a.ts"),
            )
        ),
        (r"app/\[id\]/a.ts", "app/[id]/a.ts"),
        ("文档/a.md", "文档/a.md"),
        ("src/配置/", "src/配置/"),
        ("src/<name>.py or src/{a,b}.py", None),
    ],
)
def test_no_part_of_a_path_is_cited_by_itself(tmp_path, text, path):
    found = set(map(str, find_mentions(Repository("/repo", str(tmp_path)), text)))
    assert {one for one in found if one.strip("见里") == one and one != ".py"} == {path} - {None}
