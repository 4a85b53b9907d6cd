{# In: `features`, each with its `name`, the test that it is `missing`, its contribution as `part` and the `key` of that
   part's size; the `highest` keys, in order; the `base`; the decimal `places` to show.
   Out: an expression for the base and the largest contributions in words. Those that round to 0 are left out. #}
concat_ws(', ', printf('base %.{{ places }}f', {{ base }})
{% for best in highest %}
    , CASE WHEN {{ best }} < {{ features | length }} THEN NULL
{% for feature in features %}
        WHEN {{ feature.key }} = {{ best }} THEN {{ feature.name | literal }}
            || CASE WHEN {{ feature.missing }} THEN ' (missing)' ELSE '' END || printf(' %+.{{ places }}f', {{ feature.part }})
{% endfor %}
    END
{% endfor %}
)
