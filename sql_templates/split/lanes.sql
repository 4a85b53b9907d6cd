{#- In: `lanes`, the same query for each of some shares of the pairs. Out: all their rows.
    One thread takes a stream of running sums from end to end, so there is a stream for each thread. -#}
{% for select in lanes %}
({{ select }})
{{ "UNION ALL" if not loop.last }}
{% endfor %}
