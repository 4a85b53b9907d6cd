{# In: a relation, its columns of text, the words for missing, and a pattern for how numbers and dates `start`.
   Out, in one row: the number of rows; then for each column, whether it holds several texts, and whether any starts so. #}
{% from "data/values.sql" import cell, matches %}
SELECT count(*)
{% for name in names %}
{% set text = cell(name, missing) %}
    , min({{ text }}) < max({{ text }}), bool_or({{ matches(text, start) }})
{% endfor %}
FROM {{ relation }} AS first_rows
