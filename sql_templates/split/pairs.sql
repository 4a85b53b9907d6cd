{#- A `pair` numbers a node of the level and a feature. One small integer sorts, groups and joins faster than two. -#}
{% import "engine.sql" as engine %}

{% macro number(level) %}(node - {{ level.first }}) * {{ level.stride }} + f{% endmacro %}

{% macro node(level) %}{{ level.first }} + {{ engine.quotient("pair", level.stride) }}{% endmacro %}
