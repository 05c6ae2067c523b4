"""One visit to every command, which shows its JSON and exit codes and fills a repository."""

import json
import shlex

from tests.compatibility.surface import command_facts, json_facts, python_facts
from tests.support.github_review import CODEX

FAR = "2100-01-01T00:00:00Z"
COGOS_RECORD = {
    "id": "nightly",
    "what": "Nightly export",
    "why": "billing reads it",
    "predicate": "test -s export.csv",
    "opened_at": "2026-01-05T08:00:00Z",
    "expected_by": FAR,
    "owner": "agent-7",
}

# Each line is the exit code that a command gives there, and the command.
THREADS = f"""
0 init
0 open 'Gateway timeouts' --context 'Cut at 30 s in phase:3 — 网关' --tag api
0 append gateway 'The balancer idles out' --type finding
0 append gateway 'Is staging alike?' --type question
0 append gateway 'Who owns the balancer?' --type question
0 append gateway 'It is' --answers 2 --corrects 1 --tag ops
0 append gateway 'Send keep-alives\\n\\n## Every 10 s' --type decision
0 close gateway --resolution 'Keep-alives hold' --learn
3 close gateway --resolution Again
0 reopen gateway --reason 'It came back'
0 open 'Cut requests' --tag old
0 append cut-requests 'The pin is 4711' --type next
0 append cut-requests --done 1
0 redact cut-requests 1
0 edit cut-requests --title 'Requests are cut' --untag old
0 close cut-requests --duplicate-of gateway
0 log --type next
0 open 'Rate limits' --format kt --context 'Bursts starve the queue, see phase:3' --tag api
0 append KT-001 'Redis or memory?' --type question
0 append KT-001 Redis --type decision --answers 2
0 open 'Old flags' --format kt --context 'Which are used?'
0 open 'Slow start' --context 'It takes a minute'
0 close KT-002 slow-start --resolution 'Not needed'
0 list --all
0 show gateway
0 status KT-001
0 resume gateway
0 resume gateway --note 'Picked up'
0 search balancer
1 search absent
0 append gateway 'Keep the first line' --type constraint --file README.md:1
0 recall 'why does the balancer idle?'
1 recall absent
0 why README.md
1 why .gitattributes
0 suggest-close --phase 3
0 route gateway-timeouts
0 index
0 index --check
3 show absent
2 list --no-such-flag
0 add --id load --what 'Load test' --why 'it blocks' --predicate 'test -s "a: #b"' --expected-by 2h
0 add --id ci --format silver --what CI --why ship --until file-exists:ok --expected-by 2020-01-01
0 add --format kt --what Backup --why safety --until file-exists:backup.tar --expected-by {FAR}
0 snooze load {FAR}
1 check
1 wait load --max-secs 1 --interval 1
0 is file-exists:README.md
1 is file-exists:absent
0 import cogos ../cogos.json
0 trust nightly --yes
0 trust nightly --revoke
0 surface
0 handoff
0 commit
"""
LEDGER = """
11 ledger due
0 ledger record --class leak --site a.py:1 --pr 1 --thread T1 --summary 'Left open'
10 ledger record --class leak --site a.py:1 --pr 1 --thread T1
19 ledger record --class 'Not a class' --site a.py:1 --pr 1
12 ledger promote --class leak --rule 'Close it.'
0 ledger record --class leak --site b.py:2 --pr 2
0 ledger record --class race --site c.py --pr 2
0 ledger due
0 ledger promote --class leak --rule 'Close it.'
13 ledger promote --class leak --rule 'Close it.'
0 ledger promote --class race --rule 'Lock it.' --threshold 1
0 ledger retire --class race --reason 'Too vague'
0 ledger classes
0 ledger checklist
0 ledger stats --pr 2
0 ledger report
0 ledger verify
0 ledger threshold
0 ledger reclaim
0 browse --output ../pages
"""
RULES = """
0 append gateway 'Say no more' --type constraint --applies-to '*.md' --forbid 'sample\\b'
0 append KT-001 'It is generated' --type dead-end --applies-to '*.lock' --no-edit
0 append KT-001 'Remove nothing' --type constraint --forbid-command '^rm ' --requires '*'
0 retire KT-001 5 --reason 'No longer so'
0 rules
0 lint
1 lint --all
0 lint --history 9
1 audit
0 audit --usage
"""
# They are kept outside the repository, and so are in no release's stored files.
OTHER_STORES = """
0 open 'My staging box' --private
0 open 'Commit style' --personal
0 append staging 'It reboots nightly' --type finding
0 recall 'staging reboots'
0 handoff --private
0 link ../team
0 link
0 link --remove team
"""
BRANCHES = """
0 verify
0 diff
0 reconcile
0 list --everywhere
1 check --everywhere
0 show gateway --at HEAD
0 merge-driver README.md README.md README.md README.md
"""
WATCH = """
0 seat register worker --ring true --start true
0 seat register spare --ring false
0 send worker 'Read this' --thread gateway
0 send worker 'And this' --thread KT-001
0 send worker 'No hurry' --thread gateway --buffer
6 send spare Hello --thread gateway
5 send nobody Hello --thread gateway
0 seat ring worker
0 inbox --as worker
0 ack {card} --as worker
0 heartbeat --as worker --label beat -- true
0 heartbeat --list
0 roster
1 tick --as worker
0 heartbeat --stop beat
0 tick --log
0 seat reopen worker
0 seat reset worker
0 seat leave spare
"""
SET_UP = """
0 install codex
0 uninstall codex
0 install claude --mcp
0 install agents-md
0 install --dry-run
0 init --undo
1 doctor
0 doctor --fix
0 commit
"""
REVIEW = """
0 pr infer
10 pr observe
10 pr wait
0 pr begin
0 pr threads
0 pr remaining
0 pr plan
0 pr settle --plan ../plan.json
0 pr request-review
13 pr request-review
0 pr end
"""
# The last two stay unfolded, so that a release's stored files include fragments.
FRAGMENTS = """
0 init --fragments
0 append gateway 'This one is folded'
0 fold
0 append gateway 'This one waits' --type dead-end
0 ledger record --class race --site d.py --pr 3
"""
DAMAGED = """
4 list
4 show KT-099
1 verify
4 diff
4 doctor
18 ledger classes
18 ledger verify
"""


class Tour:
    def __init__(self, review):
        self.review, self.repo = review, review.repo
        self.facts = {*command_facts(), *python_facts()}
        self.visited = set()
        self._card = None

    def fill_repository(self):
        self.repo.write("../cogos.json", json.dumps({"version": 1, "threads": [COGOS_RECORD]}))
        self._visit(THREADS, LEDGER, RULES, BRANCHES)
        try:
            self._visit(WATCH)
        finally:
            self.repo.run("heartbeat", "--stop", "beat", status=None)
        self._visit(SET_UP)
        self.repo.commit_all()
        self.review.push()
        self.review.plan_file(self.review.fixed(self.review.finding()))
        self.review.github.review(self.review.pull, CODEX, "COMMENTED")
        self._visit(REVIEW, FRAGMENTS)
        self.repo.commit_all()

    def damage_repository(self):
        """What follows `fill_repository`, and is not stored."""
        self.repo.git("clone", "--quiet", ".", "../team")
        self._visit(OTHER_STORES)
        self.repo.write(".aether/data/threads/KT-099.json", "{")
        ledger = ".ai-dev-baseline/patterns.md"
        self.repo.write(ledger, self.repo.read(ledger).replace("PR #1 ", "PR #x "))
        self._visit(DAMAGED)

    def _visit(self, *scripts):
        for line in filter(None, "".join(scripts).splitlines()):
            status, command = line.split(" ", 1)
            words = shlex.split(command.replace("\\n", "\n").replace("{card}", self._card or ""))
            grouped = 2 if words[0] in ("ledger", "pr", "seat") else 1
            name = " ".join(words[:grouped])
            result = self.repo.run(*words[:grouped], "--json", *words[grouped:], status=int(status))
            self.visited.add(name)
            self.facts.add(f"exit {status}: {command}")
            if result.stdout:
                said = json.loads(result.stdout)
                self.facts.update(json_facts(f"json {name}: ", said))
                if name == "inbox":
                    # Not the first card: which one that is depends on the clock.
                    self._card = next(c["id"] for c in said["cards"] if c["thread"] == "KT-001")
