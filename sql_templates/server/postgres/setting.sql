{# In: a setting's `name` and `value`. Out: this session has it. #}
SELECT set_config({{ name | literal }}, {{ value | literal }}, false)
