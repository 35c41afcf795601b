import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import foto
from foto import devices


def blas_threads():
    return max(own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas")


@pytest.fixture
def three_cores(monkeypatch):
    """As in a container with a quota, on a host where BLAS would take four."""
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    with threadpool_limits(4, "blas"):
        yield


@pytest.mark.parametrize(("threaded_from", "threads"), [(5000, 1), (300, 3)])
def test_a_small_fit_takes_one_thread_and_a_large_one_its_quota(
    three_cores, threaded_from, threads, encoder, texts, monkeypatch
):
    monkeypatch.setattr(devices, "THREADED_FROM", threaded_from)
    seen = []
    foto.FocusMap(encoder=encoder).fit(texts, progress=lambda *_: seen or seen.append(blas_threads()))
    assert (seen, blas_threads()) == ([threads], 4)


def test_fits_that_overlap_leave_the_threads_as_they_were(three_cores):
    first, second = devices.threads_for(10), devices.threads_for(10**6)
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    assert blas_threads() == 3
    second.__exit__(None, None, None)
    assert blas_threads() == 4


def test_the_users_own_limit_is_kept(three_cores):
    with threadpool_limits(1, "blas"), devices.threads_for(10**6):
        assert blas_threads() == 1
