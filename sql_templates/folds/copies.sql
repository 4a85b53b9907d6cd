{#- In: the training `data`, of whose hashes one of `n_buckets` is read. Out: how many different rows of features
    occur `n` times; whether their targets differ; and, if the rows have a `fold`, whether their folds do. -#}
{% from "folds/hashes.sql" import row_hash %}
SELECT n, is_mixed, is_spread, count(*) AS times
FROM (
  SELECT count(*) AS n, min(y) <> max(y) AS is_mixed, {{ "min(fold) <> max(fold)" if has_folds else "FALSE" }} AS is_spread
  FROM (SELECT y{{ ", fold" if has_folds }}, {{ row_hash(data) }} AS row_hash FROM {{ data.relation }}) AS hashed
  WHERE row_hash % {{ n_buckets }} = 0
  GROUP BY row_hash
) AS repeated
GROUP BY n, is_mixed, is_spread
