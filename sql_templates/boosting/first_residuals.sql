{#- In: the `binned` table. Out: for quantiles.sql, the standardised target of a random `share` of some `parts`. -#}
{% import "boosting/terms.sql" as terms with context %}
{% from "histogram/cells.sql" import uniform, whole_weight %}
SELECT 0 AS leaf, {{ terms.target("y", 0) }} AS residual, {{ whole_weight("w", "y", factors, unit) }} AS w
FROM {{ binned }}
WHERE part IN ({{ parts | join(", ") }}) AND {{ uniform("row_key", 0) }} < {{ share | literal }}
