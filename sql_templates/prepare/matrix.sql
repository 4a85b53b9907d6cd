{#- In: `coded`. Out: the matrix, which all trees share. It has one row for each row, with `y`, each feature as a
    number or a code (x0, ...) and as a bin (b0, ...), and the columns `kept`. `node`, `held` and `w` place the row
    in a tree, for as long as it is in only one. -#}
{% import "engine.sql" as engine %}
{% import "prepare/keys.sql" as spell %}
{% set weight = "w" if weighted else "1e0" %}
SELECT 0 AS node{{ ", FALSE AS held" if has_held }}{{ ", " ~ weight ~ " AS w" if stats.weighted }}{{ ", " ~ weight ~ " AS row_weight" if has_factors }}, y
  {%- for name in kept + encoding.value_columns %}, {{ name }}{% endfor %}

{% for f, bins in encoding.binning.items() %}
  , {{ spell.bin(bins, "x" ~ f, engine.small(bins.limit)) }} AS b{{ f }}
{% endfor %}
FROM coded
