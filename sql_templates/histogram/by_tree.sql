{#- In: the `cases` of trees that grow together. Out: an expression that takes the one of a row's `tree`. -#}
{% if cases | length == 1 %}
{{ cases[0] }}
{% else %}
CASE tree{% for case in cases %} WHEN {{ loop.index0 }} THEN {{ case }}{% endfor %} END
{% endif %}
