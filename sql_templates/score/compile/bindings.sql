{# In: a query, `source`; `layers`, each of which names expressions over the columns before it.
   Out: the source's rows, in order, with all those columns. #}
{% for layer in layers | reverse %}
SELECT *
{% for name, value in layer.items() %}
    , {{ value }} AS {{ name }}
{% endfor %}
FROM (
{% endfor %}
{{ source }}
{% for layer in layers %}
) AS step{{ loop.index }}
{% endfor %}
