{#- The squared error, (s - y)². A loss's template has these macros:

      predicted(source)   the rows of `source`, with any columns that the others share
      row_loss()          of one row
      slope(k)            the first derivative of the loss by the score k, and
      curvature(k)        the second; a common factor changes nothing
      figure()            whether a class is right, or a number's squared error

    Numbers are in multiples of `scale`, which keeps every sum near the weight of its rows. -#}

{% macro predicted(source) %}(SELECT *, (s0 - y) / {{ scale | literal }} AS error FROM {{ source }}) AS predicted{% endmacro %}

{% macro row_loss() %}error * error{% endmacro %}

{% macro slope(k) %}error{% endmacro %}

{% macro curvature(k) %}1e0{% endmacro %}

{% macro figure() %}error * error{% endmacro %}
