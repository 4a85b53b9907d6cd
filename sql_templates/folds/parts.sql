{#- In: the training `data`, its `dependence`, and perhaps `validation` data. Out: all their rows, each with

      row_key       a hash that only copies share
      shuffle_key   a hash that the rows which are held out together share: an entity's, or copies
      part          its period times `n_groups`, plus its shuffle group

    With a `fraction` or validation data, group 0 trains, and groups 1 and 2 are the halves of the holdout. -#}
{% import "engine.sql" as engine %}
{% from "folds/hashes.sql" import row_hash %}
{% set columns %}{% for column in data.features %}x{{ loop.index0 }}, {% endfor %}{{ data.other_columns | join(", ") }}{% endset %}
{% set copies = dependence.copies %}
{% set strata = (["g"] if data.by else []) + (["y"] if data.classes else []) %}
{% set shares_keys = dependence.entity or copies.most > 1 %}
SELECT {{ columns }}, row_key, shuffle_key, CAST(
{% if validation %}
  0
{% elif fraction %}
{% set n_held = "floor(place * " ~ fraction | literal ~ " + 1e-9)" %}
  CASE WHEN {{ n_held }} > floor((place - 1) * {{ fraction | literal }} + 1e-9) THEN 1 + {{ n_held }} % 2 ELSE 0 END
{% elif time %}
  coalesce({% include "folds/period.sql" %}, row_key % {{ cuts | length + 1 }}) * {{ n_groups }} + place % {{ n_groups }}
{% else %}
  (place + {{ n_groups - 1 }}) % {{ n_groups }}
{% endif %}
  AS INTEGER) AS part
FROM (
{% if is_stratified %}
  {# Stratification: keys take their places class by class, so that each group gets its share of each. #}
  SELECT *, dense_rank() OVER (ORDER BY {% for name in strata %}stratum_{{ name }} ASC NULLS LAST, {% endfor %}shuffle_key ASC) AS place
  FROM (
    SELECT *{% for name in strata %}, {{ "min(%s) OVER (PARTITION BY shuffle_key)" | format(name) if shares_keys else name }} AS stratum_{{ name }}{% endfor %}

{% else %}
  SELECT *, shuffle_key % 1000003 AS place
  FROM (
    SELECT *
{% endif %}
    FROM (
      SELECT *,
{% if dependence.entity == ["entity"] %}
        CASE WHEN entity IS NULL THEN row_key ELSE {{ engine.hash(["entity"] + salt) }} END
{% else %}
        {{ engine.hash(dependence.entity + salt) if dependence.entity else "row_key" }}
{% endif %}
        AS shuffle_key
      FROM (
        SELECT *,
{% if copies.has_equal_rows %}
          {# Equal rows that are no copies are told apart by their number. #}
{% set number = "row_number() OVER (PARTITION BY row_hash ORDER BY " ~ data.other_columns | join(" ASC NULLS LAST, ") ~ " ASC NULLS LAST)" %}
{% if copies.most > 1 %}
          CASE WHEN count(*) OVER (PARTITION BY row_hash) <= {{ copies.most }} THEN row_hash ELSE {{ engine.hash(["row_hash", number]) }} END
{% else %}
          {{ engine.hash(["row_hash", number]) }}
{% endif %}
{% else %}
          row_hash
{% endif %}
          AS row_key
        FROM (SELECT *, {{ row_hash(data, salt) }} AS row_hash FROM {{ data.relation }}) AS hashed
      ) AS with_row_keys
    ) AS with_shuffle_keys
  ) AS with_strata
) AS placed
{% if validation %}
UNION ALL
SELECT {{ columns }}, row_key, row_key, CAST(1 + row_key % 2 AS INTEGER)
FROM (
  SELECT *{% for name in ("entity", "moment") if name in data.other_columns %}, NULL AS {{ name }}{% endfor %}, {{ row_hash(data, salt) }} AS row_key
  FROM {{ validation.relation }}
) AS given
{% endif %}
