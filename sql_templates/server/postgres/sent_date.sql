{# In: a `column` of dates or timestamps, and its `type`. Out: an expression for it that the driver can carry.
   The driver would turn an infinity into some other date, so that travels as a day which no data has. #}
CASE {{ column }} WHEN 'infinity' THEN {{ type }} '200000-01-01' WHEN '-infinity' THEN {{ type }} '4713-01-01 BC' ELSE {{ column }} END
