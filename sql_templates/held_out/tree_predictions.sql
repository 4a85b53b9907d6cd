{#- In: the `scored` test rows and, in a regression, the `scales` of the errors by node.
    Out: the held-out predictions, each with the `node` where its row stopped. -#}
{% import "engine.sql" as engine %}
SELECT fold, {{ actual }} AS y, w, abs(stop) AS node, {{ columns | join(", ") }}
{% if scales %}
  , {{ engine.item(scales, "abs(stop)", "DOUBLE") }} AS scale
{% endif %}
FROM ({{ scored }}) AS scored
WHERE w > 0
