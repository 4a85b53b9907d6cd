{#- In: a row with `all_cells`, joined to its node's split as `j`. Out: an expression for the child that it goes to.
    A set of categories is a bit set from `first_word` of the `words`, which is set for those that go right. -#}
{% import "engine.sql" as engine %}
{% set code = "(" ~ engine.element("all_cells", "j.feature + 1") ~ " - j.first_cell)" %}
{% set by_threshold = "CAST(" ~ code ~ " NOT BETWEEN j.least_left AND j.cut AS INTEGER)" %}
{% if words %}
{% set word = engine.item(words, "j.first_word + " ~ engine.quotient(code, bits) ~ " + 1", "BIGINT") %}
j.child + CASE WHEN j.first_word < 0 THEN {{ by_threshold }} ELSE CAST({{ engine.shifted(word, code ~ " % " ~ bits) }} & 1 AS INTEGER) END
{% else %}
j.child + {{ by_threshold }}
{% endif %}
