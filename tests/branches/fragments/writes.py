"""Every kind of write, chosen by a seed and made through the library."""

from contextlib import suppress

from gitthreads import Store, ThreadError
from gitthreads.knowledge.selecting import standing
from gitthreads.knowledge.standing import statements_of
from gitthreads.ledger import Ledger
from gitthreads.store.scan import thread_paths
from gitthreads.waits import Waits
from gitthreads.watch import Watch

FOLDER = ".gitthreads/fragments"
CLASSES = ("leak", "race")
# The same words again and again, which is what git's rename detection goes by.
_TEXTS = ("The pool in app.py is too small", "Two lines\n\n## Not a heading", "Long " * 150 + "end")
_KINDS = ("note", "decision", "finding", "question", "next", "dead-end", "constraint")


def fragments_in(repo):
    return sorted(str(path.relative_to(repo.path)) for path in repo.path.glob(f"{FOLDER}/*.txt"))


def start(store):
    store.open("Gateway", context="Requests are cut", tags=["old"])
    store.open("Report", format="kt")
    Waits(store).add("Canary", "it gates", until="file-exists:ok", expected_by="2031-01-01")


class Writes:
    """`rules` has what this writer promoted, and `has_opened` whether it started a thread."""

    def __init__(self, path, random, name):
        self.store = Store.discover(path, notify=lambda _: None)
        self.ledger = Ledger(self.store.repository)
        self.ledger.notify = lambda _: None
        self.random, self.name, self.count = random, name, 0
        self.entries, self.hits, self.rules, self.retired = [], [], [], []
        self.has_opened = False

    def make_one(self):
        self.count += 1
        self.mark = f"{self.name}x{self.count}"
        thread = self.store.get(self.random.choice(sorted(thread_paths(self.store.repository))))
        on_thread = (self.append, self.append, self.link, self.close_or_reopen, self.edit)
        others = (self.snooze, self.record, self.record, self.rule, self.rule, self.rarely)
        with suppress(ThreadError):  # the thread is resolved, or the like
            self.random.choice((*on_thread, *others))(thread)

    def text(self):
        return f"{self.random.choice(_TEXTS)}\n{self.mark}"

    def wrote(self, thread):
        self.entries.append((thread.path, thread.entries[-1]))

    def append(self, thread):
        kind, tags = self.random.choice(_KINDS), self.random.sample(["a", "b"], self.count % 2)
        self.wrote(self.store.append(thread.path, self.text(), type=kind, tags=tags))

    def link(self, thread):
        links = [{"answers": question.id} for question in thread.questions if question.open]
        links += [{"done": step.entry} for step in standing(statements_of(thread), "next")]
        links += [{"corrects": one.number} for one in thread.entries if one.type == "decision"]
        if not links:
            return self.append(thread)
        return self.wrote(self.store.append(thread.path, self.text(), **self.random.choice(links)))

    def close_or_reopen(self, thread):
        if not thread.active:
            return self.wrote(self.store.reopen(thread.path, self.text()))
        is_copy = thread.id != "gateway" and self.random.random() < 0.3
        options = {"duplicate_of": "gateway"} if is_copy else {"learn": True}
        return self.wrote(self.store.close(thread.path, self.text(), **options))

    def edit(self, thread):
        tag = self.random.choice(["a", "b", "old"])
        change = {"untags" if tag in thread.tags else "tags": [tag]}
        if self.random.random() < 0.5:
            self.store.edit(thread.path, **change)
        else:
            self.wrote(self.store.edit(thread.path, title=f"Title {self.mark}", **change))

    def snooze(self, _):
        when = f"2031-0{self.random.randint(2, 9)}-01"
        self.wrote(Waits(self.store).snooze("canary", when, author=self.mark))

    def record(self, _):
        name = self.random.choice(CLASSES)
        hit = self.ledger.record(name, "app.py", self.count, fix="abcdef1", thread=self.mark).hit
        self.hits.append(hit)

    def rule(self, thread):
        name = self.random.choice(CLASSES)
        if any(rule.class_name == name for rule in self.ledger.checklist()):
            self.retired.append(self.ledger.retire(name, self.mark, commit=False).retired)
        elif any(row.class_name == name for row in self.ledger.due(threshold=1)):
            text = f"Rule {self.mark}."
            self.rules.append(self.ledger.promote(name, text, threshold=1, commit=False).rule)
        else:
            self.record(thread)

    def rarely(self, thread):
        kind = self.random.choice(["open", "kt", "card", "redact"])
        if kind == "card":
            watch = Watch(self.store)
            watch.register("worker")
            card = watch.send("worker", self.text(), thread=thread.path)
            self.wrote(self.store.get(thread.path))
            if self.count % 2:
                watch.ack(card.id, "worker")
        elif kind == "redact":
            self.store.append(thread.path, f"{self.mark} has the password {self.mark}hunter")
            self.wrote(self.store.redact(thread.path, text=f"{self.mark}hunter").thread)
        else:
            number = {"id": f"KT-{ord(self.name)}{self.count:02}"} if kind == "kt" else {}
            self.store.open(f"Thread {self.mark}", **number)
            self.has_opened = True
