{#- Out: the `criterion`'s own function of y, if it has one. -#}
{% import criterion as criterion %}
{{ criterion.row_term() if criterion.row_term is defined }}
