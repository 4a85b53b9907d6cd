{# In: a column's `value` in a DuckDB table, its `text` without any unit, its `kind` and `type` in the model, and its `notation` as text.
   Out: an expression for the value in that type. The table may hold the text, or the type itself. #}
{% import "data/values.sql" as values %}
{% if kind == "duration" %}
(CASE typeof({{ value }}) WHEN 'INTERVAL' THEN {{ values.seconds("TRY_CAST(" ~ value ~ "::VARCHAR AS INTERVAL)") }} ELSE {{ values.duration(text, duration) }} END)
{% elif kind == "numeric" and notation.decimal != "," and notation.style == "plain" %}
TRY_CAST(regexp_replace({{ text }}, ',(\d\d\d)', '\1', 'g') AS {{ type }})
{% elif kind == "numeric" %}
{% set mark = notation.decimal or "." %}
{% set foreign = "^[^.]*,(\\d\\d?|\\d{4,})$|[.].*," if mark == "." else "^[^,]*[.](\\d\\d?|\\d{4,})$|,.*[.]" %}
TRY_CAST(CASE WHEN typeof({{ value }}) <> 'VARCHAR' THEN {{ text }} WHEN regexp_matches({{ text }}, {{ foreign | literal }}) THEN {{ values.digits(text, "," if mark == "." else ".") }} WHEN {{ values.matches(text, "[^a-zA-Z$%]*([eE][+-]?\\d+)?|(?i:[+-]?inf(inity)?)") }} THEN {{ values.digits(text, mark) }} END AS {{ type }})
{% elif kind == "time" %}
{{ values.time_of_day(text) }}
{% else %}
{% set iso = values.attempted(values.matching(text, "\\d{4}[/-]\\d\\d?[/-].*"), type) %}
coalesce(
{%- if steps %}{{ values.converted(values.parsed(text, steps, parsed_type, latest_year), parsed_type, type) }}, {% endif -%}
{{ iso }}, CASE WHEN regexp_matches({{ text }}, '^[^#]*\d') THEN error({{ refusal | literal }} || {{ text }}) END)
{% endif %}
