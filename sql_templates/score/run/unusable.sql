{# In: a `relation`; over it, the test that a row `is_usable`, and the `target`, if only rows with one matter.
   Out: the number of rows that are not. #}
SELECT count(CASE WHEN {{ is_usable }} THEN NULL ELSE {{ target or 1 }} END) FROM {{ relation }}
