"""Giving a student's methods their arguments: by name where that is known, or else in order."""

import re
from annotationlib import Format
from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from operator import itemgetter
from typing import Any

from tui_gold.settings import our_name_for
from tui_gold.student.blame import Misfit
from tui_gold.student.source import METHODS

OF_INIT = ("n_states", "n_actions", "alpha", "gamma", "epsilon")
FIVE = ("obs", "action", "next_obs", "reward", "done")
SIX = ("obs", "action", "next_obs", "next_action", "reward", "done")
_OTHER_NAMES = {
    "n_states": "num_states nstates obs_n state_size states ns",
    "n_actions": "num_actions nactions act_n action_size actions na",
    "epsilon": "e_greed",
}
# Of `learn`'s arguments. Any other is a state.
_FORMS = {
    "reward": re.compile(r"rew|^r(_?t?\d?|p)$"),
    "action": re.compile(r"act|move|(^|_)a(_|\d|t?$|p$)"),
    "done": re.compile(r"done|termin(ated|al$)|finish|over|(^|_)end|^d$|^term$"),
}
_MEANING = {other: ours for ours, others in _OTHER_NAMES.items() for other in others.split()}


def signature(function: Callable[..., Any]) -> Signature:
    """Its annotations may name types that only a type checker imports."""
    return Signature.from_callable(function, annotation_format=Format.FORWARDREF)


def construct(agent_class: type, values: dict[str, Any], seed: int) -> Any:
    """`values` has those of `OF_INIT`. It gets a `seed` too, if it asks for one."""
    if lacking := [method for method in METHODS if not hasattr(agent_class, method)]:
        raise Misfit(f"the class {agent_class.__name__} has no method {lacking[0]}")
    parameters = signature(agent_class).parameters
    names = {_meaning(name): name for name in parameters}
    seeded = {names["seed"]: seed} if "seed" in names else {}
    # What is not known by its name goes, in order, to the parameters that are left.
    named = {names[ours]: values[ours] for ours in OF_INIT if ours in names}
    left = [values[ours] for ours in OF_INIT if ours not in names]
    others = [name for name in parameters if name not in named and name not in seeded]
    in_order: list[Any] = []
    if all(
        parameters[name].kind is Parameter.POSITIONAL_OR_KEYWORD for name in others[: len(left)]
    ):
        named |= dict(zip(others, left, strict=False))
        in_order = left[len(others) :]
    else:
        in_order, named = [values[ours] for ours in OF_INIT], {}
    try:
        signature(agent_class).bind(*in_order, **named, **seeded)
    except TypeError:
        raise Misfit(f"__init__ must take (self, {', '.join(OF_INIT)})") from None
    return agent_class(*in_order, **named, **seeded)


def learn_in_our_order(learn: Callable[..., Any]) -> tuple[Callable[..., Any], bool]:
    """Returns a function of `FIVE` or of `SIX`, and whether it is of six."""
    in_order = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    parameters = signature(learn).parameters.values()
    names = [each.name.lower() for each in parameters if each.kind in in_order]
    required = sum(each.kind in in_order and each.default is each.empty for each in parameters)
    is_open = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    if required == len(SIX) and "trunc" in names[len(FIVE)]:  # Gymnasium's; no update needs it.
        return learn_in_our_order(partial(learn, **{list(signature(learn).parameters)[5]: False}))
    has_six = len(names) >= len(SIX) and _roles(names[: len(SIX)])
    ours = SIX if required == len(SIX) or has_six else FIVE
    if required > len(ours) or (len(names) < len(ours) and not is_open):
        raise Misfit(
            f"learn must take (self, {', '.join(FIVE)}), or for SARSA (self, {', '.join(SIX)})"
        )
    theirs = _roles(names[: len(ours)]) or ours
    if theirs == ours:
        return learn, ours is SIX
    # Many courses put the reward before the next state.
    reordered = itemgetter(*map(ours.index, theirs))
    return lambda *step: learn(*reordered(step)), ours is SIX


def _roles(names: list[str]) -> tuple[str, ...] | None:
    """Our name for each of five or six, if theirs show that. The earlier of two states is `obs`."""
    roles = [next((k for k, form in _FORMS.items() if form.search(n)), "obs") for n in names]
    if "done" not in roles and roles[-1:] == ["obs"]:
        roles[-1] = "done"
    for role in ("obs", "action"):
        places = [place for place, each in enumerate(roles) if each == role]
        if len(places) == 2:
            is_swapped = re.search("next|new", names[places[0]])
            roles[places[0 if is_swapped else 1]] = f"next_{role}"
    return tuple(roles) if sorted(roles) == sorted(SIX if len(names) == 6 else FIVE) else None


def _meaning(name: str) -> str:
    return _MEANING.get(name.lower()) or our_name_for(name) or name
