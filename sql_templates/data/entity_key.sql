{# In: the work relation, and the column `name` that may be a key.
   Out, in one row, about the rows with a target: how many values it has, how many rows share theirs with another,
   and how many values match each of the `patterns`. For each of the `others`: in how many of those rows it is fixed
   by the key, and how many different values it takes. #}
{% from "data/values.sql" import matches %}
SELECT count(*) AS n_values, CAST(sum(CASE WHEN n > 1 THEN n ELSE 0 END) AS BIGINT) AS n_repeated,
    {{ "bool_and(value = round(value))" if is_number else "TRUE" }} AS is_whole
{% for kind, pattern in patterns.items() %}
    , count(CASE WHEN {{ matches("value", pattern) }} THEN 1 END) AS like_{{ kind }}
{% endfor %}
{% for other in others %}
    , CAST(sum(CASE WHEN n > 1 AND least_{{ other }} = greatest_{{ other }} THEN n ELSE 0 END) AS BIGINT) AS fixed_{{ other }}
    , approx_count_distinct(least_{{ other }}) AS distinct_{{ other }}
{% endfor %}
FROM (
    SELECT {{ name }} AS value, count(*) AS n
{% for other in others %}
        , min({{ other }}) AS least_{{ other }}, max({{ other }}) AS greatest_{{ other }}
{% endfor %}
    FROM {{ relation }}
    WHERE y IS NOT NULL AND {{ name }} IS NOT NULL
    GROUP BY {{ name }}
) AS counted
