{#- In: the `slots` of the nodes from `first` on, with 'null' for none. Out: an expression for that of a row's `node`. -#}
{% import "engine.sql" as engine %}
CASE WHEN node BETWEEN {{ first }} AND {{ first + slots | length - 1 }} THEN {{ engine.item(slots, "node - " ~ first ~ " + 1", "INTEGER") }} END
