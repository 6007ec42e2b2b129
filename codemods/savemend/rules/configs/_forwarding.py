"""Whether Keras's own keys get through a class's constructors."""

import ast

from savemend.facts import objects
from savemend.facts.constructors import Step
from savemend.facts.saving import fate
from savemend.inference import classes
from savemend.rules.configs._config_reading import BASE_ARGUMENTS, Config
from savemend.syntax import signatures
from savemend.syntax.scopes import reads_of
from savemend.syntax.tree import last_name, parent


def closed_steps(config: Config) -> list[Step]:
    """The constructors that keep Keras's own keys from reaching Keras."""
    if config.is_automatic and config.generation == 2:
        return []
    wanted = (config.keys & BASE_ARGUMENTS) - config.handled
    is_open_ended = config.reaches_keras and objects.concrete_base(config.cls) is not None
    closed = []
    for step in config.steps:
        wanted -= {parameter.arg for parameter in signatures.named(step.method)}
        kwargs = step.method.args.kwarg
        if kwargs and not step.forwards and (reads_of(kwargs) or step.passed.keys() & wanted or not step.call):
            break
        if (wanted or is_open_ended) and not step.forwards:
            closed.append(step)
    return closed if closed and config.is_read else []


def swallowed(config: Config, step: Step) -> list[ast.keyword]:
    """The arguments that the project passes, and that end in `**kwargs` which go nowhere."""
    heirs = filter(None, (classes.own_method(heir, "__init__") for heir in classes.subclasses(config.cls)))
    calls = [*fate.creations(config.cls).calls, *(call for method in heirs for call in classes.super_calls(method))]
    calls += [c for heir in classes.subclasses(config.cls) for c in fate.creations(heir).calls]
    calls += filter(None, (earlier.call for earlier in config.steps[: config.steps.index(step)]))
    named = {
        p.arg
        for cls in classes.family(config.cls)
        for m in classes.methods(cls)
        for p in signatures.named(m)
        if m.name == "__init__"
    }
    own = {parameter.arg for parameter in signatures.named(step.method)}
    keywords = (keyword for call in calls for keyword in call.keywords if keyword.arg)
    found = [
        k for k in keywords if k.arg not in (own if last_name(getattr(parent(k), "func", k)) == "__init__" else named)
    ]
    return found if step.method.args.kwarg else []


def can_forward(config: Config, step: Step) -> bool:
    """False if the base would refuse something that is dropped today, or would give two layers one name."""
    if step.method.args.kwarg and any(map(signatures.has_splat, config.creations)):
        return False
    dropped = swallowed(config, step)
    keys = config.keys - config.parameters.keys() if step.method.args.kwarg else set()
    names = [ast.unparse(keyword.value) for keyword in dropped if keyword.arg == "name"]
    return keys | {str(keyword.arg) for keyword in dropped} <= BASE_ARGUMENTS and len(set(names)) == len(names)
