{#- In: the training `relation`. Out: one row, with the number of different values of each of some `combinations`
    of features. -#}
{% import "engine.sql" as engine %}
SELECT
{% for features in combinations %}
{% set value = "x" ~ features[0] if features | length == 1 else engine.hash(["x" ~ features[0], "x" ~ features[1]]) %}
  {{ "count(DISTINCT " if is_exact else "approx_count_distinct(" }}{{ value }}){{ "," if not loop.last }}
{% endfor %}
FROM {{ relation }}
