{#- In: the training `relation`. Out: the rows of each group and class, and the sums of their weights and of the
    squares of those, in multiples of `unit`. -#}
{% import "engine.sql" as engine %}
{% set keys = (["g"] if grouped else []) + (["y"] if by_class else []) %}
{% set share = "(w / " ~ unit | literal ~ ")" %}
SELECT {{ "g" if grouped else "CAST(NULL AS STRING)" }} AS g, {{ "y" if by_class else "CAST(NULL AS STRING)" }} AS label, count(*) AS n,
  {{ engine.steady_sum(share) if weighted else "CAST(count(*) AS DOUBLE)" }} AS weight,
  {{ engine.steady_sum(share ~ " * " ~ share) if weighted else "CAST(count(*) AS DOUBLE)" }} AS squares
FROM {{ relation }}
{% if keys %}
GROUP BY {{ keys | join(", ") }}
{% endif %}
