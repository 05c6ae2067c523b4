"""The outline finds the headings that markdown-it finds."""

import pytest
from hypothesis import given, settings, strategies as st
from markdown_it import MarkdownIt

from gitthreads.formats.markdown.outline import Outline
from gitthreads.formats.parse import parse

_MARGIN = st.sampled_from(["", " ", "  ", "   "])
_BLOCKS = [
    ["# Title"],
    ["## Open Questions"],
    ["##\tContext ###"],
    ["### C#"],
    ["####### Too deep"],
    ["#hashtag"],
    ["Open questions:", "--"],
    ["**Next steps**", "==="],
    ["Some text", "on two lines."],
    ["Text", "    ## Four spaces"],
    ["> ## Quoted"],
    ["```", "## In a fence", "```"],
    ["~~~~sh", "# comment", "~~~", "~~~~"],
    ["<!--", "## In a comment", "-->"],
    ["***"],
]
_LISTS = ["- Item\n  ## In an item", "1. Item\n\n   ```\n   # Code\n   ```", "- Item\n ## After it"]


@st.composite
def documents(draw):
    blocks = []
    for block in draw(st.lists(st.sampled_from([*_BLOCKS, *_LISTS]), max_size=8)):
        if isinstance(block, str):
            blocks += [block, "The end of the list."]
        else:
            blocks.append("\n".join(draw(_MARGIN) + line for line in block))
    return "\n\n".join(blocks) + "\n"


def headings_by_markdown_it(text):
    tokens = MarkdownIt().parse(text)
    return [
        (token.map[0], tokens[at + 1].content)
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


@settings(max_examples=max(500, settings().max_examples))
@given(documents())
def test_the_headings_are_those_of_markdown_it(text):
    found = Outline(text.split("\n"), range(0), "a.md").headings
    assert [(heading.at, heading.text) for heading in found] == headings_by_markdown_it(text)


@pytest.mark.parametrize("margin", [" ", "  ", "   "])
def test_indented_questions_are_read(repo, store, margin):
    lines = [
        "# Thread: T",
        "## Context",
        "C",
        "## Open Questions",
        "- One?",
        "  - detail",
        "- Two?",
    ]
    repo.write(".planning/threads/t.md", "".join(f"{margin}{line}\n\n" for line in lines))
    thread = store.get("t")
    assert (thread.title, thread.context, thread.open_questions) == ("T", "C", ("One?", "Two?"))
    assert store.append("t", "Yes", answers=thread.questions[0].id).open_questions == ("Two?",)


def test_a_context_that_holds_an_indented_comment_stays_whole():
    context = "jobs:\n  # the slow one\n  test: x"
    data = f"# Thread: T\n\n## Context\n\n{context}\n\n## Sessions\n".encode()
    assert parse(data, "t.md", "t").thread.context == context


@pytest.mark.parametrize(
    "member",
    [
        "summary: `retry()` never ends",
        "owner: @sam",
        "load: %90",
        "summary: *very* slow",
        "summary: **very** slow",
        'summary: "Retry" never ends',
        "summary: [WIP] retries",
        "summary: > 5 tries",
        "summary: - none",
        "reviewers: [@sam, @kim]",
        "reviewers:\n  - @sam\n  - `kim`",
    ],
)
def test_front_matter_that_only_lacks_quotes_is_read(repo, store, member):
    repo.write(".planning/threads/t.md", f"---\n{member}\nstatus: active\ntags: [a]\n---\n# T\n")
    assert store.get("t").status == "in_progress"
    closed = store.close("t", "Done")
    assert (closed.status, closed.tags) == ("resolved", ("a",))
    assert member in repo.read(closed.path)


def test_the_line_that_cannot_be_read_is_named_not_one_that_can(repo):
    repo.write(".planning/threads/t.md", "---\nowner: @sam\nday: 1\ntags: [a\n---\n# T\n")
    assert "t.md:4: " in repo.run("list", status=4).stderr
