{#- In: the training `relation` and, with `by`, the numbers of its `groups`. Out: the same rows, with each ordered feature as a number, and each category and class as its code.
    One that only validation rows hold gets the next code. -#}
{% import "engine.sql" as engine %}
{% import "prepare/keys.sql" as spell %}
{# Text as its position in a list: by search in a short one, else through a table of (name, code). #}
{% macro code(dictionary, x) -%}
{% set size = dictionary.names | length %}
{% set found = dictionary.table ~ ".code" if dictionary.table else engine.position(dictionary.names, x) ~ " - 1" if size else "CAST(NULL AS INTEGER)" %}
CAST({{ "CASE WHEN %s IS NOT NULL THEN coalesce(%s, %d) END" | format(x, found, size) if may_be_unseen else found }} AS {{ engine.small(size + 1) }})
{%- endmacro %}
SELECT {{ code(encoding.classes, "y") ~ " AS " if encoding.classes }}y{% for name in kept %}, {{ name }}{% endfor %}

{% for key in encoding.keys.values() %}
  , {{ spell.key(key) }} AS {{ key.column }}
{% endfor %}
{% for f, dictionary in encoding.dictionaries.items() %}
  , {{ code(dictionary, "parts.x" ~ f) }} AS x{{ f }}
{% endfor %}
FROM {{ relation }} AS parts
{% if groups %}
LEFT JOIN {{ groups }} ON parts.g = {{ groups }}.g
{% endif %}
{% for f, dictionary in encoding.dictionaries.items() if dictionary.table %}
LEFT JOIN {{ dictionary.table }} ON parts.x{{ f }} = {{ dictionary.table }}.name
{% endfor %}
{% if encoding.classes and encoding.classes.table %}
LEFT JOIN {{ encoding.classes.table }} ON parts.y = {{ encoding.classes.table }}.name
{% endif %}
