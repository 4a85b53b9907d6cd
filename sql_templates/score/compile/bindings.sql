{# In: a query, `source`; `layers`, each of which names expressions over the columns before it, and may replace them.
   Out: the source's rows, in order, with all those columns. #}
{% for layer, replace in layers | reverse %}
SELECT *{{ " REPLACE (" if replace else "," }}
{% for name, value in layer.items() %}
    {{ value }} AS {{ name }}{{ "," if not loop.last }}
{% endfor %}
{{ ") " if replace }}FROM (
{% endfor %}
{{ source }}
{% for layer in layers %}
) AS step{{ loop.index }}
{% endfor %}
