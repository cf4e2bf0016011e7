import pytest

from featureaudit.errors import NotRun
from tests.helpers import evidence_of


def test_shared_work_is_done_once_for_each_argument():
    evidence, calls = evidence_of({"x": [1, 2, 3]}), []

    def work(_, number):
        calls.append(number)
        return 2 * number

    assert [evidence.once(work, number) for number in (1, 2, 1)] == [2, 4, 2]
    assert calls == [1, 2]


def test_only_the_first_to_ask_meets_a_failure():
    evidence = evidence_of({"x": [1, 2, 3]})

    def work(_):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        evidence.once(work)
    with pytest.raises(NotRun, match="earlier check failed"):
        evidence.once(work)
