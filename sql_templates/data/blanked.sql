{# In: a relation, its column `names`, and a `target` over it. Out: its rows, with `texts` NULL where that is. #}
SELECT
{% for name in names | map("identifier") %}
    {{ "CASE WHEN " ~ target ~ " IS NOT NULL THEN " ~ name ~ " END AS " if names[loop.index0] in texts }}{{ name }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ relation }} AS given
