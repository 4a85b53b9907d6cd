{#- In: the work table `rows`, at their roots. Out: the `sums` of the rows that each tree drew. -#}
SELECT node{% for name, term in sums.items() %}, sum({{ term }}) AS {{ name }}{% endfor %}

FROM {{ rows }}
WHERE times > 0
GROUP BY node
