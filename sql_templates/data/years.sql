{# In: a relation and a `date` over it. Out: the last two digits of each of its years. #}
SELECT DISTINCT year({{ date }}) % 100 FROM {{ relation }} WHERE {{ date }} IS NOT NULL
