"""Where `tune` and `reproduce` do their work: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from idsvmr.base import counted
from idsvmr.cli.common.terminal import require, say

_ALL = -1  # joblib's n_jobs for every worker


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Use N of this machine's cores; by default all.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use the Dask cluster at, say, tcp://127.0.0.1:8786.")
    ] = None

    @contextmanager
    def in_use(self) -> Iterator[int]:
        """Point joblib at the workers, and yield the `n_jobs` to give it."""
        if self.scheduler is None:
            yield self.jobs or _ALL
            return
        if self.jobs:
            raise ValueError("--jobs counts this machine's cores, so it does not go with --scheduler")
        from joblib import parallel_config

        with _connected(self.scheduler) as client, parallel_config("dask", client=client):
            _check_workers(client)
            yield _ALL


def _connected(address: str) -> Any:
    require("dask", "distributed")
    from distributed import Client

    try:
        return Client(address, set_as_default=False)
    except OSError:
        raise ValueError(f"no Dask scheduler answers at {address}; start one with: dask scheduler") from None
    except ValueError:
        raise ValueError(f"--scheduler takes an address like tcp://HOST:8786, not {address!r}") from None


def _check_workers(client: Any) -> None:
    """Another version might give other results."""
    from importlib.metadata import version

    ours, theirs = version("idsvmr"), client.run(version, "idsvmr", on_error="return")
    if not theirs:
        raise ValueError(
            f"the cluster has no workers; start some with: dask worker {client.scheduler.address}"
        )
    for worker, found in theirs.items():
        if found != ours:
            raise ValueError(f"the worker at {worker} lacks idsvmr {ours}; install that on every machine")
    say(f"Using {counted(len(theirs), 'worker')} at {client.scheduler.address}.")
