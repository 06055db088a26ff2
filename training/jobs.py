"""Running an experiment's jobs in parallel processes, and caching their results."""

import multiprocessing
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, NamedTuple
from zipfile import BadZipFile

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from typing_extensions import TypeVar

from rumourwatch.inference.arrays import Arrays
from rumourwatch.inference.errors import SettingsError
from rumourwatch.stream.enrich.processes import exit_with_parent
from rumourwatch.training.experiment import Experiment

_Shared = TypeVar("_Shared", default=Experiment)
Job = Callable[[_Shared], Arrays]
Report = Callable[[str, float], None]
"""Takes the present stage, and the share of it that is done."""

_experiment: Any


class Jobs(NamedTuple, Generic[_Shared]):
    """Runs named jobs on a shared experiment, which each process is given only once."""

    experiment: _Shared
    pool: ProcessPoolExecutor | None = None
    report: Report = lambda stage, done: None
    folder: Path | None = None
    """Where results are kept, so that no job is run twice."""

    def run(self, stage: str, jobs: Mapping[str, Job[_Shared]]) -> dict[str, Arrays]:
        """Run the jobs that have no result yet. Their names serve as names of files."""
        results = {name: kept for name in jobs if (kept := self._load(name)) is not None}
        if waiting := {name: job for name, job in jobs.items() if name not in results}:
            self.report(stage, len(results) / len(jobs))
        for name, result in self._as_done(waiting):
            results[name] = result
            self._keep(name, result)
            self.report(stage, len(results) / len(jobs))
        return {name: results[name] for name in jobs}

    def forget(self, name: str) -> None:
        """Delete a job's cached result, so that it runs again."""
        if self.folder:
            (self.folder / f"{name}.npz").unlink(missing_ok=True)

    def _as_done(self, jobs: Mapping[str, Job[_Shared]]) -> Iterator[tuple[str, Arrays]]:
        if self.pool is None:
            return ((name, job(self.experiment)) for name, job in jobs.items())
        names = {self.pool.submit(_run, job): name for name, job in jobs.items()}
        return ((names[future], future.result()) for future in as_completed(names))

    def _load(self, name: str) -> Arrays | None:
        """Load a cached result, or give None if it is missing or was cut short."""
        if self.folder is None:
            return None
        try:
            with (self.folder / f"{name}.npz").open("rb") as file:
                return dict(np.load(file))
        except (FileNotFoundError, ValueError, EOFError, BadZipFile):
            return None

    def _keep(self, name: str, result: Arrays) -> None:
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez(self.folder / f"{name}.npz", allow_pickle=False, **result)


@contextmanager
def in_parallel(jobs: Jobs[_Shared], processes: int) -> Iterator[Jobs[_Shared]]:
    """Start the processes, or with one use this process. Their number changes no result."""
    if processes == 1:
        with threadpool_limits(1):
            yield jobs
        return
    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(jobs.experiment,))
    try:
        yield jobs._replace(pool=pool)
    except BrokenProcessPool:
        raise SettingsError(
            "a training process was killed; if memory ran out, lower --jobs"
        ) from None
    finally:
        for child in multiprocessing.active_children():  # After an error, do not wait for them.
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _start(experiment: object) -> None:
    global _experiment
    _experiment = experiment
    threadpool_limits(1)
    torch.set_num_threads(1)
    exit_with_parent()


def _run(job: Job[Any]) -> Arrays:
    return job(_experiment)
