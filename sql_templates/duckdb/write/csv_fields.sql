{# In: a query, its columns' `names`, those that are written as `texts`, the `delimiter`, and `escapes`.
   Out: the rows as CSV fields, with their quotes; or, given no `headers`, one row with the field for each name.

   With `escapes`, an apostrophe goes before text that a spreadsheet would run as a formula. A signed number or
   amount, and signs alone, are harmless. A semicolon is quoted too, since some spreadsheets split there. #}
{% set formula = "^[\\s\\p{Z}]*[=+@＝＋＠－-]" %}
{% set harmless = "\\s*([+-]+|[=@＝＋＠－]|[+-](\\p{Sc}? ?[\\d.,][\\d., ]*([eE][+-]?\\d+)?[%\\p{Sc}\\p{L}°]*|(?i:inf(inity)?)))\\s*" %}
{% macro field(text) -%}
{% set safe -%}
{% if escapes -%}
CASE WHEN regexp_matches({{ text }}, {{ formula | literal }}) AND NOT regexp_full_match({{ text }}, {{ harmless | literal }}) THEN '{{ "''" }}' || {{ text }} ELSE {{ text }} END
{%- else %}{{ text }}{% endif %}
{%- endset %}
CASE WHEN strlen({{ text }}) = 0 OR regexp_matches({{ text }}, {{ ('[";\\r\\n' ~ delimiter ~ "]") | literal }})
        THEN '"' || replace({{ safe }}, '"', '""') || '"' ELSE {{ safe }} END
{%- endmacro %}
{% if headers is defined %}
SELECT
{% for name in names %}
{% set value = "scored." ~ name | identifier %}
    {{ field("CAST(" ~ value ~ " AS VARCHAR)") if name in texts else value }} AS {{ headers[loop.index0] | identifier }}{{ "," if not loop.last }}
{% endfor %}
FROM ({{ select }}) AS scored
{% else %}
SELECT list_transform([{{ names | map("literal") | join(", ") }}], lambda header: {{ field("header") }})
{% endif %}
