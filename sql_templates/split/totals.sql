{#- In: the `sums` of each sequence, and the `frontier`, which has a row for each node.
    Out: both together, with the loss before any cut, and the least size of a side.
    Where `adds_variants`, missing values are tried on the right (variant 0) and on the left (variant 1). -#}
{% import criterion as criterion %}
{% import rules as rules %}
{% import "split/pairs.sql" as pairs %}
SELECT *, {{ criterion.loss(total) }} AS {{ total.loss }}{{ ", " ~ rules.min_side(total, is_ordered) ~ " AS min_side" if has_limit }}
FROM sums JOIN {{ frontier }} ON node = {{ pairs.node(level) }}
{% if adds_variants %}
CROSS JOIN (VALUES (0), (1)) AS variants (variant) WHERE variant = 0 OR missing > 0
{% endif %}
