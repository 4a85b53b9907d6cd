{# In: a stored `table`, a `model` name, the `columns` just added, and `source`, a work table of the model's rows.
   Out: the model's rows have those columns' values. All else, a user's own columns too, is as it was. #}
UPDATE {{ table.name | identifier }} AS stored
SET {% for name in columns | map("identifier") %}{{ name }} = fresh.{{ name }}{{ ", " if not loop.last }}{% endfor %}

FROM {{ source }} AS fresh
WHERE stored.model = {{ model | literal }}
{% for name in table.key | map("identifier") %}
    AND stored.{{ name }} = fresh.{{ name }}
{% endfor %}
