{#- In: the `pool`. Out: the scores: each row once for each fit, which is a model that holds one of the `parts` out.
    Trees that are written read its `bins`. -#}
SELECT i, fit, part = held_part AS held, draw, y, w * n AS w, n{% for column in bins %}, {{ column }}{% endfor %}

  {%- for start in starts %}, {{ "s%d" | format(loop.index0) if is_stored else start | literal }} AS s{{ loop.index0 }}{% endfor %}

FROM {{ pool }} CROSS JOIN (VALUES {% for part in parts %}({{ loop.index0 }}, {{ part }}){{ ", " if not loop.last }}{% endfor %}) AS fits(fit, held_part)
