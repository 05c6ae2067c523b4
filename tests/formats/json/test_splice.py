import json

import pytest

from gitthreads.formats.json.splice import Container

LAYOUTS = [{"indent": 2}, {"indent": 4}, {"indent": "\t"}, {}, {"separators": (",", ":")}]
DEEP = {"content": "a", "links": {"to": {"id": 1}}}


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("kept", ["bc", "ac", "ab"])
def test_removing_any_member_leaves_the_layout(layout, kept):
    top = Container(json.dumps(dict.fromkeys("abc", DEEP), **layout))
    (gone,) = set("abc") - set(kept)
    assert top.remove(top[gone]) == json.dumps(dict.fromkeys(kept, DEEP), **layout)


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("own", [[], [{"content": "b"}]])
def test_an_item_from_another_file_is_indented_to_fit(indent, own):
    here = Container(json.dumps({"entries": own}, indent=indent)).child("entries")
    there = Container(json.dumps([DEEP], indent=3).replace("\n", "\r\n"))
    text = here.replace_items([(source, item) for source in (here, there) for item in source.items])
    assert text == json.dumps({"entries": [*own, DEEP]}, indent=indent)


def test_a_line_break_inside_a_string_is_not_indented():
    there = Container('[\n {"content": "a\n b"}\n]')
    text = Container("[\n    1\n]").replace_items([(there, there[0])])
    assert json.loads(text, strict=False) == [{"content": "a\n b"}]
