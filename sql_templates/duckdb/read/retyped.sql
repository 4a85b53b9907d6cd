{# In: a relation, and `casts`, a type for some of its columns. Out: all its columns, those in their types. #}
SELECT *
{% if casts %}
REPLACE ({% for name, type in casts.items() %}CAST({{ name | identifier }} AS {{ type }}) AS {{ name | identifier }}{{ ", " if not loop.last }}{% endfor %})
{% endif %}
FROM {{ relation }}
