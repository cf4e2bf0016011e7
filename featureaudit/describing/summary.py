"""The table and its target, as the result describes them."""

from collections.abc import Sequence

from featureaudit.describing.outcome import event_of
from featureaudit.result import Dataset, Target
from featureaudit.scanning.scan import Scan


def dataset_of(scan: Scan, references: Sequence[str]) -> Dataset:
    table, time, group = scan.table.source, scan.time, scan.group
    return Dataset(
        name=table.name,
        rows=scan.rows,
        columns=len(scan.columns),
        sample_rows=len(scan.positions),
        checksum=table.checksum(),
        reading=table.notes,
        format=table.format,
        time=time.name if time else None,
        time_inferred=time is not None and time.role != "time",
        group=group.name if group else None,
        references=tuple(references),
    )


def target_of(scan: Scan) -> Target | None:
    target = scan.target
    if target is None or scan.task is None:
        return None
    classes = scan.classes
    return Target(
        name=target.name,
        task=scan.task,
        rows=int(target.bin_rows[:-1].sum()),
        classes=tuple(target.bin_names[place] for place in classes),
        counts=tuple(int(target.bin_rows[place]) for place in classes),
        event=event_of(scan)[1] if classes else "",
    )
