{#- In: the `draws` (i, node, and what each adds to the `sums`). Out: each node's sums. -#}
SELECT node{% for sum in sums %}, sum({{ sum }}) AS {{ sum }}{% endfor %} FROM {{ draws }} GROUP BY node
