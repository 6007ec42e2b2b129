"""A function, class, method or attribute that Keras 3 has removed or renamed is used.

Among them are `fit_generator`, the legacy optimizers, `optimizer.lr`, a metric's `reset_states`, a layer's
`output_shape`, `K.learning_phase`, `history["lr"]` and `add_loss` on a functional model.

Before:

    model.compile(tf.keras.optimizers.legacy.Adam(), tf.keras.losses.mean_squared_error)
    model.fit_generator(batches, 100, epochs=2)
    K.set_value(model.optimizer.lr, 0.01)

After:

    model.compile(tf.keras.optimizers.Adam(), tf.keras.losses.mse)
    model.fit(batches, steps_per_epoch=100, epochs=2)
    model.optimizer.learning_rate.assign(0.01)

A new name for the same thing is a safe fix. The fix is unsafe where the successor differs, as the current optimizers
do, or where a method of the project gets another name, and says how. Where there is no successor, the finding says what
to do by hand. If only its use suggests that the object is Keras's, the fix is unsafe too. What the project puts back
itself, as by `optimizer.lr = optimizer.learning_rate`, is left alone.
"""

from collections.abc import Iterator
from functools import partial

from savemend.catalog.old_paths import Fate
from savemend.rules import Fault, declined, quoted
from savemend.rules.api import (
    _failed_members,
    _learning_phase,
    _member_changes,
    _old_members,
    _private_copy,
    _stale_faults,
    _stale_names,
)
from savemend.rules.api._stale_names import Use
from savemend.syntax.module import Module

GROUP = "keras3"
_ONLY_IN_PART = {
    "add_loss": "Keras 3 can't add a symbolic tensor to a model's losses.",
    "add_variable": "Keras 3's `add_variable` takes other arguments.",
    "variables": "An optimizer's `variables` can't be called on Keras 3.",
}


def check(module: Module) -> Iterator[Fault]:
    found = (stale for stale in _stale_names.in_file(module.tree) if not _private_copy.is_of_copy(stale))
    for group in _stale_faults.grouped(stale for stale in found if stale.verdict.fate is Fate.REMOVED):
        first = group.members[0]
        is_phase = isinstance(first, Use) and first.verdict.key in _learning_phase.KEYS
        fix = partial(_learning_phase.rewrite, first) if isinstance(first, Use) and is_phase else group.fix
        yield Fault(group.node, f"Keras 3 has no working {quoted(group.paths)}.", group.advice, fix)
    for member in _old_members.in_module(module):
        name, successor = member.node.attr, member.successor
        message = _ONLY_IN_PART.get(name, f"Keras 3 has removed `{name}` from its {member.sort.name.lower()}s.")
        by_hand = successor.advice or f"Use `{successor.name}`."
        yield Fault(member.node, message, by_hand, partial(_member_changes.rewrite, member))
    yield from _failed_members.faults(module)
    for method in _old_members.old_resets(module):
        message = "Keras 3 never calls `reset_states`, and sets the metric's variables to zero instead."
        yield Fault(method, message, "Rename it to `reset_state`.", partial(_member_changes.rename_reset, method))
    for demand in _old_members.demands_for_lr(module):
        message = "Keras 3 has removed `lr` from its optimizers, so this raises."
        yield Fault(demand, message, "Ask for `learning_rate`.", partial(_member_changes.ask_for_learning_rate, demand))
    for key in _old_members.logged_rates(module):
        message = "Keras 3's callbacks log the rate as `learning_rate`, so this raises."
        yield Fault(key, message, "Read `learning_rate`.", partial(_member_changes.read_logged_rate, key))
    for call in _old_members.assignments_by_backend(module):
        message = "`set_value` fails on a variable of Keras 3."
        yield Fault(call, message, "Call the variable's `assign`.", partial(_member_changes.assign_directly, call))
    for call in _old_members.batch_assignments(module):
        message = "`batch_set_value` fails on the variables of Keras 3."
        yield Fault(call, message, "Call each variable's `assign`.", partial(_member_changes.assign_each, call))
    for key in _old_members.weight_keys(module):
        message = "On Keras 3 a weight's `name` lacks its layer's, so these keys silently collide."
        no_fix = declined("weight-names-are-keys", "whatever reads these keys must change with them")
        yield Fault(key, message, "Use its `path`, which has no `:0` at its end.", no_fix)
