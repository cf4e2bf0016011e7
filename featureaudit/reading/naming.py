"""Reading trims names, so a name in an option stands for the column that looks the same."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from featureaudit.config.settings import ReadOptions, Settings
from featureaudit.reading.table import Table
from featureaudit.reading.types.spellings import tidy


def name_in(names: Collection[str]) -> Callable[[str], str]:
    def spelled(name: str) -> str:
        alike = (other for other in names if tidy(other) == tidy(name))
        return name if name in names else next(alike, name)

    return spelled


def with_names_in(options: ReadOptions, names: Collection[str]) -> ReadOptions:
    spelled = name_in(names)
    kinds = {spelled(name): kind for name, kind in options.kinds.items()}
    return replace(options, kinds=kinds, exclude=tuple(map(spelled, options.exclude)))


def settings_for(table: Table, settings: Settings) -> Settings:
    """With every column named as the table names it."""
    names = [*table.excluded, *(field.name for field in table.fields)]
    spelled = name_in(names)
    roles = {r: getattr(settings, r) for r in ("target", "time", "group", "segment", "weight")}
    return replace(
        settings,
        **{role: name and spelled(name) for role, name in roles.items()},
        key=tuple(map(spelled, settings.key)),
        show=tuple(map(spelled, settings.show)),
        known={spelled(name): when for name, when in settings.known.items()},
        edges={spelled(name): edges for name, edges in settings.edges.items()},
        reading=with_names_in(settings.reading, names),
    )
