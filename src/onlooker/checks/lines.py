"""A sales file in one pass: its lines summed by product and span of days, before any is matched to the stock."""

import datetime as dt

from onlooker.checks.needs import WINDOWS
from onlooker.checks.period import Period
from onlooker.checks.products import UNIT, bare
from onlooker.checks.wording import fault
from onlooker.tables.table import Workspace


class Lines:
    """`each` is SQL for every line: its `row`, `bare` product, `its_unit`, `date`, `quantity`, `sold_on` (the date,
    unless it is a return) and the `fault` behind a null.

    In `summed`, one row stands for all the `rows` of a product that no window of days parts. It has their first row,
    last dates and total quantity. A line with a fault stands alone.
    """

    def __init__(self, space: Workspace, source: str) -> None:
        table, today = space.tables[source], space.today
        self.has_quantities = "quantity" in table.roles
        self.each = f"""(
            select row, 1 as rows, {bare(table)}, {UNIT} as its_unit, date, quantity,
                if({"quantity > 0" if self.has_quantities else "true"}, date, null) as sold_on,
                coalesce({fault("date", or_empty=True)}, {fault("quantity", self.has_quantities)}) as fault
            from {table.rows})"""
        starts = [today - dt.timedelta(days) for days in (*WINDOWS, 0, -1)]
        spans = " ".join(f"when date < date '{start}' then {-place}" for place, start in enumerate(starts, 1))
        faulty = "date is null" + " or quantity is null" * self.has_quantities
        groups = space.db.keep(f"""
            select min(row) as row, count(*) as rows, bare_code, bare_name, its_unit, max(date) as date,
                sum(quantity) as quantity, max(sold_on) as sold_on, min(fault) as fault, span is null as is_day
            from (select *, date as day, case when {faulty} then row {spans} else 0 end as span from {self.each})
            group by grouping sets ((bare_code, bare_name, its_unit, span), (day))""")
        self.summed = f"(from {groups} where not is_day)"
        days = space.db.run(f"select date, rows from {groups} where is_day and date <= date '{today}' order by date")
        self.period = Period(days, today)
