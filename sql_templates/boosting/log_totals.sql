{#- In: the work table `rows`, whose `scores`, log probabilities, have just taken a step. Out: for each `id`, the logarithm of the
    sum of their exponentials, which is added up in fixed point so that its order makes no difference. -#}
{% import "engine.sql" as engine %}
SELECT id{% for score in scores %},
  ln(sum({{ engine.whole("exp(%s) * 17592186044416e0" | format(score)) }}) / 17592186044416e0) AS log_total_{{ score }}
{%- endfor %}

FROM {{ rows }} GROUP BY id
