{#- Out: an expression for a row's weighted gradient `g`, hessian `h` or squared gradient `gg`, as a whole number. -#}
{% import "engine.sql" as engine %}
{% import loss as formulas with context %}
{% if name == "g" %}
{{ engine.whole("w * " ~ formulas.gradient("y", "score")) }}
{% elif name == "h" %}
{{ engine.whole("w * " ~ formulas.hessian("y", "score")) }}
{% else %}
{{ engine.whole("g * g / " ~ row_weight | literal) }}
{% endif %}
