{# In: a `relation`; `typed`, its columns under generated names; `stop`, a CASE over those for the number of the
   node where a row ends, negative where it goes on down several branches; `figures`, each with its value
   `by_node` and, in a fractional tree, its `blend`, or else `walked`, the list of all blends; `labels`, the class
   of each node, if classes are wanted; `decided`, that of a row that is blended.
   Out: a query of each row's typed columns, `stop`, figures and `label` (a class's position), in input order. #}
{% from "score/compile/lists.sql" import at, lookup %}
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
{% if figure.blend or walked %}
        , CASE WHEN stop > 0 THEN {{ lookup(figure.by_node, "DOUBLE", "stop") }} ELSE
{{ figure.blend or at("walked", loop.index) }} END AS {{ name }}
{% else %}
        , {{ lookup(figure.by_node, "DOUBLE", "stop") }} AS {{ name }}
{% endif %}
{% endfor %}
{% if walked %}
    FROM (SELECT *, CASE WHEN stop < 0 THEN
{{ walked }} END AS walked FROM routed) AS spread
{% else %}
    FROM routed
{% endif %}
)
SELECT *
{% if labels and decided %}
    , CASE WHEN stop > 0 THEN {{ lookup(labels, "INT", "stop") }} ELSE
{{ decided }} END AS label
{% elif labels %}
    , {{ lookup(labels, "INT", "stop") }} AS label
{% endif %}
FROM figured
