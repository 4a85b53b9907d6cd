{#- In: a work `table`, and `assignments` to its columns; perhaps a relation `joined` to it as `j`, `on` one column.
    Out: the statement that makes them `in_place`, or else a query of the table as it is to become. -#}
{% if in_place %}
UPDATE {{ table.name }} AS r SET {% for name, value in assignments.items() %}{{ name }} = {{ value }}{{ ", " if not loop.last }}{% endfor %}

{% if joined %}
FROM {{ joined }} AS j WHERE r.{{ on }} = j.{{ on }}
{% endif %}
{% else %}
SELECT
{% for name in table.columns %}
{% if name not in assignments %}
  r.{{ name }}
{%- elif joined %}
  CASE WHEN j.{{ on }} IS NULL THEN r.{{ name }} ELSE {{ assignments[name] }} END AS {{ name }}
{%- else %}
  {{ assignments[name] }} AS {{ name }}
{%- endif %}{{ "," if not loop.last }}
{% endfor %}
FROM {{ table.name }} AS r{{ " LEFT JOIN %s AS j ON r.%s = j.%s" | format(joined, on, on) if joined }}
{% endif %}
