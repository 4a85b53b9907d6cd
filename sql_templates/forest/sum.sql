{#- Out: an expression for what a row of the work table adds to the sum `name`, as a whole number. -#}
{% import "engine.sql" as engine %}
{% if name == "w" %}
w
{% elif name == "m" %}
times * 1e0
{% elif name == "s" %}
{{ engine.whole("w * y") }}
{% elif name == "fine" %}
{{ engine.whole("(w * y - " ~ engine.whole("w * y") ~ ") * " ~ objective.fine_unit | literal) }}
{% elif name == "q" %}
{{ engine.whole("w * y * y") }}
{% else %}
CASE WHEN y = {{ name[1:] }} THEN w ELSE 0e0 END
{% endif %}
