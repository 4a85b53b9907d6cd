{#- In: the `binned` table, with `stored` scores. Out: the sum of the sizes of its rows' weighted gradients. -#}
{% import "boosting/terms.sql" as terms with context %}
SELECT sum(floor(steepness) * 1e0) FROM {{ terms.with_steepness(binned, stored) }} AS steep
