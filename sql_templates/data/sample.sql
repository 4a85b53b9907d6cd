{# In: a relation and some of its columns. Out: those columns of its first rows, up to `most`. #}
SELECT {{ names | map("identifier") | join(", ") }} FROM {{ relation }} LIMIT {{ most }}
