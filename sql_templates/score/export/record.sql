{# In: `fields`, expressions by their quoted names. Out: an expression for the struct of them. #}
struct_pack({% for name, value in fields.items() %}{{ name }} := {{ value }}{{ ", " if not loop.last }}{% endfor %})
