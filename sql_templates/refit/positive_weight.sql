{# In: a `relation` with `y` and `w`; `ignored`, the classes that class_weight gives no weight.
   Out: a relation of the rows that count. #}
(SELECT * FROM {{ relation }} AS given WHERE y IS NOT NULL AND w > 0{% for label in ignored %} AND y <> {{ label | literal }}{% endfor %})
