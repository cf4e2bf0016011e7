"""Audits in several threads leave the caller's warnings and thread pools as they were."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

import featureaudit
from featureaudit.models.quiet import in_parallel, load_models, quietly
from tests.cli.helpers import clean_table


def state():
    return list(warnings.filters), [pool["num_threads"] for pool in threadpool_info()]


@pytest.fixture
def before():
    load_models()
    return state()


def test_the_first_to_start_may_be_the_first_to_end(before):
    first_in, second_in = threading.Event(), threading.Event()

    def first():
        with quietly():
            first_in.set()
            second_in.wait(0.5)

    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(first)
        first_in.wait()
        with quietly():
            second_in.set()
            ended.result()
            assert set(state()[1]) == {1}
    assert state() == before


def test_only_the_threads_that_fit_models_are_silenced():
    def warn(text):
        with quietly():
            warnings.warn(text, stacklevel=1)
        warnings.warn(text, stacklevel=1)
        return text

    with ThreadPoolExecutor(1) as callers, quietly():
        assert in_parallel(warn, "ab") == ["a", "b"]
        with pytest.raises(UserWarning, match="mine"):  # The tests turn warnings into errors.
            callers.submit(warnings.warn, "mine").result()


def test_concurrent_audits_agree_and_change_nothing(before):
    def audit(_):
        result = featureaudit.audit(clean_table(), target="ill").audit
        return result.findings, result.ranking, result.scores

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(audit, range(3))
    assert state() == before
    assert others == [first, first]
