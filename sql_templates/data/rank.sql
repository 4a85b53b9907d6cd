{# In: a `value` of text, and its `levels` from the lowest. Out: its rank from 0, or NULL if it is none of them. #}
CASE {{ value }}{% for level in levels %} WHEN {{ level | literal }} THEN {{ loop.index0 }}{% endfor %} END
