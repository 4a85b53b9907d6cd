{# In: `source`, a DataFrame of numbers and text (lists as JSON), and the `types` that its columns stand for.
   Out: its rows in those types. #}
SELECT
{% for name, sql_type in types.items() %}
    CAST({{ name | identifier }}{{ "::JSON" if sql_type.endswith("]") }} AS {{ sql_type }}) AS {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }}
