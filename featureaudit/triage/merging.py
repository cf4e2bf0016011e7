"""Facts with one cause become one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from featureaudit.config.settings import SEVERITIES
from featureaudit.facts.accusations import best_account_first
from featureaudit.facts.fact import Fact
from featureaudit.phrasing import listed
from featureaudit.result import Figure, Grid
from featureaudit.result.findings import finding_id

MOST_TABLE_ROWS = 40


class Cause(NamedTuple):
    """Checks whose facts explain a symptom, where they have all its `subjects` too."""

    checks: tuple[str, ...]
    subjects: Callable[[Fact], Iterable[object]] = attrgetter("columns")
    in_part: bool = False  # One subject is enough, but the symptom stays, as low.


# By the symptom's check and key, its check or its family.
CAUSES = {
    "quality/rare-levels": Cause(("cardinality/many-levels", "quality/mixed-types")),
    "quality/tiny-classes": Cause(("quality/spelling-variants",)),
    "quality/class-imbalance": Cause(("quality/spelling-variants", "quality/tiny-classes")),
    "quality/missing:some": Cause(("quality/missing-together",)),
    "drift": Cause(("drift/unreliable-period",), lambda fact: [fact.group]),
    "drift/reference-classifier": Cause(
        tuple(f"drift/reference-{way}" for way in ("unit", "categories", "missing", "shift")),
        lambda fact: [(fact.key, name) for name in fact.columns],  # The key names the reference.
        in_part=True,
    ),
}


def id_of(fact: Fact) -> str:
    return finding_id(fact.check, fact.columns, fact.key)


def _urgency(fact: Fact) -> tuple[int, float]:
    return SEVERITIES.index(fact.severity), -(fact.size or 0)


def without_symptoms(facts: Sequence[Fact]) -> Iterator[Fact]:
    @cache
    def covered(cause: Cause, check: str) -> set[object]:
        return {each for fact in facts if fact.check == check for each in cause.subjects(fact)}

    for fact in facts:
        names = f"{fact.check}:{fact.key}", fact.check, fact.family
        cause = next((CAUSES[name] for name in names if name in CAUSES), Cause(()))
        own = set(cause.subjects(fact))
        known = [covered(cause, check) for check in cause.checks if check != fact.check]
        if cause.in_part:
            yield replace(fact, severity="low") if any(own & each for each in known) else fact
        elif not any(own <= each for each in known):
            yield fact


def most_specific(facts: Sequence[Fact]) -> list[Fact]:
    """Without those that another tells better. Their ids live on as its aliases."""
    heirs = {id_of(fact) for fact in facts}
    aliases: dict[str, dict[str, Figure]] = defaultdict(dict)
    for fact in facts:
        aliases[fact.told_by] |= fact.aliases | {id_of(fact): fact.size}
    kept = (fact for fact in facts if fact.told_by not in heirs)
    return [replace(fact, aliases=aliases[id_of(fact)] | fact.aliases) for fact in kept]


def one_account_each(leaks: Sequence[Fact]) -> list[Fact]:
    """The facts that say something new of a column. The others' ids live on as aliases."""
    kept: list[Fact] = []
    for fact in best_account_first(leaks):
        told = [k for k, other in enumerate(kept) if set(other.columns) & set(fact.columns)]
        if not told or not set(fact.columns) <= {name for k in told for name in kept[k].columns}:
            kept.append(fact)
        elif (first := kept[told[0]]).severity == fact.severity and first.columns == fact.columns:
            kept[told[0]] = replace(first, aliases=first.aliases | {id_of(fact): fact.size})
    return kept


def merged(facts: Sequence[Fact], is_moot: Callable[[Fact], bool]) -> list[Fact]:
    """Those of one check and key that can be said in the plural, with the moot ones apart."""
    lists = defaultdict(list)
    for place, fact in enumerate(facts):
        lists[(fact.check, fact.key, fact.plural) if fact.plural else place].append(fact)
    found = []
    for members in lists.values():
        whole = _listing(members)
        parts = [[m for m in members if is_moot(m) == side] for side in (False, True)]
        if not all(parts):
            found.append(whole)
            continue
        for part in map(_listing, parts):  # Accepting the whole list covers both its parts.
            found.append(replace(part, aliases=part.aliases | {id_of(whole): whole.size}))
    return found


def _listing(facts: list[Fact]) -> Fact:
    if len(facts) == 1:
        return facts[0]
    facts = sorted(facts, key=_urgency)
    worst, names = facts[0], tuple(dict.fromkeys(n for fact in facts for n in fact.columns))
    subject = f"{len(names):,} columns ({listed(names, 4)})" if len(names) > 5 else listed(names)
    rows = tuple((listed(fact.columns), fact.message) for fact in facts[:MOST_TABLE_ROWS])
    title = "Each column" if len(rows) == len(facts) else f"The first {len(rows)} of {len(facts):,}"
    return replace(
        worst,
        columns=names,
        message=f"{subject} {worst.plural}. {worst.message}",
        remedy=" ".join(dict.fromkeys(fact.remedy for fact in facts[:MOST_TABLE_ROWS])),
        tables=(Grid(title=title, header=("Column", "What was found"), rows=rows),),
        sampled=any(fact.sampled for fact in facts),
        size=max((fact.size for fact in facts if fact.size is not None), default=None),
        proposals=tuple(proposal for fact in facts for proposal in fact.proposals),
    )
