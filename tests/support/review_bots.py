"""The known bots, acted out on the mock.

Each method is a generator that pauses between two posts, so a test can push in the middle. Only
the markers and key phrases are the bots' own; docs/reviews.md says where they come from.
"""

from tests.support.github import bot


class Actor:
    login = check = None

    def __init__(self, github, pull):
        self.github, self.pull, self.author = github, pull, bot(self.login)
        self._summary = None

    def do(self, action):
        for _ in getattr(self, action)(self.pull["headRefOid"]()):
            pass

    def comment(self, body):
        self.github.comment(self.pull, self.author, body)

    def summarise(self, body):
        if self._summary:
            self.github.edit(self._summary, body)
        else:
            self._summary = self.github.comment(self.pull, self.author, body)

    def review(self, head, body, inline=False):
        comments = []
        if inline:
            comments = self.github.add_thread(self.pull, self.author)["comments"][:1]
            comments[0]["originalCommit"] = {"oid": head}
        self.github.review(self.pull, self.author, "COMMENTED", head, body, comments)

    def report(self, head, conclusion, **output):
        runs = self.github.checks.get(head, [])
        runs[:] = [run for run in runs if run["name"] != self.check]
        self.github.check({"headRefOid": head}, self.check, conclusion, self.login, **output)

    def plus_one(self):
        self.pull["reactions"].clear()
        self.github.react(self.pull, self.author)

    def reply(self, thread):
        comment = self.github.reply(thread, self.author, "That settles it.")
        self.github.review(self.pull, self.author, "COMMENTED", comments=[comment])

    def start(self, head):
        yield self.report(head, None)


class Codex(Actor):
    login = "chatgpt-codex-connector"

    def table(self, head, status):
        self.summarise(
            "<!-- codex-pull-request-review-summary -->\n## Codex Review Summary\n\n"
            "| Review | Status | Commit | Review trigger |\n| --- | --- | --- | --- |\n"
            f"| 📝 **Code Review** | {status} | `{head[:7]}` | New commits |"
        )

    def start(self, head):
        yield self.table(head, "🔄 **Running** since <relative-time>now</relative-time>")

    def object(self, head):
        yield self.review(head, f"Some ideas.\n\n**Reviewed commit:** `{head[:10]}`", inline=True)
        yield self.table(head, "✅ **Completed** <relative-time>now</relative-time>")

    def approve(self, head):
        yield self.table(head, "✅ **Completed** <relative-time>now</relative-time>")
        yield self.plus_one()

    def refuse(self, head):
        yield self.comment("You have reached your Codex usage limits. Come back tomorrow.")


class CommentingCodex(Codex):
    def approve(self, head):
        named = f"**Reviewed commit:** `{head[:10]}`"
        yield self.comment(f"Codex Review: Didn’t find any major issues. Onward!\n\n{named}")
        yield from super().approve(head)


class Copilot(Actor):
    login = "copilot-pull-request-reviewer"

    def start(self, head):
        yield

    def object(self, head):
        yield self.review(head, "## Pull request overview\n\nIt adds a cart.", inline=True)

    def approve(self, head):
        yield self.review(head, "Copilot read both files and generated no new comments.")

    def refuse(self, head):
        yield self.review(head, "Copilot was unable to review this: the quota is spent.")


class CodeRabbit(Actor):
    login = "coderabbitai"
    recent = ""

    def walkthrough(self, head, notice=None, words=""):
        marker = f"auto-generated comment: {notice} by coderabbit.ai -->\n"
        box = f"<!-- This is an {marker}> {words}\n> {self.span(head)}\n<!-- end of {marker}"
        self.summarise(
            "<!-- This is an auto-generated comment: summarize by coderabbit.ai -->\n"
            f"{box if notice else ''}{self.recent}<!-- walkthrough_start -->\nIt adds a rate limit."
        )

    def span(self, head):
        return f"Looking at what changed between {'b' * 40} and {head}."

    def start(self, head):
        yield self.comment("<!-- This is an auto-generated reply by CodeRabbit -->\nOn my way.")
        yield self.walkthrough(head, "review in progress", "One moment.")

    def object(self, head):
        yield self.review(head, "**Actionable comments posted: 1**", inline=True)
        self.recent = ""
        yield self.walkthrough(head)

    def approve(self, head):
        self.recent = (
            "<!-- recent_review_start -->\nNo actionable comments were generated this time.\n"
            f"{self.span(head)}\n<!-- recent_review_end -->\n"
        )
        yield self.walkthrough(head)

    def refuse(self, head):
        yield self.walkthrough(head, "rate limited", "## Review limit reached")


class Bugbot(Actor):
    login, check = "cursor", "Cursor Bugbot"

    def object(self, head):
        yield self.review(head, "<!-- BUGBOT_REVIEW -->\nIt found 1 potential issue.", inline=True)
        yield self.report(head, "NEUTRAL")

    def approve(self, head):
        words = "<!-- BUGBOT_REVIEW -->\n✅ Bugbot reviewed your changes and found no new issues!"
        yield self.review(head, f"{words}\nSay `bugbot run` for more. Done for commit {head}.")
        yield self.report(head, "SUCCESS")

    def refuse(self, head):
        yield self.comment("<h3>Bugbot couldn't run - usage limit reached</h3>")
        yield self.report(head, "NEUTRAL")


class Greptile(Actor):
    login, check = "greptile-apps", "Greptile Review"

    def finish(self, head, score, more=""):
        named = f'Last reviewed commit: ["Fix it"](https://github.com/o/r/commit/{head})'
        yield self.plus_one()
        yield self.summarise(f"<h3>Confidence Score: {score}/5</h3>\n{more}\n<sub>{named}</sub>")
        yield self.report(head, "SUCCESS", summary="2 files reviewed, 0 comments added.")

    def object(self, head):
        yield from self.finish(head, 4, "<h3>Comments Outside Diff (1)</h3>\nThe total is stale.")

    def approve(self, head):
        yield from self.finish(head, 5)

    def refuse(self, head):
        yield self.review(head, "`worker` has reached the credit limit of this plan.")
        yield self.report(head, "NEUTRAL")


class DescribingGreptile(Greptile):
    def summarise(self, body):
        block = f"<!-- greptile_comment -->\n\n{body}\n\n<!-- /greptile_comment -->"
        self.pull["body"] = f"Adds a cart.\n\n{block}"
        self.pull |= {"editor": self.author, "lastEditedAt": self.github.now()}

    def object(self, head):
        yield from self.finish(head, 4, "<h2><a></a>Findings</h2>\n\n1. The total is stale.")


class Claude(Actor):
    login, check = "claude", "Claude Code Review"

    def finish(self, head, title, count):
        counts = f'{{"normal": {count}, "nit": 0, "pre_existing": 0}}'
        self.report(head, "NEUTRAL", title=title, text=f"<!-- bughunter-severity: {counts} -->")

    def object(self, head):
        yield self.finish(head, "The total is stale", 1)

    def approve(self, head):
        yield self.finish(head, "Code review found no issues", 0)
        yield self.comment("### Code review\n\nNo issues found this time.")

    def refuse(self, head):
        yield self.report(head, "NEUTRAL", title="Code review declined", summary="Spend limit.")


class Gemini(Actor):
    login = "gemini-code-assist"

    def start(self, head):
        yield self.comment("## Summary of Changes\n\nI'm currently reviewing this pull request.")

    def object(self, head):
        yield self.review(head, "## Code Review\n\nOne thing stands out.", inline=True)

    def approve(self, head):
        yield self.review(head, "## Code Review\n\nIt adds a cart. I have no feedback on it.")

    def refuse(self, head):
        yield self.comment("> [!WARNING]\n> You have reached your daily quota limit, sorry.")


ACTORS = [Codex, CommentingCodex, Copilot, CodeRabbit, Bugbot, Greptile, Claude, Gemini]
ACTORS += [DescribingGreptile]
