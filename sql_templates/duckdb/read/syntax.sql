{# In: a query. Out: its syntax tree as JSON. #}
SELECT json_serialize_sql({{ select | literal }})
