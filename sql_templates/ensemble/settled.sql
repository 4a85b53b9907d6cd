{#- In: the `matrix`, with values, and the `ladders` of its ordered features. Out: the `kept` columns, and the bins.
    A validation value can lie between two bins' training values, and then takes the side that their threshold gives it. -#}
{% import "engine.sql" as engine %}
SELECT {{ kept | join(", ") }}
{% for ladder in ladders %}
{% set key = ladder.key %}
{% set rank = engine.item(ladder.ranks, key.bin ~ " + 1", "INTEGER") %}
{% set is_below = rank ~ " > 1 AND " ~ key.column ~ " <= " ~ engine.item(ladder.thresholds, rank, key.shared_type) %}
{% set is_above = key.column ~ " > " ~ engine.item(ladder.thresholds, rank ~ " + 1", key.shared_type) %}
{% set place = "%s + CASE WHEN %s THEN 0 WHEN %s THEN 2 ELSE 1 END" | format(rank, is_below, is_above) %}
  , {{ engine.item(ladder.bins, place, engine.small(encoding.n_bins)) }} AS {{ key.bin }}
{% endfor %}
FROM matrix
