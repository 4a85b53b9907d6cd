{#- The squared error, (score - y)². A loss's template has three macros, each of one row's target and score:

      loss(y, score)
      gradient(y, score)   the first derivative of the loss by the score, and
      hessian(y, score)    the second; a common factor changes nothing

    A number `y` is standardised, which keeps every sum near the weight of its rows. -#}
{% macro loss(y, score) %}({{ score }} - {{ y }}) * ({{ score }} - {{ y }}){% endmacro %}
{% macro gradient(y, score) %}({{ score }} - {{ y }}){% endmacro %}
{% macro hessian(y, score) %}1e0{% endmacro %}
