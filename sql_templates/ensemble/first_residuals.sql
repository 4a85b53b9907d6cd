{#- In: the rows that are `taken`. Out: the targets of those to train on, as the residuals of a single leaf. -#}
{% import "engine.sql" as engine %}
SELECT 0 AS leaf, y AS residual, {{ engine.whole("w") }} AS w FROM taken WHERE part <> {{ held_part }}
