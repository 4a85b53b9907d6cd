"""The words that one of the nine engines or more does not take for a name unless they are quoted."""

_WORDS = """
    accessible account add all alter analyse analyze and anti any array as asc asensitive asof
    assert_rows_modified asymmetric at authorization autoincrement backup before begin between bigint
    binary bit blob boolean both break browse bulk by call cascade case cast change char character check
    checkpoint close clustered coalesce collate collation column columns commit compute concurrently
    condition connect connection constraint contains containstable continue convert create cross cube
    cume_dist current current_catalog current_date current_role current_schema current_time
    current_timestamp current_user cursor database databases date day_hour day_microsecond day_minute
    day_second dbcc deallocate dec decimal declare default deferrable define delayed delete
    delete_domain_id dense_rank deny desc describe deterministic disk distinct distinctrow distributed div
    do do_domain_ids double drop dual dump each else elseif empty enclosed end enum errlvl escape escaped
    except exclude exec execute exists exit explain external extract false fetch file fillfactor filter
    final first_value float float4 float8 following for force foreign format freetext freetexttable freeze
    from full fulltext function generated get glob global goto grant graph_table group grouping
    grouping_id groups gscluster hash having high_priority holdlock hour_microsecond hour_minute
    hour_second identity identity_insert identitycol if ignore ignore_domain_ids ilike in increment index
    inf infile infinity initially inner inout insensitive insert int int1 int2 int3 int4 int8 integer
    intersect interval into io_after_gtids io_before_gtids is isnull issue iterate join json_table key
    keys kill lag lambda last_value lateral lead leading leave left like limit linear lineno lines load
    localtime localtimestamp lock long longblob longtext lookup loop low_priority map
    master_demote_to_replica master_demote_to_slave master_ssl_verify_server_cert match match_condition
    maxvalue mediumblob mediumint mediumtext merge middleint minus minute_microsecond minute_second mod
    modifies nan national natural nchar new no no_write_to_binlog nocheck nonclustered none not nothing
    notnull nth_value ntile null nullif nulls numeric of off offset offsets on only open opendatasource
    openquery openrowset openxml optimize optimizer_costs option optionally or order organization out
    outer outfile over overlaps overlay page_checksum parse_vcol_expr partition percent percent_rank pivot
    pivot_longer pivot_wider placing plan portion position positional preceding precision prewhere primary
    print proc procedure proto public purge qualify raise raiserror range rank read read_write reads
    readtext real reconfigure recursive ref_system_id references regexp release rename repeat replace
    replication require resignal respect restore restrict return returning revert revoke right rlike
    rollback rollup row row_number rowcount rowguidcol rows rule sample save schema schemas
    second_microsecond securityaudit select semantickeyphrasetable semanticsimilaritydetailstable
    semanticsimilaritytable semi sensitive separator session_user set setof settings setuser show shutdown
    signal similar smallint some spatial specific sql sql_big_result sql_calc_found_rows sql_small_result
    sqlexception sqlstate sqlwarning ssl start starting statistics stats_auto_recalc stats_persistent
    stats_sample_pages stored straight_join struct substring summarize symmetric system system_user table
    tablesample terminated textsize then time timestamp tinyblob tinyint tinytext to top trailing tran
    transaction treat trigger trim true truncate try_cast try_convert tsequal tuple unbounded undo union
    unique unknown unlock unpack unpivot unsigned update updatetext usage use user using utc_date utc_time
    utc_timestamp values varbinary varchar varcharacter variadic varying verbose view virtual waitfor when
    whenever where while window with within write writetext xmlattributes xmlconcat xmlelement xmlexists
    xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable xor year_month zerofill
"""
KEYWORDS = frozenset(_WORDS.split())
