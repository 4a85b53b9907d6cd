{# In: `rows`, a table of score/run/shap_rows.sql. Out: one of each set of rows that no split tells apart. #}
SELECT min(sqltree_row) AS id, sqltree_row_keys AS keys, sqltree_label AS label
FROM {{ rows }}
GROUP BY sqltree_row_keys, sqltree_label
