{#- In: the `ordered` cells. Out: the sums of each sequence, and of its missing values. -#}
SELECT sequence, min(node) AS node, min(f) AS f{{ ", min(low) AS low, min(high) AS high" if directions }}
{% for sum in sums %}
  , sum({{ sum }}) AS all_{{ sum }}{{ ", sum(CASE WHEN place = -1e300 THEN %s ELSE 0e0 END) AS missing_%s" | format(sum, sum) if cells.has_missing }}
{% endfor %}
FROM ordered
GROUP BY sequence
