{#- In: the splits in `source`. Out: the textbook's figures for each, and the columns `kept`.

      Gain(D, a)       = Ent(D) - Σ |Dv| / |D| Ent(Dv)
      Gain_ratio(D, a) = Gain(D, a) / IV(a),  where IV(a) = - Σ |Dv| / |D| log2(|Dv| / |D|)
      Gini_index(D, a) = Σ |Dv| / |D| Gini(Dv)

    Rows that a split does not divide lack the value, so dividing by the node's `weight` scales a gain by the known share. -#}
{% import rules as rules %}
{% import "criteria/entropy.sql" as entropy %}
{% import "criteria/terms.sql" as terms %}
SELECT *{{ ", CASE WHEN split_info > 0 THEN gain / split_info ELSE 0 END AS gain_ratio" if stats.n_classes }}
FROM (
  SELECT pair, loss_reduction / weight AS improvement, ({{ total.w }} - missing) / weight AS known_share, missing > 0 AS has_missing
{% if stats.n_classes %}
    , ({{ entropy.loss(total) }} - children_entropy{{ " - " ~ rules.penalty("n_cuts") if is_ordered }}) / weight AS gain,
    {{ rules.split_info(total) }} AS split_info,
    children_gini / {{ terms.nonzero(total.w) }} AS gini_index
{% endif %}
{% for name, expression in kept.items() %}
    , {{ expression }} AS {{ name }}
{% endfor %}
  FROM {{ source }}
) AS figures
