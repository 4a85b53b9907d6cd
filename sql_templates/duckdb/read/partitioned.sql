{# In: a scan of files, and each partition key's value for each file. Out: the rows with their keys. #}
{% from "data/values.sql" import of_file %}
SELECT *{% for key, values in keys.items() %}, CAST({{ of_file(values) }} AS VARCHAR) AS {{ key | identifier }}{% endfor %}

FROM {{ scan }}
