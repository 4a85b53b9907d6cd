{# In: a `relation`; `typed`, its columns under generated names; `stop`, a CASE over those for the number of the
   node where a row ends, negative where it goes on down several branches; `figures`, each with its value
   `by_node` and, in a fractional tree, its `blend`; `labels`, the class of each node, if classes are wanted;
   `decided`, that of a row that is blended.
   Out: a query of each row's typed columns, `stop`, figures and `label` (a class's position), in input order. #}
{% from "score/lookup.sql" import lookup %}
WITH sqltree_typed AS (
    SELECT
{% for name, expression in typed.items() %}
        {{ expression }} AS {{ name }},
{% endfor %}
        1 AS one
    FROM {{ relation }}
),
routed AS (
    SELECT *,
{{ stop }} AS stop
    FROM sqltree_typed
),
figured AS (
    SELECT *
{% for name, figure in figures.items() %}
{% if figure.blend %}
        , CASE WHEN stop > 0 THEN {{ lookup(figure.by_node, "DOUBLE", "stop") }} ELSE
{{ figure.blend }} END AS {{ name }}
{% else %}
        , {{ lookup(figure.by_node, "DOUBLE", "stop") }} AS {{ name }}
{% endif %}
{% endfor %}
    FROM routed
)
SELECT *
{% if labels and decided %}
    , CASE WHEN stop > 0 THEN {{ lookup(labels, "INT", "stop") }} ELSE
{{ decided }} END AS label
{% elif labels %}
    , {{ lookup(labels, "INT", "stop") }} AS label
{% endif %}
FROM figured
