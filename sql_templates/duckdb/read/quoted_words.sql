{# In: a relation in which bare words for missing are NULL, and `cells`, pairs of a column and such a word.
   Out, in one row: for each pair, how often the word is still there, having stood in quotes. #}
SELECT {% for name, word in cells %}count(CASE WHEN {{ name | identifier }} COLLATE "binary" = {{ word | literal }} THEN 1 END){{ ", " if not loop.last }}{% endfor %}

FROM {{ relation }}
