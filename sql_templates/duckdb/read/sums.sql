{# In: a relation and some numbers over it. Out: for each, its sum and its value of the greatest size. #}
SELECT {% for number in numbers %}[sum({{ number }}), arg_max({{ number }}, abs({{ number }}))]{{ ", " if not loop.last }}{% endfor %}

FROM {{ relation }}
