{# Out: an expression over the `probabilities` for the position of the class that model/decision.py decides on.
   In: the `cutoff` for the class `positive`, if any; `merits`: for each other class, the factor of each probability. #}
{% set terms = [] %}
{% for factors in merits.values() %}
{% set term %}{% for at, factor in factors.items() %}{{ " + " if not loop.first }}{{ probabilities[at] }}{{ " * " ~ factor | literal if factor != 1 }}{% else %}0e0{% endfor %}{% endset %}
{% set _ = terms.append(term) %}
{% endfor %}
{% set positions = merits | list %}
{% if cutoff is none and positions | length == 1 %}
{{ positions[0] }}
{% else %}
CASE
{% if cutoff is not none %}
    WHEN {{ probabilities[positive] }} >= {{ cutoff | literal }} THEN {{ positive }}
{% endif %}
{% for position in positions[:-1] %}
    WHEN {{ terms[loop.index0] }} >= greatest({{ terms[loop.index0:] | join(", ") }}) - {{ tie | literal }} THEN {{ position }}
{% endfor %}
    ELSE {{ positions[-1] }}
END
{% endif %}
