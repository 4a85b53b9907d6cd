{#- In: the `binned` table. Out: the rows of each cell, among any `n` of its rows. -#}
{% import "engine.sql" as engine %}
{% from "histogram/cells.sql" import cell_list %}
SELECT cell, count(*) AS n
FROM (SELECT {{ engine.each(cell_list(cells)) }} AS cell FROM (SELECT * FROM {{ binned }} LIMIT {{ n }}) AS some_rows) AS by_cell
GROUP BY cell
