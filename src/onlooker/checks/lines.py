"""A sales file in one pass: its lines summed by product and span of days, before any is matched to the stock."""

import datetime as dt
from itertools import dropwhile

from onlooker.checks.needs import WINDOWS
from onlooker.checks.period import Period
from onlooker.checks.products import UNIT, bare
from onlooker.checks.wording import fault
from onlooker.sheets import words
from onlooker.tables.sql import literal
from onlooker.tables.table import Table, Workspace

MOST_KINDS = 100  # more than a column of kinds has


class Lines:
    """`each` is SQL for every line: its `row`, `bare` product, `its_unit`, `date`, `quantity`, `sold_on` (the date,
    unless it is a return) and the `fault` behind a null.

    In `summed`, one row stands for all the `rows` of a product that no window of days parts. It has their first row,
    last dates and total quantity. A line with a fault stands alone.
    """

    def __init__(self, space: Workspace, source: str) -> None:
        table, today = space.tables[source], space.today
        self.has_quantities = "quantity" in table.roles
        rows = table.rows
        if returned := _returned(table, space):
            rows = f"(select * replace (if({returned}, -abs(quantity), quantity) as quantity) from {rows})"
        sold = "quantity > 0" if self.has_quantities else f"({returned or 'false'}) is not true"
        self.each = f"""(
            select row, 1 as rows, {bare(table)}, {UNIT} as its_unit, date, quantity,
                if({sold}, date, null) as sold_on,
                coalesce({fault("date", or_empty=True)}, {fault("quantity", self.has_quantities)}) as fault
            from {rows})"""
        starts = [today - dt.timedelta(days) for days in (*WINDOWS, 0, -1)]
        spans = " ".join(f"when date < date '{start}' then {place}" for place, start in enumerate(starts, 1))
        faulty = "date is null" + " or quantity is null" * self.has_quantities
        # Span 0 is the faulty lines, which are fetched again one by one. A null span is a whole day's lines.
        groups = space.db.keep(f"""
            select min(row) as row, count(*) as rows, bare_code, bare_name, its_unit, max(date) as date,
                sum(quantity) as quantity, max(sold_on) as sold_on, span
            from (select *, date as day, case when {faulty} then 0 {spans} else -1 end as span from {self.each})
            group by grouping sets ((bare_code, bare_name, its_unit, span), (day))""")
        any_faulty = bool(space.db.run(f"select 1 from {groups} where span = 0 limit 1"))
        alone = space.db.keep(f"from {self.each} where {any_faulty} and ({faulty})")
        self.summed = f"(from {groups} where span <> 0 union all by name from {alone})"
        days = space.db.run(f"""
            select date, rows, sold_on is null and quantity < 0 from {groups}
            where span is null and date <= date '{today}' order by date""")
        # A return may bear the date of its sale, long before the file begins.
        days = [day[:2] for day in dropwhile(lambda day: day[2], days)]
        self.period = Period(days, today)


def _returned(table: Table, space: Workspace) -> str:
    """SQL for whether a column such as “Type” calls the line a return, whatever its sign. Empty if none does."""
    tests = []
    for header, column in table.headers.items():
        if words.holds(words.bare(header), "kind"):
            select = f"select distinct untrimmed_{column} from {table.rows} limit {MOST_KINDS}"
            kinds = {kind: words.bare(kind) for (kind,) in space.db.run(select) if kind}
            if any(words.holds(said, "sale") for said in kinds.values()):  # else “abono” may be fertiliser
                returns = [kind for kind, said in kinds.items() if words.holds(said, "return")]
                tests += [f"untrimmed_{column} = {literal(kind)}" for kind in returns]
    return " or ".join(tests)
