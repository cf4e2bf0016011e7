import polars as pl
import pytest

from featureaudit.result.storage import dumps
from featureaudit.scanning.personal import personal_data
from tests.helpers import audit_of, scan_of

TEST_CARDS = ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005", "4012888888881881"]


@pytest.mark.parametrize(
    ("name", "values", "what"),
    [
        ("x", ["a@example.org", "b.c@example.com"], "e-mail addresses"),
        ("x", ["(202) 555-0143", "202-555-0178", "+44 20 7946 0958"], "phone numbers"),
        ("phone", [2025550143, 2025550178], "phone numbers"),
        ("x", TEST_CARDS, "payment card numbers"),
        ("SSN", ["000-12-3456", "000-65-4321"], "social security numbers"),
        ("invoice", ["000-12-3456", "000-65-4321"], None),
        ("x", ["192.0.2.1", "198.51.100.23"], "IP addresses"),
        ("last_name", ["Aa", "Bb", "Cc"], "people's names"),
        ("x", ["4111111111111112", "4111111111111113", "4111111111111114"], None),
        ("mobile_bytes", [2025550143, 2025550178], None),
        ("x", ["2024-01-15", "2023-12-31"], None),
        ("x", ["+1234567.891", "+2234567.125"], None),
        ("has_phone", ["yes", "no"], None),
        ("product_name", ["Aa", "Bb", "Cc"], None),
    ],
)
def test_forms(name, values, what):
    assert personal_data(name, pl.Series(values)) == what


def test_the_audit_names_the_column_and_holds_none_of_its_values():
    audit = audit_of({"contact": [f"p{row % 7}@example.org" for row in range(200)]}, depth="quick")
    assert [f.columns for f in audit.findings if "personal" in f.check] == [("contact",)]
    assert b"example.org" not in dumps(audit)


@pytest.mark.parametrize("form", ["555 123 {}", "192.168.100.{}"])
def test_what_looks_like_thousands_is_still_guarded(form):
    column = scan_of({"x": [form.format(n) for n in range(100, 110)] * 10}).columns[0]
    assert column.personal and column.show.private
