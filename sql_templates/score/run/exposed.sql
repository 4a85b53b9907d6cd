{# In: `scored`, a scoring query with each row's `rate` and `exposure`. Out: its rows with their predicted `value`. #}
SELECT *, rate * exposure AS value FROM ({{ scored }}) AS rated
