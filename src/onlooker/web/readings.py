"""Readings that are kept alive, so that paging and searching a large sheet does not read it again."""

import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress

from onlooker.checks.why import Explanation, Selection
from onlooker.memory.files import watched
from onlooker.plan.plan import Plan
from onlooker.reading import Reading
from onlooker.store.snoozes import snoozed
from onlooker.values.language import _
from onlooker.values.problem import Problem
from onlooker.values.report import Report
from onlooker.values.requests import FileRequest

MOST = 3  # each holds a worker process and its tables
IDLE_SECONDS = 30 * 60
EAGER_ROWS = 250_000


def is_local(plan: Plan) -> bool:
    """Whether reading it costs nothing and reaches nobody, so that merely opening a page may do it."""
    return all(
        isinstance(request, FileRequest) and not source.partial
        for source in plan.sources.values()
        for request in source.requests(plan.now().date(), str(plan.zone))
    )


def stamp_of(plan: Plan) -> object:
    """All that a reading depends on, as far as can be told without reading."""
    today = plan.now().date()
    return plan, today, watched(plan), snoozed(plan.key, today)


class Live:
    """One reading, made in the background."""

    def __init__(self, plan: Plan, stamp: object) -> None:
        self.stamp, self.used, self.at = stamp, time.monotonic(), plan.now()
        self.reading, self.report = Reading(plan), Future[Report]()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        try:
            report = self.reading.report()
            if sum(source.layout.rows for source in report.sources if source.layout) <= EAGER_ROWS:
                with suppress(Problem):  # the first search prepares the later ones
                    self.why(Selection(text=" ", limit=0))
            self.report.set_result(report)
        except BaseException as error:
            self.report.set_exception(error)

    def ready(self, seconds: float = 0.1) -> bool:
        return bool(wait([self.report], seconds).done)

    def why(self, selection: Selection) -> Explanation:
        with self.reading.worker.lock:
            if self.reading.worker.closed:
                raise Problem("changed", _("The data is being read again. Reload this page."))
            return self.reading.why(selection)

    def close(self) -> None:
        self.reading.worker.close()
        self.report.add_done_callback(self._close_again)

    def _close_again(self, _report: object) -> None:
        """A capture, or a replacement for the worker, may have been under way."""
        with self.reading.worker.lock:
            self.reading.worker.close()


class Readings:
    def __init__(self) -> None:
        self._live: dict[str, Live] = {}  # the one used longest ago comes first
        self._lock = threading.RLock()

    def get(self, plan: Plan, *, fetch: bool = False) -> Live | None:
        """The reading of the agent as it is now. None if that would take a fetch, and none is allowed."""
        stamp = stamp_of(plan)
        with self._lock:
            if plan.key in self._live and self._live[plan.key].stamp != stamp:
                self.drop(plan.key)
            if plan.key not in self._live and not (fetch or is_local(plan)):
                return None
            live = self._live.pop(plan.key) if plan.key in self._live else Live(plan, stamp)
            self._live[plan.key], live.used = live, time.monotonic()
            for key in list(self._live)[:-MOST]:
                self.drop(key)
            return live

    def drop(self, key: str) -> None:
        with self._lock, suppress(KeyError):
            self._live.pop(key).close()

    def drop_idle(self, seconds: float = IDLE_SECONDS) -> None:
        with self._lock:
            for key in [key for key, live in self._live.items() if time.monotonic() - live.used >= seconds]:
                self.drop(key)
