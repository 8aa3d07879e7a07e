"""Running many jobs on a pool, so that a crash or a hang costs only the file that caused it.

A job is a generator. It yields calls for the workers, and is sent their results; between those it
runs here, in the one process that writes the catalog. A call that fails gives an `UnreadableError`
as its result.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from functools import partial
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple, TypeAlias, TypeVar

from castlist.core.errors import CastlistError, UnreadableError
from castlist.scan.pools import Pool

Item = TypeVar("Item")
Result = TypeVar("Result")


class Call(NamedTuple):
    """`seconds` is how long it may run before it counts as hung. `done` reports progress."""

    function: Callable[[], Any]
    seconds: float
    done: Callable[[], None] | None = None


Steps: TypeAlias = Generator[Sequence[Call], list[Any], Result]
Job: TypeAlias = Steps[None]


def batched(
    function: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item], seconds: float
) -> Steps[list[Result | UnreadableError]]:
    """One call for all the items or, if that fails, one for each, to find those at fault."""
    if not items:
        return []
    (together,) = yield [Call(partial(function, items), seconds)]
    if not isinstance(together, UnreadableError):
        return list(together)
    if len(items) == 1:
        return [together]
    apart = yield [Call(partial(function, [item]), seconds) for item in items]
    return [each if isinstance(each, UnreadableError) else each[0] for each in apart]


def _guarded(function: Callable[[], Any]) -> tuple[Any, list[tuple[int, str]]]:
    """Runs in the worker. What the call logs goes back with its result, to be shown here."""
    kept, log = BufferingHandler(capacity=10_000), logging.getLogger("castlist")
    thread = threading.get_ident()
    kept.addFilter(lambda record: record.thread == thread)
    log.addHandler(kept)
    try:
        result = _attempt(function)
    finally:
        log.removeHandler(kept)
    return result, [(record.levelno, record.getMessage()) for record in kept.buffer]


def _attempt(function: Callable[[], Any]) -> Any:
    """An error that is no file's fault, such as a missing model, keeps its type and stops all."""
    try:
        return function()
    except CastlistError as error:
        return error
    except MemoryError:
        return UnreadableError("needs more memory than there is")
    except OSError as error:
        return UnreadableError(error.strerror or str(error))
    except Exception as error:
        return UnreadableError(f"could not be processed ({type(error).__name__}: {error})")


@dataclass
class _Step:
    job: Job
    results: list[Any]
    waiting: int


@dataclass
class _Task:
    call: Call
    step: _Step
    place: int
    ran: float = 0.0


@dataclass
class _Runner:
    pool: Pool
    jobs: Iterator[Job]
    ready: deque[_Task] = field(default_factory=deque)
    running: dict[Future[Any], _Task] = field(default_factory=dict)
    suspects: deque[_Task] = field(default_factory=deque)
    """Tasks that were running when a worker died. Each runs again with the pool to itself."""
    on_trial: _Task | None = None

    def run(self) -> None:
        while self._fill():
            began = time.monotonic()
            done, _ = wait(self.running, timeout=1, return_when=FIRST_COMPLETED)
            # A pool takes calls in order, so the oldest are the ones at work. One wait counts for
            # little, lest a suspended process take its own sleep for a hang.
            for task in list(self.running.values())[: self.pool.size]:
                task.ran += min(time.monotonic() - began, 2)
            for future in [future for future in self.running if future in done]:
                if future in self.running:
                    self._collect(future)
            if hung := [f for f, task in self.running.items() if task.ran > task.call.seconds]:
                task = self.running.pop(hung[0])
                self.ready.extendleft(self._restart())
                self._finish(task, UnreadableError(f"took over {task.call.seconds:,.0f} s to read"))

    def _fill(self) -> bool:
        """Keep each worker busy with one call and the next at hand. False once all is done."""
        while self.on_trial is None and not (self.suspects and self.running):
            if self.suspects:
                self.on_trial = self.suspects.popleft()
                self._submit(self.on_trial)
            elif self.running and len(self.running) >= 2 * self.pool.size:
                break
            elif self.ready:
                self._submit(self.ready.popleft())
            elif job := next(self.jobs, None):
                self._advance(job, None)
            else:
                break
        return bool(self.running)

    def _submit(self, task: _Task) -> None:
        task.ran = 0
        try:
            future = self.pool.submit(partial(_guarded, task.call.function))
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        self.running[future] = task

    def _collect(self, future: Future[Any]) -> None:
        task = self.running.pop(future)
        if not future.cancelled() and future.exception() is None:
            result, messages = future.result()
            for level, message in messages:
                logging.getLogger(__name__).log(level, "%s", message)
            self._finish(task, result)
        elif task is self.on_trial:
            self._restart()
            self._finish(task, UnreadableError("crashed the decoder, or used up the memory"))
        else:
            self.suspects.extend([task, *self._restart()])

    def _restart(self) -> list[_Task]:
        abandoned, self.running = list(self.running.values()), {}
        self.pool.stop()
        return abandoned

    def _finish(self, task: _Task, result: Any) -> None:
        if isinstance(result, CastlistError) and not isinstance(result, UnreadableError):
            raise result
        self.on_trial = None
        if task.call.done:
            task.call.done()
        step = task.step
        step.results[task.place] = result
        step.waiting -= 1
        if not step.waiting:
            self._advance(step.job, step.results)

    def _advance(self, job: Job, results: list[Any] | None) -> None:
        try:
            calls = next(job) if results is None else job.send(results)
            while not calls:
                calls = job.send([])
        except StopIteration:
            return
        step = _Step(job, [None] * len(calls), len(calls))
        self.ready.extend(_Task(call, step, place) for place, call in enumerate(calls))


def run(pool: Pool, jobs: Iterable[Job]) -> None:
    """Jobs start only as workers fall idle, so memory does not grow with their number."""
    _Runner(pool, iter(jobs)).run()
