{# In: `scored`, a query of score/run/scored.sql; the `keys` of score/compile/key.sql; whether rows are explained `by_label`.
   Out: its rows, numbered in order, with the list of their keys, in which missing is 0 and unseen is 1. #}
{% from "engine.sql" import array, row_number %}
{% from "score/compile/key.sql" import key_of %}
{% set listed = [] %}
{% for key in keys %}{% set _ = listed.append("coalesce(" ~ key_of(key, "INT") ~ " + 2, 0)") %}{% endfor %}
SELECT *, {{ row_number() }} AS sqltree_row, {{ array(listed) }} AS sqltree_row_keys, {{ "label" if by_label else 0 }} AS sqltree_label
FROM ({{ scored }}) AS scored
