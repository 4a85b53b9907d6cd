{# In: the work relation, a column's `name`, and the rows that make a value `common`.
   Out, in one row, about the rows with a target: how many different values the column has, and how many rows
   hold a common one. If it `is_number`, also whether all are whole, and the width of their range. #}
SELECT count(*), sum(CASE WHEN n >= {{ common }} THEN n ELSE 0 END)
{% if is_number %}
    , bool_and(value = round(value)), CAST(max(value) AS DOUBLE) - CAST(min(value) AS DOUBLE) + 1
{% endif %}
FROM (
    SELECT {{ name }} AS value, count(*) AS n
    FROM {{ relation }}
    WHERE y IS NOT NULL AND {{ name }} IS NOT NULL
    GROUP BY {{ name }}
) AS counted
