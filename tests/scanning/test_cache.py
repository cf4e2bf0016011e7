import pytest

from featureaudit.scanning.cache import analysis
from tests.helpers import scan_of


def test_an_analysis_is_done_once_for_each_scan_and_argument():
    scan, calls = scan_of({"x": [1, 2, 3]}), []

    @analysis
    def doubled(_, number):
        calls.append(number)
        return 2 * number

    assert [doubled(scan, number) for number in (1, 2, 1)] == [2, 4, 2]
    assert doubled(scan.setting_aside(["x"]), 1) == 2
    assert calls == [1, 2, 1]


def test_everyone_who_asks_meets_a_failure_that_happened_once():
    scan, calls = scan_of({"x": [1, 2, 3]}), []

    @analysis
    def broken(_):
        calls.append(1)
        raise ZeroDivisionError

    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            broken(scan)
    assert calls == [1]
