"""Personal data.

Finds: Columns whose values look like e-mail addresses, phone numbers, payment card, bank account or
social security numbers, or IP addresses, and columns named as people's names. No output of the
audit shows their values.

Why: A model can memorise them, and the law may limit who holds the table.

Wrong when: They belong to firms or machines, or are made up. The check is no privacy review: it
knows only these forms.

Do: Remove them before the table is shared. Derive what is needed, such as the e-mail's domain.
"""

from featureaudit.checks.catalogue import Outcome
from featureaudit.checks.quality.listing import names, propose
from featureaudit.phrasing import counted, listed
from featureaudit.result import Finding
from featureaudit.scanning.evidence import Evidence

ORDER = 70


def run(evidence: Evidence) -> Outcome:
    columns = [column for column in evidence.columns if column.personal]
    if columns:
        each = listed([f"{column.name} ({column.personal})" for column in columns])
        yield Finding(
            severity="medium",
            columns=names(columns),
            message=f"There seems to be personal data in {each}.",
            remedy="Remove personal data before the table is shared or trained on.",
            proposals=tuple(
                propose(column, "review", f"It seems to hold {column.personal}.")
                for column in columns
            ),
        )
    yield f"{counted(len(columns), 'column')} like personal data."
