{# In: `figures`, a number for each node. Out: an expression over score/run/scored.sql for that of the row's `stop`. #}
{% from "score/compile/lists.sql" import lookup %}
{{ lookup(figures, "DOUBLE", "abs(stop)") }}
