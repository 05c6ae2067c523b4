"""What a heading or a label says about the text under it, from the words that people use."""

from functools import lru_cache

# The first kind with a matching phrase wins. Phrases match whole words: `^` ties one to the start
# of the name and `$` to its end, and `*` lets a word go on. One in Chinese, Japanese or Korean
# matches anywhere.
_PHRASES = {
    "past": """archive, archived, ^obsolete, obsolete$, ^superseded, superseded$, outdated,
        ^old, previous next, previous step*, previous plan, original next, original plan,
        ^history, ^historical, no longer""",
    "constraint": """do not, don t, dont, never, must not, not to, not do, constraint*,
        invariant*, guardrail*, off limits, hands off, forbidden, prohibit*, non negotiable*,
        hard rule*, rule$, rules$, anti pattern*, antipattern*, avoid, ^warning*, ^caution,
        não fazer, não reabrir, restriç*, no hacer, restricci*, contraintes, ne pas,
        约束, 限制, 禁止, 不要, 制約, 제약, 금지""",
    "non-goal": """non goal*, nongoal*, out of scope, not in scope, not doing, won t do, won t fix,
        fora do escopo, fuera de alcance, 非目标, 不做""",
    "dead-end": """dead end*, what failed, ^failed, ^failures$, didn t work, did not work,
        doesn t work, does not work, tried, ruled out, eliminated, rejected, abandoned, discarded,
        disproved, disproven, refuted, falsified, ^attempts, false lead*, false start*,
        red herring*, ^why not, negative result*, descartad*, 已排除, 失败, 失敗, 실패""",
    "criteria": "done enough, done when, definition of done, criteria, acceptance$",
    "step": """next$, next for, next step*, next action*, next concrete, next up, up next,
        next session, next time, next move*, next task*, next recommend*, todo, todos, to do,
        to dos, ^remaining, remaining work, remains, s left, is left, action item*, open item*,
        open work, open tasks, ^pending, outstanding, ^still, not done, not yet done,
        to be done, ^resume, to resume, resuming, pick up, start here, to start, ^immediate,
        first step*, first action*, first investigation, próximo*, próxima*, pendências,
        pendientes, siguiente*, nächste*, prochaine*, 下一步, 待办,
        待研究, 后续, 次の, 다음, 할 일""",
    "finished": """^done, ^completed, ^shipped, ^finished, ^closed in, ^resolved, ^answered,
        was built, was done, we did, work done, work completed, already done, 已完成, 완료""",
    "question": """open question*, ^questions, unresolved, unknowns, undecided, open decision*,
        decision needed, decisions needed, pending decision*, decisions pending, to decide,
        perguntas, preguntas, offene fragen, 待确认, 待定, 疑问, 질문""",
    "blocker": "blocker*, ^blocked, waiting on, waiting for, bloqueio*, 阻塞",
    "verdict": """verdict, closeout, close out, ^closure, ^closing, conclusion*, ^outcome,
        ^resolution, bottom line, tl dr, tldr, judgment, judgement, root cause, conclusão, fazit,
        结论, 結論, 결론""",
    "decision": """decision*, decided, agreed, ^chosen, adopted, ^locked, decisão, decisões,
        entscheidung*, décision*, 决定, 决策, 決定, 결정""",
    "suggestion": """recommend*, suggested, proposed, ^plan$, action plan, ^sequence, ordering,
        ^tasks, ^steps, ^actions, backlog, follow up*, followup*, comes after""",
    "goal": "^goal$, ^goals$, ^objective*, ^purpose, ^aim$, ^objetivo*, ^ziel$, 目标, 目的, 목표",
    "state": """^status, current state, current focus, current status, where we are, ^state$,
        where things stand, ^hypothesis, left off, 现状, 현재""",
    "reference": """reference*, ^links, ^sources, ^related, see also, ^files, files$, pointers,
        ^metadata, 参考""",
}
_CLOSEOUT_WORDS = ("clos", "conclus", "outcome", "resolution", "fazit", "结论", "結論", "결론")


@lru_cache(maxsize=1024)
def kind_of_section(name: str) -> str:
    """One of the kinds above, or "" for a name that says nothing of the sort."""
    words = "".join(char if char.isalpha() else " " for char in name[:200].casefold()).split()
    spaced = f" ^ {' '.join(words)} $ "
    found = (kind for kind, phrases in _patterns() if any(map(spaced.__contains__, phrases)))
    return next(found, "")


def is_closeout(name: str) -> bool:
    """Whether a section of the kind `verdict` says how its thread ended."""
    return any(word in name.casefold() for word in _CLOSEOUT_WORDS)


def is_neutral(name: str) -> bool:
    """Whether a heading of constraints only says what they are, and adds nothing to their sense."""
    return name.casefold().rstrip("s").endswith(("constraint", "rule", "invariant", "guardrail"))


@lru_cache(maxsize=1)
def _patterns() -> list[tuple[str, list[str]]]:
    def pattern(phrase: str) -> str:
        if phrase[0] > "\u2e7f":
            return phrase
        return f" {phrase} ".replace("^", "^ ").replace("$", " $").replace("* ", "")

    return [
        (kind, [pattern(phrase.strip()) for phrase in phrases.split(",")])
        for kind, phrases in _PHRASES.items()
    ]
