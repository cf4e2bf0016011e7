"""Plants values in a table with a fault of every family, and searches every output for them."""

import base64
import re
import sqlite3
import zlib
from contextlib import closing
from functools import cache

import numpy as np
import polars as pl
import pytest
from pypdf import PdfReader

import featureaudit
from featureaudit.errors import AuditError
from featureaudit.report import FORMATS, pango
from featureaudit.report.notebook import summary_html
from featureaudit.report.terminal import verdict

ROWS = 1200
# Every private value holds the first mark; every label, the second.
PRIVATE = r"zqp|(?<![\d.])(738,?21\d,?\d{3}|555.?01\d\d)"
LABELS = r"zql"
# The amounts lie between 64,100 and 64,900, and the outlier is 9,876,543. Means may be shown.
NUMBERS = r"(?<![\w.,+/#-])(?<!mean\s)(?<!mean\":)(64,?[1-8]\d\d|9,?876,?543)(?![\w,])"


@cache
def planted(shift=0):
    rng = np.random.default_rng(5 + shift)
    rows = np.arange(ROWS)
    late = rows > 800 - 700 * shift
    churned = rng.random(ROWS) < 0.3
    plan = rng.choice(["zqlgold", "zqlsilver", "zqlbasic"], ROWS)
    words = ["the", "parcel", "came", "late", "and", "was", "very", "wet", "again", "today"]
    amount = rng.integers(64_100, 64_500, ROWS) + 300.0 * late + 90 * churned
    table = pl.DataFrame(
        {
            "day": np.datetime64("2023-01-01") + rows // 2,
            "customer_id": [f"zqp-{row:05}" for row in rng.permutation(ROWS)],
            "account_number": 738_210_000 + np.argsort(np.argsort(churned, kind="stable")),
            "email": [f"zqp{n}@example.org" for n in rng.integers(0, 8, ROWS) + 8 * churned],
            "phone": [f"+1 202-555-01{n:02}" for n in rng.integers(0, 30, ROWS) + 30 * late],
            "comment": [
                " ".join([*rng.choice(words, 9), f"zqp{row}", "zqpcancel" * int(gone)])
                for row, gone in enumerate(churned)
            ],
            "plan": np.where(rng.random(ROWS) < 0.05, np.char.upper(plan), plan),
            "plan_code": np.char.add(plan, "-code"),
            "channel": np.where(late, "zqlapp", rng.choice(["zqlweb", "zqlshop"], ROWS)),
            "status": np.where(churned, rng.choice(["zqlclosed", "zqlmoved"], ROWS), "zqlopen"),
            "agent": [f"zql{n}" for n in rng.zipf(1.3, ROWS) % 300],
            "country": ["zqlnowhere"] * ROWS,
            "mixed": np.where(rows % 40 == 0, "zqlpending", (rows % 17).astype(str)),
            "amount": amount,
            "limit": np.where(rows == 7, 9_876_543, rng.integers(64_100, 64_900, ROWS)),
            "capped": np.minimum(rng.integers(64_100, 65_100, ROWS), 64_850),
            "fee": np.where(
                churned, rng.integers(64_600, 64_900, ROWS), rng.integers(64_100, 64_500, ROWS)
            ),
            "flat": [64_321] * ROWS,
            "churned": np.where(churned, "zqlyes", "zqlno"),
        }
    )
    return pl.concat([table, table[:40]])


def outputs(result, folder, formats=FORMATS):
    """The text of every output, by name."""
    assert not [run.check for run in result.audit.checks if run.status == "failed"]
    try:
        pango.load_weasyprint()
    except AuditError:
        formats = [suffix for suffix in formats if suffix != ".pdf"]
    result.save(*(folder / f"audit{suffix}" for suffix in formats), charts=folder / "charts")
    texts = {"terminal": verdict(result.audit, False), "notebook": summary_html(result.audit)}
    for path in folder.rglob("*.*"):
        if path.suffix == ".pdf":
            reader = PdfReader(path)
            texts["pdf"] = " ".join(page.extract_text() for page in reader.pages)
            texts["attachment"] = reader.attachments["audit.json"][0].decode()
        else:
            text = path.read_text("utf-8")
            if packed := re.search(r'id="charts-packed">([^<]+)', text):
                texts["chart data"] = zlib.decompress(base64.b64decode(packed[1])).decode()
            # Leaves out what is packed, which holds every short string by chance.
            texts[path.name] = re.sub(r"[A-Za-z0-9+/]{1000,}", "", text)
    return texts


def found(pattern, texts):
    hits = ((name, re.search(pattern, text, re.IGNORECASE)) for name, text in texts.items())
    return {
        name: hit.string[max(hit.start() - 90, 0) : hit.end() + 30] for name, hit in hits if hit
    }


def test_private_values_are_in_no_output(tmp_path):
    result = featureaudit.audit(planted(), target="churned", time="day", reference=planted(1))
    texts = outputs(result, tmp_path)
    assert found(PRIVATE, texts) == {}
    # The search does find what may be shown.
    assert {"audit.html", "audit.json"} <= found(NUMBERS, texts).keys()
    assert {"audit.html", "audit.json", "audit.md", "audit.xml"} <= found(LABELS, texts).keys()


@pytest.mark.parametrize(
    ("target", "formats"), [("churned", FORMATS), ("amount", [".json"]), (None, [".json"])]
)
def test_redaction_hides_labels_extremes_and_cut_points(tmp_path, target, formats):
    # The earlier audit was not redacted, so it is one more source of labels.
    earlier = featureaudit.audit(planted(1), target=target, time="day", depth="quick")
    result = featureaudit.audit(
        planted(), target=target, time="day", redact=True, previous=earlier,
        edges={"capped": [64_333, 64_666]},
    )  # fmt: skip
    texts = outputs(result, tmp_path, formats)
    assert found(f"{PRIVATE}|{LABELS}|{NUMBERS}", texts) == {}


def test_redaction_hides_the_query(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("create table t (plan, n)")
        database.executemany("insert into t values (?, ?)", [("zqlgold", n % 7) for n in range(50)])
    query = "select * from t where plan = 'zqlgold'"
    result = featureaudit.audit(
        f"sqlite:///{tmp_path}/shop.db", query=query, redact=True, depth="quick"
    )
    assert found(LABELS, outputs(result, tmp_path / "out", [".json", ".html"])) == {}
    assert "--query '(withheld)'" in result.audit.provenance.command
