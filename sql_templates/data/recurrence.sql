{# In: the work relation, a column's `name`, and the rows that make a value `common`.
   Out, in one row, about the rows with a target: how many different values the column has, and how many rows
   hold a common one. If it `is_number`, also whether all are whole. #}
SELECT count(*), sum(CASE WHEN n >= {{ common }} THEN n ELSE 0 END), {{ "bool_and(value = round(value))" if is_number else "FALSE" }}
FROM (
    SELECT {{ name }} AS value, count(*) AS n
    FROM {{ relation }}
    WHERE y IS NOT NULL AND {{ name }} IS NOT NULL
    GROUP BY {{ name }}
) AS counted
