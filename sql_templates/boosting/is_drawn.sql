{#- Out: the condition that a row of the work table helps to grow this round's trees. -#}
{% from "histogram/cells.sql" import uniform %}
NOT is_held{{ " AND " ~ uniform("row_key", salt) ~ " < " ~ subsample | literal if subsample < 1 }}
