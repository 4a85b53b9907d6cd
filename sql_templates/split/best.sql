{#- In: `cuts`. Out: each pair's greatest reduction in loss. Where cells are bins, also the greatest upper bound,
    and the reduction that a bin must attain to matter: the node's greatest or, if `each_feature` counts, the pair's own. -#}
{% import "split/pairs.sql" as pairs %}
SELECT pair, max(loss_reduction) AS best_reduction, count(loss_reduction) AS n_cuts
{% if is_bounded %}
  , max(upper_bound) AS best_upper_bound, {{ "max(loss_reduction)" if each_feature else "max(max(loss_reduction)) OVER (PARTITION BY " ~ pairs.node(level) ~ ")" }} AS to_beat
{% endif %}
FROM cuts
GROUP BY pair
