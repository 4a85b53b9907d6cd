{# Out: each saved model's name and format version, the two columns that every version of the format has. #}
SELECT model, format_version FROM sqltree_models ORDER BY model ASC
