{# In: the parts of a table's name, and a query. Out: the number of rows written, all in one statement. #}
CREATE {{ "OR REPLACE " if replace }}TABLE {% include "data/table_name.sql" %} AS
{{ select }}
