{#- In: the `steps` by node, and from `renewed_from` on, if that is not 0, those of the renewing rows.
    Out: an expression for a row's next score. -#}
{% import "engine.sql" as engine %}
{% set offset = " + CASE WHEN role = %d THEN %d ELSE 0 END" | format(Role.RENEWS.value, renewed_from) if renewed_from else "" %}
score + {{ engine.item(steps, "node + 1" ~ offset, "DOUBLE") }}
