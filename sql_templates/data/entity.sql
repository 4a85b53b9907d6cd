{# In: the columns that name an entity. Out: an expression for its hash, which is NULL where they all are. #}
{% import "engine.sql" as engine %}
CASE WHEN {{ columns | join(" IS NOT NULL OR ") }} IS NOT NULL THEN {{ engine.hash(columns) }} END
