{# In: each partition key's value for each file. Out: a row for each file, with those values. #}
SELECT
{% for key, values in keys.items() %}
    unnest(CAST([{{ values | map("literal") | join(", ") }}] AS VARCHAR[])) AS {{ key | identifier }}{{ "," if not loop.last }}
{% endfor %}
