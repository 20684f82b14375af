"""`--scheduler`, on a real Dask cluster that these tests start on the loopback address."""

import socket

import dask
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from tests.support.public_sets import write_lookalikes

TUNE = ("tune", "a.csv", "-o", "m.svm", "--ignore", "order", "--folds", 3, "--json")


def local_cluster(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(1) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def assert_alike(*tables):
    """Code that was just compiled and code from the cache may round differently."""
    here, there = (pd.DataFrame(each).drop(columns="seconds", errors="ignore") for each in tables)
    pd.testing.assert_frame_equal(here, there, rtol=1e-8, atol=0)


def test_tune_gives_the_same_errors_on_one_core_on_two_and_on_a_cluster(idsvmr, sales, client):
    before, alone = tasks_done(client), idsvmr(*TUNE, "--jobs", 1).json
    for place in [("--jobs", 2), ("--scheduler", client.scheduler.address)]:
        facts = idsvmr(*TUNE, *place).json
        assert_alike(facts["search"]["tried"], alone["search"]["tried"])
        assert facts | {"search": None} == alone | {"search": None}
    assert tasks_done(client) - before >= 5  # two folds and three walks, at the least


@pytest.mark.parametrize(
    ("options", "tasks"),
    [
        (("regression", "--sets", "cpu", "--models", "idsvmr"), 2),
        (("classification", "--sets", "iris", "--models", "obsvm,mspdisvm"), 4),
    ],
)
def test_reproduce_gives_the_same_results_on_a_cluster(idsvmr, tmp_path, client, options, tasks):
    command = ("reproduce", *options, "--shuffles", 2, "--data", write_lookalikes(tmp_path, "CPU", "Iris"))
    before, places = tasks_done(client), [("--jobs", 1), ("--scheduler", client.scheduler.address)]
    assert_alike(*(idsvmr(*command, *place, "--json").json["results"] for place in places))
    assert tasks_done(client) - before == tasks


def test_a_cluster_without_workers_is_refused(idsvmr, sales):
    with local_cluster(0) as cluster:
        error = idsvmr(*TUNE, "--scheduler", cluster.scheduler_address, code=1).err
        assert f"start some with: dask worker {cluster.scheduler_address}" in error


def test_a_scheduler_that_does_not_answer_is_named(idsvmr, sales):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert f"no Dask scheduler answers at {address}" in idsvmr(*TUNE, "--scheduler", address, code=1).err
        assert "does not go with" in idsvmr(*TUNE, "--scheduler", address, "--jobs", 2, code=1).err
