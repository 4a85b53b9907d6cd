{#- In: the work table `rows`, whose log probabilities have just taken a step. Out: for each `id`, the logarithm of the
    sum of their exponentials, which is added up in fixed point so that its order makes no difference. -#}
{% import "engine.sql" as engine %}
SELECT id, ln(sum({{ engine.whole("exp(score) * 17592186044416e0") }}) / 17592186044416e0) AS log_total FROM {{ rows }} GROUP BY id
