{#- In: the `cuts`. Out: each node's best one: that which lowers the objective's loss most, leaves enough on both sides,
    and goes the way that `directions` ask of its feature. Among equals the first feature wins, or with `rotation` one
    that differs from node to node. -#}
{% import "engine.sql" as engine %}
{% import objective.template as goal with context %}
{% set whole = objective.side("all_%s") %}
{% set left = objective.side("left_%s") %}
{% set right = objective.side("(all_%s - left_%s)") %}
{% set size = limits.leaf.sum %}
{% set turn = "(f + node) % " ~ rotation if rotation else "f" %}
{% set fields = {"gain": "gain", "turn": "-(" ~ turn ~ ")", "early": "-place", "moved": "moved", "f": "f", "next_place": "next_place", "missing": "missing"} %}
{% for sum in sums %}{% set _ = fields.update({sum: "left_" ~ sum}) %}{% endfor %}
SELECT node, max({{ engine.record(fields) }}) AS top
FROM (
  SELECT *, {{ goal.loss(whole) }} - ({{ goal.loss(left) }} + {{ goal.loss(right) }}) AS gain
  FROM cuts
  WHERE left_{{ size }} >= {{ limits.leaf.least | literal }} AND all_{{ size }} - left_{{ size }} >= {{ limits.leaf.least | literal }}
    AND left_w > 0 AND left_w < all_w
{% if directions %}
{% set direction = engine.item(directions, "f + 1", "INTEGER") %}
    AND ({{ direction }} = 0 OR place = -1e300 OR {{ direction }} * ({{ goal.value(right) }} - {{ goal.value(left) }}) > 0)
{% endif %}
) AS scored
WHERE gain > {{ limits.gain | literal }} * all_w
GROUP BY node
