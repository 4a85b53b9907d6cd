{# In: a relation, a column's `name`, and `ends`, the texts of `earliest` and `latest`. Out: those, in one row. #}
SELECT {{ ends | join(", ") }}
FROM (SELECT min({{ name }}) AS earliest, max({{ name }}) AS latest FROM {{ relation }}) AS ends
