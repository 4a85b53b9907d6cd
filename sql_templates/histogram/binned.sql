{#- In: `coded`. Out: the binned table. It has `y`, the weight `w`, the columns `kept`, the first `scores`, and each
    feature's code (c0, ...): 0 for a missing value, and else its bin or category from 1.
    A validation value can lie between two bins' training values, and then takes the side that their threshold gives
    it. That needs the `edges` of each ordered feature. -#}
{% import "engine.sql" as engine %}
{% import "prepare/keys.sql" as spell %}
{% macro by_thresholds(edges, bin) -%}
{% set key = edges.key %}
{% set rank = engine.item(edges.ranks, bin ~ " + 1", "INTEGER") %}
{% set is_below = rank ~ " > 1 AND " ~ key.column ~ " <= " ~ engine.item(edges.thresholds, rank, key.shared_type) %}
{% set is_above = key.column ~ " > " ~ engine.item(edges.thresholds, rank ~ " + 1", key.shared_type) %}
{{ engine.item(edges.bins, "%s + CASE WHEN %s THEN 0 WHEN %s THEN 2 ELSE 1 END" | format(rank, is_below, is_above), "INTEGER") }}
{%- endmacro %}
SELECT y, {{ "w" if weighted else "1e0 AS w" }}, {{ kept | join(", ") }}{% for name, score in scores.items() %}, {{ score | literal }} AS {{ name }}{% endfor %}

{% for f in range(cells.n_features) %}
{% set number = by_thresholds(edges[f], "b" ~ f) if f in edges else ("b" if f in encoding.binning else "x") ~ f %}
  , CAST(coalesce(CAST({{ number }} AS INTEGER) + 1, 0) AS {{ engine.small(cells.n_codes[f]) }}) AS c{{ f }}
{% endfor %}
FROM (
  SELECT *{% for f, bins in encoding.binning.items() %}, {{ spell.bin(bins, "x" ~ f, "INTEGER") }} AS b{{ f }}{% endfor %}

  FROM coded
) AS with_bins
