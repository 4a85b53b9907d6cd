{# In: a query, and its columns of 128-bit integers, which DuckDB would write to Parquet as DOUBLE.
   Out, in one row: for each, whether a DECIMAL holds it. Or, given their `types`, the query with them in those. #}
{% if types is defined %}
SELECT * REPLACE ({% for name in names %}CAST({{ name | identifier }} AS {{ types[loop.index0] }}) AS {{ name | identifier }}{{ ", " if not loop.last }}{% endfor %})
{% else %}
SELECT {% for name in names %}count({{ name | identifier }}) = count(TRY_CAST({{ name | identifier }} AS DECIMAL(38,0))){{ ", " if not loop.last }}{% endfor %}

{% endif %}
FROM (
{{ select }}
)
