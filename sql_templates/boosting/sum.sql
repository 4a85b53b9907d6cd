{#- Out: an expression for what a row of the work table adds to the sum `name`, as a whole number. -#}
{% import "engine.sql" as engine %}
{% import loss as formulas with context %}
{% set gradient = "w * " ~ formulas.gradient("y", "score") %}
{% if name == "g" %}
{{ engine.whole(gradient) }}
{% elif name == "h" %}
{{ engine.whole("w * " ~ formulas.hessian("y", "score")) }}
{% elif name == "gg" %}
{{ engine.whole("(%s) * (%s) / %s" | format(gradient, gradient, row_weight | literal)) }}
{% else %}
{{ name }}
{% endif %}
