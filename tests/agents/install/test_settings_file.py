import json

from hypothesis import given, strategies as st

from gitthreads.agents.install.settings_file import JsonSettings
from gitthreads.formats.encoding import Source

GAPS = ["", "", " ", "\n", "\n  ", "\r\n\t", ' // a, "b"\n', "/* ,] */", "\n/* a\nb */\n"]
SCALARS = st.sampled_from([1, None, "a//b", '/* "', "\\", "é,"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("xy"), inner, max_size=2),
    max_leaves=4,
)
HOOKS = st.dictionaries(st.sampled_from("ABC"), st.lists(VALUES, max_size=2))
FILES = st.fixed_dictionaries({}, optional={"a": VALUES, "hooks": HOOKS, "z": VALUES})


def laid_out(value, gap):
    if isinstance(value, dict):
        parts = [f"{json.dumps(k)}{gap()}:{laid_out(v, gap)}" for k, v in value.items()]
        text = "{" + gap() + f",{gap()}".join(parts) + "}"
    elif isinstance(value, list):
        text = "[" + gap() + ",".join(laid_out(item, gap) for item in value) + "]"
    else:
        text = json.dumps(value, ensure_ascii=False)
    return gap() + text + gap()


@given(FILES, st.randoms(use_true_random=False), st.permutations("ABDS"))
def test_any_layout_gains_the_values_and_then_returns_to_its_bytes(values, random, order):
    text, empties = laid_out(values, lambda: random.choice(GAPS)), {}
    settings = JsonSettings(Source(text), "settings.json", True, empties)
    for event in "ABD":
        settings.append(("hooks", event), {"ours": [event]})
        values.setdefault("hooks", {}).setdefault(event, []).append({"ours": [event]})
    settings.set(("servers", "ours"), 1)
    values["servers"] = {"ours": 1}
    settings = JsonSettings(Source(settings.encode().decode()), "settings.json", True, empties)
    assert settings.get((), dict) == values
    added = {event: ("hooks", event, len(groups) - 1) for event, groups in values["hooks"].items()}
    for name in order:
        settings.remove(("servers", "ours") if name == "S" else added[name])
    assert settings.encode().decode() == text
    assert empties == {}


def test_a_removal_never_lets_a_comment_swallow_what_follows():
    settings = JsonSettings(Source('{"a": 1, // note\n  "b": 2}'), "settings.json", True, {})
    settings.remove(("b",))
    assert settings.encode() == b'{"a": 1 // note\n  }'
