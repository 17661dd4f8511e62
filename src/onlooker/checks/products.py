"""Gives each row of a source the number of its product, so that checks can join files in SQL."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec

from onlooker.checks.matching import Catalogue, Numbers, code_of, unit_of
from onlooker.sheets.grid import tidy
from onlooker.sheets.numbers import LOST
from onlooker.tables.table import Workspace
from onlooker.values.language import _
from onlooker.values.text import plain

T = TypeVar("T")
LINKED = "code is not distinct from its_code and product is not distinct from its_name"
UNIT = "coalesce(quantity_unit, unit)"
SHOWN_CODE = f"if(contains(code, '+') and regexp_full_match(code, '{LOST}'), null, code)"


class Products:
    """The products of some sources.

    `keys` has each one's `id`, and a `key` that is the same from day to day. `rows[source]` is SQL for a source's
    rows, each with its link and its unit, as written (`its_unit`) and in one spelling (`measure`).
    """

    def __init__(self, space: Workspace, *sources: str) -> None:
        self.space, self.catalogue = space, Catalogue()
        self.links, self.rows = [], {}
        for source in sources:
            self._pair(source, self.catalogue)
            rows = f"(select * replace (coalesce(code, barcode) as code), {UNIT} as its_unit from {space.tables[source].rows})"
            written = f"select distinct code as its_code, product as its_name from {rows}"
            self.links.append(self._resolve(written, self.catalogue, add=True))
            self.rows[source] = (
                f"(from {rows} join {self.links[-1]} on {LINKED} left join {self.measures(rows)} using (its_unit))"
            )
        keys = f"select place as id, value as key from {_listed('varchar')}"
        self.keys = space.db.keep(keys, _json(self.catalogue.keys))

    def bare(self, source: str) -> str:
        """SQL for a row's `bare_code` and `bare_name`, untrimmed: trimming a million rows would double the time."""
        table = self.space.tables[source]
        cells = {role: f"untrimmed_{table.headers[header]}" for role, header in table.layout.columns.items()}
        code, name = (cells.get(role, "null::varchar") for role in ("code", "product"))
        if "barcode" in cells:
            code = f"coalesce({tidy(code)}, {cells['barcode']})"
        return f"{code} as bare_code, {name} as bare_name"

    def link(self, source: str, rows: str) -> str:
        """SQL that joins `rows`, which have all the `bare` spellings of a source, to their links.

        A link has the product's `id`, or else why it is `unplaced` and what it `maybe` is. With neither, it is a
        product that these sources lack. What is written exactly as in the first of them never reaches Python.
        """
        db, catalogue = self.space.db, self.catalogue.fork()
        self._pair(source, catalogue)
        written = db.keep(f"""
            select bare_code as code_cell, bare_name as name_cell, code as its_code, product as its_name, id
            from (select *, {tidy("bare_code")} as code, {tidy("bare_name")} as product
                  from (select distinct bare_code, bare_name from {rows}))
            left join {self.links[0]} on {LINKED}""")
        taken = db.value(f"select list(id) from {written} where id is not null and its_code is not null")
        rest = self._resolve(f"select * exclude (id) from {written} where id is null", catalogue, False, taken or ())
        return (
            f"join (from {rest} union all by name from {written} where id is not null)"
            " on bare_code is not distinct from code_cell and bare_name is not distinct from name_cell"
        )

    def broken(self, source: str) -> str:
        """SQL for the `row` and `id` of each row whose cells may have shifted, if it still names a product."""
        db, table = self.space.db, self.space.tables[source]
        rows = f"select row from {table.set_aside} where verdict = 'unreadable'"
        if not table.set_aside or not db.run(f"{rows} limit 1"):
            return "(select null::bigint as row, null::integer as id limit 0)"
        cells = f"(select row, {self.bare(source)} from {table.cells})"
        return db.keep(
            f"select row, id from {cells} {self.link(source, cells)} where id is not null and row in ({rows})"
        )

    def measures(self, rows: str) -> str:
        """A table of the `measure` for each `its_unit` in these rows."""
        units = self.space.db.run(f"select distinct its_unit from {rows} where its_unit is not null")
        columns = {"its_unit": "varchar", "measure": "varchar"}
        return self.space.db.put(columns, [(unit, unit_of(unit)) for (unit,) in units])

    def _pair(self, source: str, catalogue: Catalogue) -> None:
        table = self.space.tables[source]
        if "barcode" in table.roles:
            catalogue.pair(self.space.db.run(f"select distinct code, barcode from {table.rows} order by all"))

    def _resolve(self, select: str, catalogue: Catalogue, add: bool, taken: Iterable[int] = ()) -> str:
        db = self.space.db
        written = db.keep(select)
        texts = db.run(f"select its_code, its_name from {written}")
        found = catalogue.match(texts, add, taken)
        odd = db.put(
            {"place": "bigint", "maybe": "integer[]", "unplaced": "varchar"},
            [
                (place, could or None, _unplaced(could, *texts[place]))
                for place, could in enumerate(found)
                if len(could) != 1
            ],
        )
        return db.keep(
            f"select * exclude (place) rename (value as id) from (select rowid as place, * from {written})"
            f" join {_listed('integer')} using (place) left join {odd} using (place)",
            _json([could[0] if len(could) == 1 else None for could in found]),
        )


def _listed(kind: str) -> str:
    """SQL for each `value` of a JSON list, with its `place`. For one column this is several times faster than `put`."""
    values = f"""unnest(from_json(?, '["{kind}"]')) with ordinality listed(value, nth)"""
    return f"(select (nth - 1)::integer as place, value from {values})"


def _json(values: object) -> str:
    return msgspec.json.encode(values).decode()


def _unplaced(could: Numbers, code: str | None, name: str | None) -> str | None:
    if could:
        return _("“{text}” could be more than one product", text=plain(name or code, 60))
    if name or code_of(code):
        return None
    if code:
        return _("it has no product name, and “{text}” is not a usable code", text=plain(code, 60))
    return _("it has no product name or code")


def shared(space: Workspace, make: Callable[..., T], *sources: str) -> T:
    """`make(space, *sources)`, done once for all the checks of a run."""
    key = (make.__qualname__, *(space.tables[source].rows for source in sources))
    with space.shared.setdefault(("lock", *key), threading.Lock()):
        if key not in space.shared:
            space.shared[key] = make(space, *sources)
    made: T = space.shared[key]
    return made
