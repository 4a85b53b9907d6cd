{#- In: `cuts`. Out: each pair's greatest fall. Where cells are bins, also the greatest reach, and the fall that a
    bin must reach to matter: the node's greatest or, if `each_feature` counts, the pair's own. -#}
{% import "split/pairs.sql" as pairs %}
SELECT pair, max(fall) AS best_fall, count(fall) AS n_cuts
{% if is_bounded %}
  , max(reach) AS best_reach, {{ "max(fall)" if each_feature else "max(max(fall)) OVER (PARTITION BY " ~ pairs.node(level) ~ ")" }} AS to_beat
{% endif %}
FROM cuts
GROUP BY pair
