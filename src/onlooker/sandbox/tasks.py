"""Everything that the host can ask of the worker."""

import datetime as dt
from typing import Any

import msgspec
from msgspec import Struct

from onlooker.checks import CHECKS
from onlooker.checks.accounting import Account, Memory, account
from onlooker.checks.why import Explanation, Selection, explain
from onlooker.sources import SOURCES, Leads
from onlooker.tables.table import Workspace
from onlooker.values import language
from onlooker.values.language import _
from onlooker.values.need import Need
from onlooker.values.problem import Problem, Question
from onlooker.values.report import Layout, Notice
from onlooker.values.requests import Snapshot
from onlooker.values.view import Overview, Rows, View


class Confinement(Struct, frozen=True):
    layers: list[str]
    escapes: list[str]


class Reply(Struct):
    number: int  # of its task
    value: msgspec.Raw = msgspec.Raw(b"null")
    problem: tuple[str, str, list[Question]] | None = None


class Task(Struct, frozen=True, tag=True):
    def perform(self, space: Workspace) -> object:
        raise NotImplementedError


class Begin(Task, frozen=True):
    today: dt.date
    timezone: str
    language: str
    sources: list[str]
    checks: list[str]

    def perform(self, space: Workspace) -> None:
        space.today, space.timezone, space.language = self.today, self.timezone, self.language
        # Both keep the agent file's order, whichever task ends first.
        space.sources, space.verdicts = self.sources, {check: {} for check in self.checks}


class Parsed(Struct, frozen=True):
    leads: list[str] | None = None
    layout: Layout | None = None
    warnings: list[Notice] = []
    questions: list[Question] = []


class Parse(Task, frozen=True):
    name: str
    options: Any  # a Source, which arrives as a dict
    snapshots: list[Snapshot]
    needs: list[Need]

    def perform(self, space: Workspace) -> Parsed:
        source = msgspec.convert(self.options, SOURCES[self.options["kind"]])
        table = source.parse(self.name, self.snapshots, self.needs, space)
        if isinstance(table, Leads):
            return Parsed(table.values)
        space.tables[self.name], space.shared["options", table.rows] = table, source
        return Parsed(None, table.layout, table.warnings, table.questions)


class Glance(Task, frozen=True):
    name: str
    kind: str
    url: str
    snapshot: Snapshot

    def perform(self, space: Workspace) -> None:
        SOURCES[self.kind].glance(self.name, self.url, self.snapshot, space)


class Sum(Task, frozen=True):
    source: str
    summed_as: str

    def perform(self, space: Workspace) -> None:
        from onlooker.checks.lines import Lines
        from onlooker.checks.products import shared
        from onlooker.checks.stock import Stock

        shared(space, Stock if self.summed_as == "stock" else Lines, self.source)


class Judge(Task, frozen=True):
    name: str
    options: Any  # a Check
    memory: Memory

    def perform(self, space: Workspace) -> Account:
        check = msgspec.convert(self.options, CHECKS[self.options["kind"]])
        return account(self.name, check, self.memory, space)


class Why(Task, frozen=True):
    selection: Selection

    def perform(self, space: Workspace) -> Explanation:
        return explain(self.selection, space)


class Select(Task, frozen=True):
    """A model's query, over the columns that it may see."""

    sql: str
    views: list[View]
    limit: int
    seconds: float

    def perform(self, space: Workspace) -> Rows:
        from onlooker.queries.shared import select

        return select(self.sql, self.views, self.limit, self.seconds, space)


class Describe(Task, frozen=True):
    """What a model is told before it asks. `thorough` looks through every visible cell for suspicious text."""

    views: list[View]
    private: dict[str, dict[str, str]]  # `Check.private`, for each check that ran
    thorough: bool

    def perform(self, space: Workspace) -> Overview:
        from onlooker.checks.overview import overview

        return overview(self.views, self.private, self.thorough, space)


def answer(line: bytes, space: Workspace) -> Reply:
    number, sent = msgspec.json.decode(line, type=tuple[int, msgspec.Raw])
    language.current.set(space.language)
    try:
        task = msgspec.json.decode(sent, type=Begin | Parse | Glance | Sum | Judge | Why | Select | Describe)
        return Reply(number, msgspec.Raw(msgspec.json.encode(task.perform(space))))
    except Problem as problem:
        return Reply(number, problem=(problem.code, str(problem), problem.questions))
    except Exception as error:
        if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryException":
            return Reply(number, problem=("out_of_memory", _("Reading ran out of memory. Split the file."), []))
        detail = f"{type(error).__name__}: {str(error)[:300]}"
        return Reply(number, problem=("worker_error", _("Reading failed unexpectedly ({detail}).", detail=detail), []))
