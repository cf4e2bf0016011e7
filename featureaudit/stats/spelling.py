"""When two labels are one word spelt two ways, and when a label is a number."""

import polars as pl


def folded(labels: pl.Series) -> pl.Series:
    """Without case, accents, and the spaces and stops between letters. `A-` and `1.5` stay."""
    return (
        labels.str.normalize("NFKD")
        .str.replace_all(r"(\p{Latin})\p{Mn}+", "${1}")
        .str.to_lowercase()
        .str.replace_all(r"(\p{L})\.", "${1}")
        .str.replace_all(r"(\p{L})[\s_]+", "${1}")
        .str.replace_all(r"(\p{L})-(\p{L})", "${1}${2}")
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
    )
