{# In: `rows`, and the `name` of a column of categories. Out: the `count` commonest, with their rows. #}
SELECT {{ name }}, count(*) AS n FROM {{ rows }} GROUP BY {{ name }} ORDER BY n DESC, {{ name }} ASC NULLS FIRST LIMIT {{ count }}
