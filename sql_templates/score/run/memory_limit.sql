{# In: `megabytes`, or none. Out: sets the memory limit of a DuckDB of our own, or puts it back. #}
{% if megabytes %}
SET memory_limit = '{{ megabytes }}MB'
{% else %}
RESET memory_limit
{% endif %}
