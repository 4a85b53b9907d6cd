{# In: a macro's `name`, the current database and schema as `place`, and `body`, an expression over the struct
   `input_row`. Out: that macro; without a body, the macro is dropped.
   The name is spelt in full, or DROP would go on to the other schemas of the search path. #}
{% set macro = (place + [name]) | map("identifier") | join(".") %}
{% if body %}
CREATE OR REPLACE MACRO {{ macro }}(input_row) AS
{{ body }}
{% else %}
DROP MACRO IF EXISTS {{ macro }}
{% endif %}
