{# In: a `scan` of a file. Out: one row, of no meaning, for which every cell has to be read. #}
SELECT max(hash(*COLUMNS(*))) FROM {{ scan }}
