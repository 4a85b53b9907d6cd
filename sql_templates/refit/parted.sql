{# In: `paired`, a query of two models of the same nodes, with each one's `stop` and `figures`.
   Out: the pairs of stops at which some row ends elsewhere, or is blended otherwise. #}
SELECT DISTINCT abs(stop_a), abs(stop)
FROM ({{ paired }}) AS paired
WHERE stop_a <> stop
{% for name in figures %}
    OR abs({{ name }}_a - {{ name }}) > {{ tie | literal }} * abs({{ name }})
{% endfor %}
