{# In: the `classes` as text, the target's `sql_type`, and `label`, a class's position; by default that column of
   score/run/scored.sql. Out: an expression for the class in that type. #}
{% from "score/compile/lists.sql" import class_at %}
{{ class_at(classes, sql_type, label | default("label") ~ " + 1") }}
