{#- In: the `figures` of the best cuts of `sequences` of categories. Out: the same, with the categories that go left
    and, if it is known, the feature's F ratio. -#}
SELECT * FROM figures JOIN (
  SELECT pair, array_agg(code) AS left_codes
  FROM sequences JOIN figures USING (pair, variant)
  WHERE v <= low
  GROUP BY pair
) AS lefts USING (pair)
{{ "LEFT JOIN f_ratios USING (pair)" if has_f_ratios }}
