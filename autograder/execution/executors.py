"""Where judges run: on this machine's cores, or on a Dask cluster."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from autograder.common.errors import GraderFault, InputError
from autograder.execution.jobs import Bundle, Job, Plan
from autograder.execution.pool import JudgePool
from autograder.model.checks import Check, Judgement, make_fault_verdict


@dataclass
class Judges:
    executor: Executor
    pool: JudgePool
    count: int

    def fetch_plan(self, bundle: Bundle, judge_count: int = 1) -> Plan:
        """Start up to `judge_count` judges at once, and return the least confined one's plan."""
        futures = [
            self.executor.submit(self.pool.fetch_plan, bundle)
            for _ in range(min(judge_count, self.count))
        ]
        plans = [future.result() for future in futures]
        return next((plan for plan in plans if plan.unprotected), plans[0])

    def run_jobs[T](
        self, bundle: Bundle, checks: Sequence[Check], jobs: Iterable[tuple[T, Job]]
    ) -> Iterator[tuple[T, Judgement]]:
        """Yield each job's label and result as it finishes. Only a few jobs are held at a time."""
        pending = iter(jobs)
        running: dict[Future[Judgement], T] = {}
        while True:
            for label, job in itertools.islice(pending, 4 * self.count - len(running)):
                running[self.executor.submit(self.pool.run_job, bundle, job)] = label
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                try:
                    judgement = future.result()
                except GraderFault as error:
                    judgement = Judgement({c.id: make_fault_verdict(str(error)) for c in checks})
                yield running.pop(future), judgement

    def run_job(self, bundle: Bundle, checks: Sequence[Check], job: Job) -> Judgement:
        ((_, judgement),) = self.run_jobs(bundle, checks, [(None, job)])
        return judgement


@contextmanager
def open_judges(count: int | None = None, scheduler: str | None = None) -> Iterator[Judges]:
    """Yield `count` local judges, by default one a core, or those of a Dask `scheduler`."""
    if scheduler:
        with _open_cluster(scheduler) as judges:
            yield judges
        return
    count = count or os.process_cpu_count() or 1
    executor, pool = ThreadPoolExecutor(count), JudgePool()
    try:
        yield Judges(executor, pool, count)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        pool.close_judges()
        executor.shutdown()
        pool.close_judges()


@contextmanager
def _open_cluster(address: str) -> Iterator[Judges]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Install this project's [dask] extra.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(f"--scheduler {address}: the scheduler has no workers.") from None
        pool = JudgePool()
        try:
            yield Judges(client.get_executor(pure=False), pool, sum(client.nthreads().values()))
        except (KilledWorker, ModuleNotFoundError) as error:
            raise GraderFault(
                f"The cluster failed: {error}. Is autograder on every worker?"
            ) from None
        finally:
            with suppress(OSError):
                client.run(pool.close_judges, on_error="ignore")
