import json
import sys

import duckdb

stock_path, sales_path, day, sales_format = sys.argv[1:]
today, db = f"date '{day}'", duckdb.connect()
db.execute(
    f"""create table batches as select *, Expiry - {today} as days
        from read_csv(?, types = {{Code: varchar}}, dateformat = '%d/%m/%Y', sample_size = 100)""",
    [stock_path],
)
db.execute(
    f"""create table products as select * replace (coalesce(sold_week, 0) as sold_week) from (
            select Code, first(Product) as product, sum(if(days >= 0, Quantity, 0)) as stock,
                max(Minimum) as minimum, first(Cost) as cost
            from batches group by Code)
        left join (
            select Code, sum(Quantity) filter ({today} - sold between 1 and 7) as sold_week,
                max(sold) filter (Quantity > 0 and sold <= {today}) as last_sale
            from (select *, strptime(Date, $2)::date as sold
                  from read_csv($1, types = {{Code: varchar, Date: varchar}}, sample_size = 100))
            group by Code) using (Code)""",
    [sales_path, sales_format],
)
queries = {
    "expiry": "select *, Quantity * Cost as value from batches where days <= 30 and Quantity <> 0 order by days",
    "low_stock": "select *, stock * 7 / sold_week as cover from products where stock < minimum order by cover",
    "unsold": f"""select *, stock * cost as value from products
                  where stock > 0 and (last_sale >= {today} - 21) is not true order by value desc""",
}
tables = {name: db.execute(f"select to_json(list(t)) from ({sql}) t").fetchall()[0][0] for name, sql in queries.items()}
print("{" + ", ".join(f"{json.dumps(name)}: {rows}" for name, rows in tables.items()) + "}")
