{#- In: `sides`. Out: the reduction in loss at each cut, or NULL where the cut is not allowed.
    Where cells are bins, no cut inside one or at its ends reduces it by more than `upper_bound`. A run of bins that
    are closed already has none. -#}
{% import criterion as criterion %}
{% import rules as rules %}
{% import "rules/monotonic.sql" as monotonic %}
SELECT {{ sequence }}, v, next_v, tolerance, {{ stats.side | join(", ") }},
  CASE WHEN ({{ rules.may_cut_between("v", "next_v", total) if is_ordered else "next_v > v" }}
{% if splits_off_missing %}
      OR (variant = 0 AND next_v IS NULL AND v IS NOT NULL AND missing > 0)
{% endif %}
    ){{ " AND %s >= min_side AND %s >= min_side" | format(left.size, right.size) if has_limit }}
{% if level.rules.signs %}
      AND {{ monotonic.keeps_direction(left, right, level.rules.signs, level.stride) }}
{% endif %}
    THEN {{ total.loss }} - {{ criterion.loss(left) }} - {{ criterion.loss(right) }}
  END AS loss_reduction
{% if is_bounded %}
  , {{ bin.w }} AS bin_weight,
  CASE WHEN {{ "v = floor(v)" if has_runs else "v IS NOT NULL" }}
    {{- " AND %s >= min_side AND %s - %s >= min_side" | format(left.size, total.size, before.size) if has_limit }}
    THEN {{ total.loss }} - ({{ criterion.least_loss(bin, before, right, total) }}) + slack
  END AS upper_bound
{% endif %}
FROM sides
