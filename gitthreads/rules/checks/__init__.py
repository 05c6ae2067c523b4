"""One module for each check. Its `breaches(value, scope, work)` says where some work breaks it."""

from gitthreads.knowledge.rule_terms import FORBID, FORBID_COMMAND, NO_EDIT, REQUIRES
from gitthreads.rules.checks import forbid, forbid_command, no_edit, requires

BREACHES = {
    FORBID: forbid.breaches,
    FORBID_COMMAND: forbid_command.breaches,
    NO_EDIT: no_edit.breaches,
    REQUIRES: requires.breaches,
}
