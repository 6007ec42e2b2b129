"""Which Keras a project's code must suit, and which of the selected rules are of use to it."""

from savemend.engine.settings import Settings
from savemend.facts.saving import files
from savemend.project import anchors, target
from savemend.project.index import Index
from savemend.project.target import Target
from savemend.rules import all_rules

_SAYS_WHY = "needs-keras-2"


def for_project(index: Index, settings: Settings) -> tuple[Target, list[str]]:
    """Also tells `index` the target."""
    chosen = settings.target or target.detect(index)
    groups = {name: all_rules()[name].group for name in settings.rules}
    is_porting = "keras3" in groups.values() and (chosen.keras == 3 or not settings.is_default)
    anchor = anchors.first(index) if is_porting else None
    if anchor:
        chosen = Target(2, f"its use of {anchor.what}")
    index.keras = chosen.keras
    index.asked = frozenset(() if settings.is_default else settings.rules)
    index.presumes_saves = settings.is_migration or any(groups[name] == "reload" for name in index.asked)

    def is_of_use(name: str) -> bool:
        if all_rules()[name].is_only_if_asked and settings.is_default:
            return False
        if groups[name] == "keras3":
            return is_porting and (anchor is not None) == (name == _SAYS_WHY)
        if groups[name] == "reload" and settings.is_default:
            return chosen.keras == 3 or files.uses_whole_model_files(index)
        return True

    return chosen, list(filter(is_of_use, settings.rules))
