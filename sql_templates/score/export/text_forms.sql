{# In: a server's `relation`; its column `name`, whose `text` holds numbers or dates; and `value`, what exported SQL reads.
   Out: an example of each form that the text has, whatever its digits, and its value. Those without one come first. #}
{% set form = namespace(sql=text) %}
{% for digit in "123456789" %}
{% set form.sql = "REPLACE(" ~ form.sql ~ ", '" ~ digit ~ "', '0')" %}
{% endfor %}
SELECT {{ name }}, {{ value }} AS sqltree_value
FROM (
  SELECT min(cell) AS {{ name }}, row_number() OVER (ORDER BY is_read ASC) AS sqltree_place
  FROM (
    SELECT {{ text }} AS cell, {{ form.sql }} AS form, CASE WHEN {{ value }} IS NULL THEN 0 ELSE 1 END AS is_read
    FROM {{ relation }}
    WHERE {{ name }} IS NOT NULL
  ) AS sqltree_cells
  GROUP BY form, is_read
) AS sqltree_forms
WHERE sqltree_place <= {{ most }}
