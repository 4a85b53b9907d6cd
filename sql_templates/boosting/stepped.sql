{#- In: the `steps` by node. Out: an expression for a row's next `score`. -#}
{% import "engine.sql" as engine %}
{{ score }} + {{ engine.item(steps, "node + 1", "DOUBLE") }}
