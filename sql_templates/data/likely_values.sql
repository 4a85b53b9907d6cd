{# In: a relation, its columns of text, the words for missing, and a pattern for how numbers and dates `start`.
   Out, in one row: the number of rows; then for each column, the cells that start so less the other known ones. #}
{% from "data/values.sql" import cell, matches %}
SELECT count(*)
{% for name in names %}
    , sum(CASE {{ matches(cell(name, missing), start) }} WHEN TRUE THEN 1 WHEN FALSE THEN -1 END)
{% endfor %}
FROM {{ relation }} AS first_rows
