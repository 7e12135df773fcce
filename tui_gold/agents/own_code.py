"""From a student's file, class or function to a method. This is the one way in for their code."""

from inspect import isclass

from tui_gold.accepts import OwnCode
from tui_gold.agents.rule_file import rule_from_file, rule_from_function
from tui_gold.agents.student_class import method_of
from tui_gold.agents.student_trial import try_class, try_file
from tui_gold.student.source import holds_a_rule, read_source


def load_own_code(name: str) -> OwnCode:
    own, code = OwnCode(name), name.code if isinstance(name, OwnCode) else None
    if isclass(code):
        own.method = method_of(try_class(str(name), code))
    elif code:
        own.method = rule_from_function(str(name), code)
    elif holds_a_rule(source := read_source(name)):
        own.method = rule_from_file(str(name), source)
    else:
        own.method = method_of(try_file(str(name), source))
    return own
