{# In: a query, its column names, those of its text columns, and the names that a spreadsheet would run.
   Out: the same rows, with an apostrophe before any such name or cell. #}
{% from "data/values.sql" import is_formula %}
SELECT
{% for name in names %}
    {% set value = "scored." ~ name | identifier %}
    {% set text = "CAST(" ~ value ~ " AS VARCHAR)" %}
    {% if name in texts %}
    CASE WHEN {{ is_formula(text) }} THEN '''' || {{ text }} ELSE {{ text }} END
    {% else %}
    {{ value }}
    {% endif %}
        AS {{ (("'" if name in risky_names else "") ~ name) | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM ({{ select }}) AS scored
