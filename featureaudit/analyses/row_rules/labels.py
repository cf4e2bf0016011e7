"""A column's labels and their rows, as far as the scan knows them."""

import polars as pl

from featureaudit.scanning.column import Column


def label_counts(column: Column, most: int) -> pl.DataFrame:
    """Of every row if there are at most `most` labels, or else of that many rows of the sample.

    Placeholders are left out, and the commonest label comes first.
    """
    if column.counted_exactly and column.distinct <= min(most, len(column.labels)):
        counts = pl.DataFrame({"label": column.labels, "rows": column.level_rows})
    else:
        counts = column.cells[:most].drop_nulls().alias("label").value_counts(name="rows")
        counts = counts.cast({"rows": pl.Int64}).sort("rows", "label", descending=[True, False])
    absent = [column.labels[int(place)] for place in column.plan.placeholders]
    return counts.filter(~pl.col("label").is_in(absent)) if absent else counts
