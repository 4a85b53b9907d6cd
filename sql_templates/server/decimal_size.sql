{# In: a `table` and the `name` of a column of decimals as text. Out: the most digits before and after the point.
   An infinity fits no DECIMAL. #}
{% set text = name | identifier %}
SELECT
    coalesce(max(CASE WHEN contains({{ text }}, 'Inf') THEN 99 ELSE strlen(ltrim(split_part({{ text }}, '.', 1), '-')) END), 1),
    coalesce(max(strlen(split_part({{ text }}, '.', 2))), 0)
FROM {{ table }}
