{#- Out: an expression that is the same for all rows of an entity. A row without one is an entity of its own. -#}
{% from "folds/hashes.sql" import row_hash %}
coalesce(entity, {{ row_hash(data) }})
