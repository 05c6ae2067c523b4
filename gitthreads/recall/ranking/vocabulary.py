"""What is known about words before any store is read. Five threads cannot say which are common."""

# ruff: noqa: SIM905  (a list would take a line for each word)

# Grammar and courtesy, which name no topic. Contractions are here as they fold: `don t`.
STOP_WORDS = frozenset(
    """
    a about again all also am an and any anything are aren as at be because been being both but by
    can cannot could couldn d did didn do does doesn doing don each either else even ever for from
    had has hasn have haven having he hello her here hey hi him his how however i if in into is isn
    it its itself just let lets ll m may maybe me might much must my no nor not of oh ok okay on or
    our ours please quite rather re really s shall she should shouldn so some something such sure t
    than thank thanks that the their them then there these they this those though thus to too us ve
    very was wasn we were what whatever when where whether which while who whom whose why will with
    won would wouldn yeah yep yes yet you your
    """.split()
)
# The same in Chinese, where each is a character inside a run.
STOP_CHARACTERS = frozenset("的了吗呢吧啊我你们們这這那请請把是么麼")

# Words that anyone types to a coding agent, in any project. One form stands for all of its stem.
EVERYDAY_WORDS = """
    able above actually add after ago agree ahead allow almost along already always amend another
    answer anyway app apply approach around ask assume available avoid away awesome back bad base
    before begin behavior behaviour below best better between big bit bottom branch break bring
    broke broken bug build bump button call care carry case cause change changelog check choose ci
    class clean cleanup clear close code come command comment commit compare complete confirm
    conflict consider continue cool copy correct cover create current data day debug decide default
    delete dependency deploy describe detail diff different directory doc docstring document done
    double down draft drop during early easy edit empty end enough ensure entire error every
    everything exactly example exist expect explain extra fail failure false far fast faster feature
    feel few field figure file final find fine finish first fix folder follow forget format found
    full function further general get git give go goes gone good got great green guess handle happen
    hard help helper high hold idea implement important improve include info information inside
    install instead investigate issue item job keep kind know large last later latest leave left
    less lgtm like line lint linter list little local log long look lot low made main make many
    master matter mean merge message method mind minor minute miss mistake moment more morning most
    move name need never new next nice note nothing now number off often old once one only open
    option order other out output over own page part pass people perfect pick place plan point
    possible pr prefer pretty previous print probably problem proceed project proper pull push put
    question quick read readme ready real reason rebase recent redo refactor release remember remove
    rename replace repo repository request rerun rest result return revert review rewrite right run
    running said same save say script second see seem send sense set several ship short show simple
    simplify since skip slow slower small sorry sort sound specific squash stage start stash state
    status step still stop store stuff suggest suite summarise summarize summary support switch take
    talk task tell test text thing think thought three through tidy time today todo together
    tomorrow top true try turn two type typo under understand undo unit until unused up update use
    user using usual value variable verify version via wait walk want warning way week well went
    whole within without wonder word work write written wrong wrote yesterday
    """.split()
