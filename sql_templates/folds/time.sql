{#- Out: an expression for the `column` called `name` as a DOUBLE. A date or timestamp counts its unit. -#}
{% import "engine.sql" as engine %}
CAST({{ name if column.kind == "numeric" else engine.units(name, column) }} AS DOUBLE)
