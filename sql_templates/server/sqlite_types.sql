{# In: a relation and its column `names`. Out, in one row: the widest type in each, from 0 for integers to 3 for blobs. #}
SELECT
{% for name in names %}
    coalesce(max(CASE typeof({{ name | identifier }}) WHEN 'real' THEN 1 WHEN 'text' THEN 2 WHEN 'blob' THEN 3 END), 0){{ "," if not loop.last }}
{% endfor %}
FROM {{ relation }}
