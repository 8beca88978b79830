import numpy as np
from threadpoolctl import threadpool_info

from vise_kg.parallel import _thread_pools, map_ahead, one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_gets_its_threads_back_after_use_from_many_threads():
    _thread_pools.cache_clear()  # Other tests have loaded more libraries since.

    @one_blas_thread()
    def work(_):
        np.ones((50, 50)) @ np.ones((50, 50))
        return blas_threads()

    before = blas_threads()
    assert list(map_ahead(work, range(20))) == [{1}] * 20
    assert blas_threads() == before
