"""Personal data.

Finds: Columns whose values look like e-mail addresses, phone numbers, payment card, bank account or
social security numbers, or IP addresses, and columns named as people's names. No output of the
audit shows their values.

Why: A model can memorise them, and the law may limit who holds the table.

Wrong when: They belong to firms or machines, or are made up. The check is no privacy review: it
knows only these forms.

Do: Remove them before the table is shared. Derive what is needed, such as the e-mail's domain.
"""

from featureaudit.facts.fact import Facts, about
from featureaudit.phrasing import counted
from featureaudit.scanning.scan import Scan


def run(scan: Scan) -> Facts:
    columns = [column for column in scan.columns if column.personal]
    for column in columns:
        yield about(
            column, "medium", f"seems to hold personal data: {column.personal}",
            "seem to hold personal data",
            "Remove personal data before the table is shared or trained on.", "review",
            stands_if_dropped=True,
        )  # fmt: skip
    yield f"{counted(len(columns), 'column')} like personal data."
