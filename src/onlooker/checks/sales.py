"""A sales file matched to the stock, once for every check that reads it."""

import datetime as dt

from onlooker.checks.needs import WINDOWS
from onlooker.checks.period import Period
from onlooker.checks.products import UNIT, shared
from onlooker.checks.stock import Stock
from onlooker.checks.wording import fault
from onlooker.sheets.numbers import LOST
from onlooker.tables.sql import literal, sentence
from onlooker.tables.table import Workspace
from onlooker.values.language import _, ngettext
from onlooker.values.report import Notice
from onlooker.values.text import plain

EXAMPLES = 5  # of the products that match nothing


class Sales:
    """`lines` has each line's `row`, link, `date`, `quantity`, `is_sale` (not a return), and the `fault` behind a null.

    `sums` has the same columns, but one row stands for a product's sound lines (`rows`) within one span of days. It
    has their first `row`, last `date`, last sale (`sold_on`) and total `quantity`. Lines in doubt stand alone.
    """

    def __init__(self, space: Workspace, source: str, *stock_sources: str) -> None:
        db, self.stock = space.db, shared(space, Stock, *stock_sources)
        self.space, self.source, products = space, source, self.stock.products
        self.has_quantities = "quantity" in space.tables[source].roles
        written = f"""(
            select row, {products.bare(source)}, date, quantity, {UNIT} as its_unit,
                {"quantity > 0" if self.has_quantities else "true"} as is_sale,
                coalesce({fault("date", or_empty=True)}, {fault("quantity", self.has_quantities)}) as fault
            from {space.tables[source].rows})"""
        starts = [space.today - dt.timedelta(days) for days in (*WINDOWS, 0, -1)]
        spans = " ".join(f"when date < date '{start}' then {-place}" for place, start in enumerate(starts, 1))
        summed = db.keep(f"""
            select bare_code, bare_name, its_unit, min(row) as row, max(date) as date, sum(quantity) as quantity,
                bool_or(is_sale) as is_sale, min(fault) as fault,
                count(*) as rows, max(if(is_sale, date, null)) as sold_on, span is null as is_day
            from (select *, date as day, case when fault is not null then row {spans} else 0 end as span from {written})
            group by grouping sets ((bare_code, bare_name, its_unit, span), (day))""")
        days = db.run(f"select date, rows from {summed} where is_day and date <= date '{space.today}' order by 1")
        self.period = Period(days, space.today)

        summed = f"(from {summed} where not is_day)"
        links, units = products.link(source, summed), products.measures(summed)
        alone = f"(select *, 1 as rows, if(is_sale, date, null) as sold_on from {written})"
        self.lines, self.sums = f"({self._placed(alone, links, units)})", db.keep(self._placed(summed, links, units))
        if db.value(f"delete from {self.sums} where in_doubt"):
            db.run(f"insert into {self.sums} from {self.lines} where in_doubt")
        self.strays = f"(from {self.sums} where id is null)"
        self.broken = products.broken(source)
        self.matched = bool(
            db.run(
                f"select 1 from {self.sums} where id is not null or maybe is not null union all select 1 from {self.broken} limit 1"
            )
        )

    def _placed(self, rows: str, links: str, units: str) -> str:
        """With each row's link. Tablets sold say nothing of how long boxes will last."""
        clash = sentence(_("it is in “{unit}”, and the stock in “{other}”"), unit="its_unit", other="stocked_in")
        stocked = f"(select id, measure as stocked_in from {self.stock.totals} where measure is not null)"
        return f"""
            select row, rows, id, maybe, unplaced, date, sold_on, is_sale,
                if(id is null, its_code, null) as its_code, if(id is null, its_name, null) as its_name,
                if(measure <> stocked_in, null, quantity) as quantity,
                coalesce(fault, if(measure <> stocked_in, {clash}, null)) as fault,
                unplaced is not null or coalesce(measure <> stocked_in, false) as in_doubt
            from {rows} {links} left join {units} using (its_unit) left join {stocked} using (id)"""

    def covered(self, days: int) -> int:
        """For how many of the `days` that end yesterday the units sold are known."""
        return self.period.share_of(days) if self.matched and self.has_quantities else 0

    def doubtful(self, unknown: str, start: dt.date, end: dt.date) -> str:
        """SQL for the `id` of each product that may have sold unseen between these days, and why that is `unsure`."""
        within = f"(date is null or date between date '{start}' and date '{end}')"
        unread = sentence(_("row {row} of the sales could not be read, and may be a sale of it"), row="min(row)")
        unseen = f"from {self.stock.totals} anti join {self.sums} using (id)"
        parts = [
            f"select id, row from {self.sums} where fault is not null and (date is null or {unknown} is null) and {within}",
            f"select unnest(maybe), row from {self.strays} where {within}",
            f"select id, row from {self.broken}",
        ]
        # A spreadsheet shortens every long code alike, so its victims are among the products that never appear.
        lost = f"unplaced is not null and maybe is null and regexp_full_match(its_code, '{LOST}')"
        if row := self.space.db.value(f"select min(row) from {self.strays} where {lost} and {within}"):
            parts.append(f"select id, {row} {unseen}")
        doubts = f"select id, {unread} as unsure from ({' union all '.join(parts)}) where id is not null group by id"
        for has, lacks, message in (
            ("code", "product", _("it has no code, and the sales have no names to find it by")),
            ("product", "code", _("it has no name, and the sales have no codes to find it by")),
        ):
            if lacks not in self.space.tables[self.source].roles:
                blind = f"select id, {literal(message)} from {self.stock.totals} where {has} is null"
                doubts = f"select id, min(unsure) as unsure from ({doubts} union all {blind}) group by id"
        return f"({doubts})"

    def sold(self, days: int) -> str:
        """SQL for each product's `id` and the units `sold` in the days that end yesterday: null if not known."""
        start, end = self._window(days)
        return f"""(
            select id, if({self.covered(days)} > 0 and unsure is null, coalesce(round(sold, 6), 0), null) as sold
            from {self.stock.products.keys}
            left join (select id, sum(quantity) as sold from {self.sums}
                       where date between date '{start}' and date '{end}' group by id) using (id)
            left join {self.doubtful("quantity", start, end)} using (id))"""

    def verdicts(self, days: int | None = None) -> tuple[str, str]:
        """Of `lines` and of `sums`, for a check that adds up the last `days`, or else looks for the last sale."""
        start, end = self._window(days) if days else (dt.date.min, self.space.today)
        outside = ngettext("outside the {n} day to yesterday", "outside the {n} days to yesterday", days or 0)
        unknown = "quantity" if days and self.has_quantities else "is_sale"
        late = f"date > date '{self.space.today}'"
        beyond = f"date not between date '{start}' and date '{end}'"
        when = f"when {late} then {literal(_('dated after today'))} when {beyond} then {literal(outside)}"
        select = f"""
            select row, rows, null as key, null::integer as margin,
                case when id is null and unplaced is null or {beyond} then 'excluded'
                     when id is null or date is null or {unknown} is null then 'unreadable' else 'fine' end as verdict,
                case when id is null and unplaced is null then {literal(_("matches no product"))} {when}
                     when id is null then unplaced when date is null or {unknown} is null then fault end as reason"""
        return f"{select} from {self.lines}", f"{select} from {self.sums}"

    def warnings(self, days: int) -> list[Notice]:
        """For a check whose figures rest on the units sold in the last `days`."""
        if not self.has_quantities:
            message = _(
                "{source} has no quantity column, so the units sold are not known. If it has one, name it: {line}",
                source=self.source,
                line='columns = { quantity = "…" }',
            )
        elif self.matched and self.covered(days) < min(days, 7):
            message = f"{self.period.in_words(self.source)} " + _("Sales outside that period are not counted.")
        else:
            return []
        return [Notice(self.source, None, message)]

    def unmatched(self, days: int) -> list[Notice]:
        """A recent sale of an unknown product may be one that is written differently, or has run out."""
        db, unknown = self.space.db, f"from {self.strays} where unplaced is null"
        [(count, latest)] = db.run(f"select sum(rows), max(coalesce(date, '{self.space.today}')) {unknown}")
        if not count or (self.matched and latest < self._window(days)[0]):
            return []
        found = db.run(
            f"select concat_ws(' ', its_code, its_name), min(row) {unknown}"
            f" group by 1 order by max(date) desc, 2 limit {EXAMPLES + 1}"
        )
        examples = [_("“{text}” (row {row})", text=plain(text, 60), row=row) for text, row in found]
        message = ngettext(
            "{n} row of {source} matches no product in the stock: {examples}",
            "{n} rows of {source} match no product in the stock: {examples}",
            count,
            source=self.source,
            examples=", ".join(examples[:EXAMPLES] + ["…"] * (len(examples) > EXAMPLES)),
        )
        return [Notice(self.source, None, message)]

    def _window(self, days: int) -> tuple[dt.date, dt.date]:
        return self.space.today - dt.timedelta(days), self.space.today - dt.timedelta(1)
