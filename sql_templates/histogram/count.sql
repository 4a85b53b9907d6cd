{#- In: the work table `rows`, and the `slot` of a row's node, which is NULL unless that node is to be counted.
    Out: the histograms: for each slot and cell, the sums of the `counting`.
    With `feature_subsets` (slot, feature), only those features are counted at each node. -#}
{% import "engine.sql" as engine %}
{% set names = counting.sums | reject("eq", "n") | list %}
SELECT slot, cell{{ ", count(*) AS n" if "n" in counting.sums }}{% for name in names %}, sum({{ name }}) AS {{ name }}{% endfor %}

FROM (
  SELECT slot{% for name in names %}, {{ name }}{% endfor %},
    {{ engine.element("cells", "feature + 1") if feature_subsets else engine.each("cells") }} AS cell
  FROM (
    {# A step of its own, so that each term is computed once for a row, and not once for each of its cells. #}
    SELECT slot, cells{% for name in names %}, {{ counting.sums[name] }} AS {{ name }}{% endfor %}

    FROM (
      SELECT *, {{ slot }} AS slot{{ ", all_cells AS cells" if counting.skipped is none }} FROM {{ rows }} WHERE {{ counting.is_drawn }}
    ) AS placed
    WHERE slot IS NOT NULL
  ) AS terms{{ " JOIN " ~ feature_subsets ~ " USING (slot)" if feature_subsets }}
) AS by_cell
GROUP BY slot, cell
