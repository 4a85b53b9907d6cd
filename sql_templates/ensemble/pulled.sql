{#- In: the `slopes` of all rows. Out: a sample for the next few rounds, each row with the `chance` that it had: its pull
    times `rate`, but no less than `floor`. Rows that are held out are all taken. -#}
{% import "ensemble/terms.sql" as terms %}
SELECT *
FROM (
  SELECT *, CASE WHEN held THEN 1e0
    ELSE greatest({{ floor | literal }}, least(1e0, ({{ range(n_scores) | sum_of("pull{0}") }}) * {{ rate | literal }})) END AS chance
  FROM slopes
) AS weighed
WHERE {{ terms.luck(salt) }} < chance
