{#- In: the `figures` of the best cuts of `sequences` of categories. Out: the same, with the categories that go left
    and, if it is known, the feature's F ratio. -#}
SELECT * FROM figures JOIN (
  SELECT pair, array_agg(code) AS left_codes
{# With many classes, a category has a cell for each. #}
  FROM (SELECT {{ "DISTINCT " if stats.by_class }}pair, code FROM sequences JOIN figures USING (pair, variant) WHERE v <= low) AS codes
  GROUP BY pair
) AS lefts USING (pair)
{{ "LEFT JOIN f_ratios USING (pair)" if has_f_ratios }}
