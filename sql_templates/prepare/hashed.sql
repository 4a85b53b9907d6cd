{#- In: the training `relation` and its `features`; with `by`, the table `groups` (g, fit, ...).
    Out: its rows with two hashes, which put them in a random order. `draw` is of the features and of `more`, and
    takes numbers as DOUBLE, so that it is the same whether a file spells 7 or 7.0. `redraw` tells apart the numbers
    that a DOUBLE cannot. -#}
{% import "engine.sql" as engine %}
{% set row = namespace(loose=[], exact=[]) %}
{% for column in features %}
{% set x = "x" ~ loop.index0 %}
{% set row.loose = row.loose + ["CAST(" ~ x ~ " AS DOUBLE)" if column.kind == "numeric" else x] %}
{% set row.exact = row.exact + ([x] if column.kind == "numeric" and not column.is_float else []) %}
{% endfor %}
SELECT *, {{ engine.hash(row.loose + more + [seed | literal]) }} AS draw, {{ engine.hash(row.exact) if row.exact else "0" }} AS redraw
FROM {{ relation }}{{ " LEFT JOIN " ~ groups ~ " USING (g)" if groups }}
