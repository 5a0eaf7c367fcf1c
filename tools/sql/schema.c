#include "sql/schema.h"

#define THREAD "pid INTEGER, tid INTEGER"
#define LOCATION THREAD ", span_id INTEGER"

const struct ct_sql_table_schema ct_schema[CT_SQL_TABLE_COUNT] = {
    [CT_SQL_TRACE] = {"trace", "start_ts INTEGER, end_ts INTEGER"},
    [CT_SQL_PROCESS] = {"process",
                        "pid INTEGER PRIMARY KEY, name TEXT, host TEXT, wall_offset INTEGER"},
    [CT_SQL_THREAD] = {"thread", THREAD ", name TEXT, kind TEXT, PRIMARY KEY (pid, tid)"},
    [CT_SQL_SITE] = {"site", "id INTEGER PRIMARY KEY, name TEXT, category TEXT, file TEXT, "
                             "line INTEGER, function TEXT"},
    [CT_SQL_SPAN] = {"span", "id INTEGER PRIMARY KEY, parent_id INTEGER, name TEXT, ts INTEGER, "
                             "dur INTEGER, " THREAD ", self_dur INTEGER, depth INTEGER, "
                             "cut INTEGER, budget INTEGER, async_id INTEGER, site_id INTEGER"},
    [CT_SQL_ARG] = {"arg", "span_id INTEGER, name TEXT, value"},
    [CT_SQL_COUNTER] = {"counter", "name TEXT, ts INTEGER, value, " LOCATION},
    [CT_SQL_INSTANT] = {"instant", "name TEXT, ts INTEGER, site_id INTEGER, " LOCATION},
    [CT_SQL_FRAME] = {"frame", "name TEXT, ts INTEGER, " LOCATION},
    [CT_SQL_FLOW] = {"flow", "id INTEGER PRIMARY KEY, name TEXT, ts INTEGER, dur INTEGER, "
                             "task_id INTEGER"},
    [CT_SQL_FLOW_MARKER] = {"flow_marker", "flow_id INTEGER, role TEXT, name TEXT, ts INTEGER, "
                                           "task_id INTEGER, " LOCATION},
    [CT_SQL_LOG] = {"log", "ts INTEGER, level TEXT, message TEXT, site_id INTEGER, " LOCATION},
    [CT_SQL_DROPPED] = {"dropped", "ts INTEGER, spans INTEGER, events INTEGER, " LOCATION},
    [CT_SQL_OVERRUN] = {"overrun", "name TEXT, ts INTEGER, budget INTEGER, elapsed INTEGER, "
                                   "still_open INTEGER, preempted INTEGER, blocked INTEGER, "
                                   "page_faults INTEGER, " LOCATION},
    [CT_SQL_OFF_CPU] = {"off_cpu", "state TEXT, ts INTEGER, dur INTEGER, " THREAD},
    [CT_SQL_SNAPSHOT] = {"snapshot", "ts INTEGER, reason TEXT, " LOCATION},
    [CT_SQL_INSTANT_ARG] = {"instant_arg", "instant_id INTEGER, name TEXT, value"},
};

const char ct_schema_indexes[] =
    "CREATE INDEX span_by_parent ON span (parent_id) WHERE parent_id IS NOT NULL;"
    "CREATE INDEX arg_by_span ON arg (span_id);"
    "CREATE INDEX flow_marker_by_flow ON flow_marker (flow_id);"
    "CREATE INDEX off_cpu_by_thread ON off_cpu (pid, tid, ts);";
