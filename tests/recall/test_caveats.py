"""Whatever quotes a thread also says when it is from, and whether it still stands."""

import json

import pytest

from tests.support.secrets import github_token

FOLDER = ".planning/threads"
PLAN = """# Redis session cache

Sessions are kept in Redis, as set in `infra/cache.tf`.

## Decisions
- Use allkeys-lru for the session cache.
"""


def hook(repo, name, **event):
    reply = repo.run("hook", name, stdin=json.dumps({"cwd": str(repo.path), **event})).stdout
    return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def quotations(repo):
    return [
        repo.run("recall", "redis session cache").stdout,
        repo.run("why", "infra/cache.tf").stdout,
        hook(repo, "prompt", prompt="tune the redis session cache"),
    ]


@pytest.fixture
def plan(repo):
    repo.write("infra/cache.tf", 'engine = "redis"\n')
    repo.write(f"{FOLDER}/plan.md", PLAN)
    repo.git("add", "--all")
    repo.git("commit", "--message=Plan", "--date=2024-03-05T12:00:00")
    return repo


def test_a_thread_that_states_no_date_has_gits(plan):
    others = [plan.run("search", "redis").stdout, plan.run("show", "plan").stdout]
    for text in quotations(plan) + others:
        assert "2024-03-05" in text
        assert "undated" not in text and "unknown" not in text
    plan.write(f"{FOLDER}/2023-01-02-zebra.md", "# Zebra\n")
    assert "(open, 2023-01-02)" in plan.run("search", "zebra").stdout


def test_a_superseded_thread_names_its_successor(plan):
    plan.write(f"{FOLDER}/later.md", "# Memcached instead\n\nSupersedes: plan\n")
    for text in [*quotations(plan), hook(plan, "file", tool_input={"file_path": "infra/cache.tf"})]:
        assert "superseded by later" in text
    assert "Superseded by: later." in plan.run("resume", "plan").stdout
    assert "Superseded by" not in plan.run("resume", "later").stdout


def test_a_closed_copy_speaks_for_the_thread_left_behind(plan, store):
    closed = PLAN.replace("\n\n", "\n\nStatus: resolved\n\n", 1)
    plan.write(f"{FOLDER}/resolved/plan.md", f"{closed}\n## Resolution\nWe went without.\n")
    hits = store.recall("redis session cache")
    assert [(hit.id, hit.superseded_by) for hit in hits] == [
        ("resolved/plan", None),
        ("plan", "resolved/plan"),
    ]
    told = hook(plan, "prompt", prompt="tune the redis session cache")
    assert "We went without" in told
    assert "- plan:" not in told


@pytest.mark.parametrize("format", ["silver", "kt"])
def test_neither_side_of_a_disagreement_is_given_as_settled(repo, store, format):
    repo.write("infra/cache.tf", 'engine = "redis"\n')
    name = store.open("Redis session cache", format=format).id
    first = store.append(name, "Expire in 1 h", type="decision", files=["infra/cache.tf"])
    for text in ("Expire in 2 h", "Expire in 3 h"):
        store.append(name, text, corrects=first.entries[-1].id)
    for text in [*quotations(repo), hook(repo, "file", tool_input={"file_path": "infra/cache.tf"})]:
        assert text.count("disputed") == 2


def test_what_stands_in_typed_sections_comes_with_a_hit(repo, store):
    repo.write(
        f"{FOLDER}/styles.md",
        "# Admin styles\n\n## Survey\nTemplates use no Tailwind utilities.\n\n"
        "## Notes\n- **Do not** switch the stylesheet architecture.\n\n"
        "## What we tried\n- Inline variables: the editor broke.\n\n## Verdict\nKeep tokens.\n",
    )
    [hit] = store.recall("tailwind utilities")
    assert [(quote.kind, quote.text) for quote in hit.standing] == [
        ("verdict", "Keep tokens."),
        ("constraint", "Do not switch the stylesheet architecture."),
        ("dead-end", "Inline variables: the editor broke."),
    ]
    [hit] = store.recall("stylesheet architecture")
    assert sum("architecture" in quote.text for quote in hit.entries + hit.standing) == 1


def test_a_closed_threads_non_goals_no_longer_stand(repo, store):
    sections = "## Non-goals\n- Dark mode\n\n## Do not reopen\n- The logo\n"
    repo.write(f"{FOLDER}/styles.md", f"# Admin styles\n\nStatus: resolved\n\n{sections}")
    assert [quote.text for quote in store.recall("admin")[0].standing] == [
        "Do not reopen: The logo"
    ]


def test_a_search_snippet_masks_a_secret(repo, store, stores_secrets):
    store.open("Deploys", context=f"The deploy key is {github_token()}")
    assert store.search("deploy key")[0].snippet == "The deploy key is [secret]"


def test_a_header_that_is_the_goal_is_said_once(repo, store):
    about = "An assessment that was run before the next milestone began."
    repo.write(f"{FOLDER}/survey.md", f"# Survey\n\n**Context:** {about}\n\n## Scores\nHigh.\n")
    assert store.resume("survey").count(about) == 1


ROADMAP = """# Roadmap

Portico signs people in, and stays small.

## Limits

- Do not turn Portico into a gateway, or take on Kerberos, SCIM or themes.
"""


@pytest.mark.parametrize(
    ("prompt", "speaks"),
    [
        ("add SCIM provisioning for customers", True),
        ("let staff enrol with Kerberos tickets", True),
        ("bump the Portico version number", False),
        ("list the themes of this essay", False),
        (f"explain this log: {'connection reset by peer ' * 9} SCIM", False),
    ],
)
def test_a_name_that_only_a_constraint_mentions_brings_it_up(repo, prompt, speaks):
    repo.write(f"{FOLDER}/roadmap.md", ROADMAP)
    assert ("Do not turn Portico" in hook(repo, "prompt", prompt=prompt)) == speaks
