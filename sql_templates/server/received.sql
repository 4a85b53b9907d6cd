{# In: a `batch` of a server's rows, with columns c0, c1, ..., and their `fields`. Out: the rows, named and typed. #}
SELECT
{% for name, field in fields.items() %}
    {{ field.received.format("c" ~ loop.index0) }} AS {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ batch }}
