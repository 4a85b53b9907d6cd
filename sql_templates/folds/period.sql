{#- Out: an expression for the period of a row: how many of the ascending `cuts` its `time` has reached. -#}
CASE{% for cut in cuts %} WHEN {{ time }} < {{ cut | literal }} THEN {{ loop.index0 }}{% endfor %} WHEN {{ time }} IS NOT NULL THEN {{ cuts | length }} END
