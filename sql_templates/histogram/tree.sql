{#- In: a `tree` of tests on the codes of the binned table. Out: a CASE that gives its result for a row.
    A set of categories is a bit set in `words` of so many `bits`, which is set for those that go right. -#}
{% import "engine.sql" as engine %}
{% macro goes_left(split) -%}
{% set code = "c" ~ split.feature %}
{% if split.words and split.words | length == 1 %}({{ engine.shifted("CAST(%d AS BIGINT)" | format(split.words[0]), code) }} & 1) = 0
{%- elif split.words %}({{ engine.shifted(engine.item(split.words, engine.quotient(code, bits) ~ " + 1", "BIGINT"), code ~ " % " ~ bits) }} & 1) = 0
{%- elif split.takes_missing %}{{ code }} <= {{ split.cut }}
{%- else %}{{ code }} BETWEEN 1 AND {{ split.cut }}{% endif %}
{%- endmacro %}
{% macro subtree(node) -%}
{% if not node %}NULL
{%- elif "result" in node %}{{ node.result }}
{%- else %}CASE WHEN {{ goes_left(node) }} THEN {{ subtree(node.branches[0]) }} ELSE {{ subtree(node.branches[1]) }} END{% endif %}
{%- endmacro %}
{{ subtree(tree) }}
