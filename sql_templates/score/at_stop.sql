{# In: `figures`, a number for each node. Out: an expression over score/scored.sql for that of the row's `stop`. #}
{% from "score/lookup.sql" import lookup %}
{{ lookup(figures, "DOUBLE", "abs(stop)") }}
