{#- In: the training `relation` and some `keys`. Out: one row, with about how many different values each has. -#}
SELECT {% for key in keys %}approx_count_distinct({{ key.column }}) AS {{ key.column }}{{ ", " if not loop.last }}{% endfor %}

FROM {{ relation }}
