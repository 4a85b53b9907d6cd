{# In: the tables of score/run/shap_rows.sql and shap_distinct.sql, `rows` and `distinct`; `results`, those of shap.sql.
   Out: the rows in their order, with their Shapley values, `parts`. #}
SELECT given.*{% for name in parts %}, coalesce(shap.{{ name }}, 0e0) AS {{ name }}{% endfor %}

FROM {{ rows }} AS given
JOIN {{ distinct }} AS twin ON twin.keys = given.sqltree_row_keys AND twin.label = given.sqltree_label
LEFT JOIN ({% for table in results %}SELECT * FROM {{ table }}{{ " UNION ALL " if not loop.last }}{% endfor %}) AS shap ON shap.id = twin.id
ORDER BY given.sqltree_row ASC
