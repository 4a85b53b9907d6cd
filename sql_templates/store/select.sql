{# In: a stored `table`, a `model` name and its format's `version`.
   Out: that model's rows in key order, without the name. A column that came with a later format is NULL. #}
SELECT
{% for column in table.columns[1:] %}
    {{ "NULL AS " if column.since > version }}{{ column.name | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ table.name | identifier }}
WHERE model = {{ model | literal }}
{% if table.key %}
ORDER BY {{ table.key | map("identifier") | join(" ASC, ") }} ASC
{% endif %}
