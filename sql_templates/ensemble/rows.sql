{#- In: a matrix in `source`. Out: the rows that all members share: each with its bins, its `part`, its weight in units, and
    `draw`, a hash of all those, from which its luck in every draw follows. Its `n_scores` are 0. -#}
{% import "engine.sql" as engine %}
{% set kept = ["y"] + ["part"] * has_held + ["w"] * weighted + columns %}
SELECT {{ engine.quotient(engine.hash(kept + [seed | literal]), 2) }} AS draw, y{{ ", CAST(part AS TINYINT) AS part" if has_held }}
{% if weighted or factors %}
  , {{ "w * " if weighted }}{{ "coalesce(" ~ engine.item(factors, "y + 1", "DOUBLE") ~ ", 1e0) * " if factors }}{{ unit | literal }} AS w
{% endif %}
{% for k in range(n_scores) %}
  , 0e0 AS s{{ k }}
{% endfor %}
  , {{ columns | join(", ") }}
FROM (SELECT *{{ ", whole_part AS part" if has_held }} FROM {{ source }}) AS dealt
