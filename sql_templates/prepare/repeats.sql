{#- In: `hashed` rows, of which those in one of `buckets` are read. Out: for each `fit`, how many different rows of
    features occur `n` times; whether their targets differ; and, if the rows have a `fold`, whether their folds do. -#}
SELECT {{ "fit" if by_fit else "0 AS fit" }}, n, is_mixed, is_spread, count(*) AS times
FROM (
  SELECT {{ "fit, " if by_fit }}count(*) AS n, min(y) <> max(y) AS is_mixed, {{ "min(fold) <> max(fold)" if has_folds else "FALSE" }} AS is_spread
  FROM hashed
  WHERE {{ "fit IS NOT NULL" if by_fit else "draw % " ~ buckets ~ " = 0" }}
  GROUP BY {{ "fit, " if by_fit }}draw, redraw
) AS repeated
GROUP BY {{ "fit, " if by_fit }}n, is_mixed, is_spread
