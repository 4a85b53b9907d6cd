{#- In: the cells in `source`. Out: the same by pair, with the columns `kept`. A sequence is the cells of one pair,
    and of one variant if they have any, in the order of `v`.
    Adding a large number and taking it away leaves multiples of one unit, whose sums are exact in any order. -#}
{% import "split/pairs.sql" as pairs %}
SELECT {{ pairs.number(level) }} AS pair, {{ stats.keys(kept | join(", ")) }}
  {%- for c in stats.cell %}, {{ "(%s + large_%s) - large_%s AS " | format(c, c, c) if c in stats.rounded }}{{ c }}{% endfor %}

FROM {{ source }}{{ " JOIN " ~ frontier ~ " USING (node)" if stats.rounded }}
{{ "WHERE v IS NOT NULL" if skips_missing }}
