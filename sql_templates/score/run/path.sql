{# In: `states`, for each tested column an expression that is 0 where its value is known, 1 where missing and 2
   where unseen; `steps`, the steps on the way to each node; `columns`, the position in `states` of each step's
   column; `phrases`, each step's three wordings. `scored` is a query of score/run/scored.sql.
   Out: the same rows with `reason`, the path in words. #}
{% from "score/compile/lists.sql" import choose, join_each, lookup %}
{% set state = choose(states.keys(), lookup(columns, "INT", "step")) if states else "0" %}
{% set phrase = lookup(phrases, "STRING", "3 * step - 2 + " ~ state) %}
SELECT *,
    {{ join_each(lookup(steps, "INT[]", "abs(stop)"), "step", phrase, " and ") }} AS reason
FROM (
    SELECT *
{% for name, expression in states.items() %}
        , {{ expression }} AS {{ name }}
{% endfor %}
    FROM ({{ scored }}) AS scored
) AS stated
