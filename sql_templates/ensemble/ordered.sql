{#- In: the `histogram` and the `open` nodes with their own sums. Out: each cell with its `sequence`, which is one feature at
    one node, and its `place` there. Missing values come first. Bins keep their order, and categories take that of what
    they would predict; those with too few rows to tell share the place of their node. -#}
{% import "engine.sql" as engine %}
{% import objective.template as goal with context %}
{% set f = engine.quotient("cell", cells.stride) %}
{% set own = objective.side("h.%s") %}
{% set node = objective.side("o.%s") %}
SELECT h.*, CAST({{ f }} AS INTEGER) AS f, CAST(h.node AS BIGINT) * {{ cells.scales | length }} + {{ f }} AS sequence{{ ", o.low, o.high" if directions }},
  CASE WHEN cell % {{ cells.stride }} = 0 THEN -1e300
{% if cells.categorical %}
    WHEN {{ engine.item(cells.categorical, f ~ " + 1", "INTEGER") }} = 1 THEN
      CASE WHEN h.{{ limits.category.sum }} < {{ limits.category.least | literal }} THEN {{ goal.category_rank(node) }} ELSE {{ goal.category_rank(own) }} END
{% endif %}
    ELSE cell END AS place
FROM histogram AS h
{% if directions or cells.categorical %}
JOIN {{ open }} AS o ON o.node = h.node
{% endif %}
