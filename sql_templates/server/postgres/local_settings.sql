{# Out: until this transaction ends, those of these settings that the server has are in force.
   Compiling a model's SQL takes far longer than running it. A scan that joined another half way would change the
   order of the rows. And a statement whose client was killed would run on. #}
SELECT set_config(name, value, true)
FROM (VALUES ('jit', 'off'), ('synchronize_seqscans', 'off'), ('client_connection_check_interval', '1000')) AS requested (name, value)
WHERE name IN (SELECT name FROM pg_settings)
    AND NOT (name LIKE 'client%' AND version() ~* 'visual c|mingw')
