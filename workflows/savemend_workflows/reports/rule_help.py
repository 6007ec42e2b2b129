"""What `savemend explain` prints."""

from savemend.engine.settings import unknown
from savemend.errors import UsageError
from savemend.rules import all_rules
from savemend_workflows.reports.terminal import Terminal


def render(name: str | None, terminal: Terminal) -> str:
    rules = all_rules()
    if name in rules:
        return f"{terminal.paint(name, 'strong')} ({rules[name].group})\n\n{rules[name].explanation}\n"
    groups = sorted({rule.group for rule in rules.values()})
    if name is not None and name not in groups:
        raise UsageError(unknown("rule", name, [*rules, *groups]))
    width, lines = max(map(len, rules)), []
    for group in [name] if name else groups:
        lines.append(terminal.paint(group, "strong"))
        lines += [f"  {rule.name:<{width}}  {rule.summary}" for rule in rules.values() if rule.group == group]
    return "\n".join(lines) + "\n"
