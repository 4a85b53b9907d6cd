{# Out: what score/compile/decided.sql gives, in a few words however many classes there are, from a list of `probabilities`.
   In: the `cutoff` for the class `positive`, if any; the other classes, `contenders`; where costs decide, `factors`:
   for each class in turn, what each of the `n_classes` probabilities is multiplied by in its merit. #}
{% from "score/compile/lookup.sql" import at, constant, each, given, highest, numbers, place, total %}
{% set merit = at("sqltree_p", "sqltree_class + 1") %}
{% if factors %}
{% set factor = at("sqltree_rule.factors", "sqltree_class * " ~ n_classes ~ " + sqltree_actual") %}
{% set merit = total(each(numbers(n_classes), "sqltree_actual", factor ~ " * " ~ at("sqltree_p", "sqltree_actual"))) %}
{% endif %}
{% set is_best = each("sqltree_merits", "sqltree_merit", "sqltree_merit >= sqltree_best - " ~ tie | literal) %}
{% call given(constant({"contenders": contenders, "factors": factors}, {"factors": "DOUBLE"}), "sqltree_rule") %}
{% call given(probabilities, "sqltree_p") %}
{% call given(each("sqltree_rule.contenders", "sqltree_class", merit), "sqltree_merits") %}
{% call given(highest("sqltree_merits"), "sqltree_best") %}
{% if cutoff is not none %}CASE WHEN {{ at("sqltree_p", positive + 1) }} >= {{ cutoff | literal }} THEN {{ positive }} ELSE {% endif %}
{{ at("sqltree_rule.contenders", place(is_best, "TRUE")) }}{{ " END" if cutoff is not none }}
{%- endcall %}
{%- endcall %}
{%- endcall %}
{%- endcall %}
