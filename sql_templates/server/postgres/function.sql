{# In: a `function`'s name, the type that it `returns`, and `body`, an expression over `input_row`. Out: that function.
   One in plain SQL could not take the row of a subquery. #}
CREATE OR REPLACE FUNCTION {{ function }}(input_row anyelement) RETURNS {{ returns }}
LANGUAGE plpgsql STABLE PARALLEL SAFE SET jit = off AS
{{ ("BEGIN RETURN\n" ~ body ~ ";\nEND") | literal }}
