{# In: `settings`, a mapping. Out: statements that put them in force on one of our own connections. #}
{% for name, value in settings.items() %}
SET {{ name | identifier }} = {{ value | literal }};
{% endfor %}
