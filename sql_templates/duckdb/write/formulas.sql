{# In: a query, its column names, and those of its text columns.
   Out, in one row: the names that a spreadsheet would run; with `scan`, also such a cell of each text column. #}
{% from "data/values.sql" import is_formula %}
SELECT
    list_filter([{{ names | map("literal") | join(", ") }}], lambda header: {{ is_formula("header") }})
{% if scan and texts %}
    {% for name in texts %}
    {% set text = "CAST(" ~ name | identifier ~ " AS VARCHAR)" %}
    , min(CASE WHEN {{ is_formula(text) }} THEN {{ text }} END)
    {% endfor %}
FROM ({{ select }})
{% endif %}
