"""Ranks and selects the features, once the checks have set the leaks aside."""

from dataclasses import dataclass, field

from featureaudit.measures.information import entropy, gain_ratio, mutual_information
from featureaudit.result import Combination, Exhibit, Method, Ranked, Scores
from featureaudit.scanning.evidence import Evidence


@dataclass(frozen=True)
class Analysis:
    ranking: tuple[Ranked, ...]
    methods: tuple[Method, ...] = ()
    selected: tuple[str, ...] = ()
    scores: Scores = field(default_factory=Scores)
    exhibits: tuple[Exhibit, ...] = ()
    combinations: tuple[Combination, ...] = ()


def analyse(evidence: Evidence) -> Analysis:
    order = sorted(evidence.usable, key=lambda column: -mutual_information(column.target_table))
    return Analysis(
        tuple(
            Ranked(
                column=column.name,
                rank=order.index(column) + 1 if column in order else None,
                entropy=entropy(column.bin_rows),
                mutual_information=mutual_information(column.target_table),
                gain_ratio=gain_ratio(column.target_table),
            )
            for column in evidence.features
        )
    )
