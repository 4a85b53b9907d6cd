{# In: a relation, a cell, and some readings of it, each NULL where it fails.
   Out, in one row, for each reading: the cells that it fails on, one of them, and a digest that equal readings share. #}
WITH cells AS (
    SELECT {{ cell }} AS cell{% for reading in readings %}, {{ reading }} AS reading_{{ loop.index }}{% endfor %}

    FROM {{ relation }}
)
SELECT
{% for reading in readings %}
{% set value = "reading_" ~ loop.index %}
    count(cell) - count({{ value }}),
    min(CASE WHEN {{ value }} IS NULL THEN cell END),
    {{ "sum(hash(cell, " ~ value ~ "))" if readings | length > 1 else 0 }}{{ "," if not loop.last }}
{% endfor %}
FROM cells
