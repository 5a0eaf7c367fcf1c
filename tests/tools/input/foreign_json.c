/* Chrome JSON as other tools write it. */
#include "support/command/traces.h"

#define SPAN "{'ph':'X','name':'a','ts':1,'dur':2,'pid':7,'tid':8}"
#define SPAN_LISTING "1000 7/8 begin a\n3000 7/8 end a\n"

static const char *list_json(const char *json)
{
    ct_write_json("in.json", json);
    return ct_list_file_events("in.json");
}

/* Each event gets pid 1 and tid 1, unless it goes on to say otherwise. */
static const char *list_json_events(const char *const *events)
{
    const char *json = "[";

    for (; *events; events++)
        json = ct_test_format("%s{'pid':1,'tid':1,%s},", json, *events);
    return list_json(ct_test_format("%s]", json));
}

#define LIST_EVENTS(...) list_json_events(CT_LIST(__VA_ARGS__))

static void assert_warning(const char *part)
{
    ct_assert_command(0, part, "convert", "in.json", "-fo", "out.ctrace");
}

Test(foreign_json, every_spelling_gives_the_same_span)
{
    static const char *const spellings[] = {
        "[" SPAN "]",
        "{'traceEvents':[" SPAN "]}",
        "{'other':{'traceEvents':[1],'x':[[]]},'traceEvents':[" SPAN "],'samples':[{'ph':'?'}]}",
        "\xef\xbb\xbf\r\n[\r\n" SPAN "\r\n]\r\n",
        "[" SPAN ",]",
        "{'traceEvents':[" SPAN " , \n ],}",
        "[" SPAN ",{}]",
        "[{'ph':'X','name':'a','ts':1,'dur':2,'pid':7,'tid':8,'other':{'a':1,}]",
        "[" SPAN,
        "[" SPAN ",\n",
        "[]\n[" SPAN "]\n",
        "[{'tid':'8','pid':'7','dur':'2.0','ts':'1','name':'a','ph':'X','args':null,'cat':null,}]",
        "[{'ph':'X','name':'\\u0061','ts':0.1e1,'dur':2000E-3,'pid':7.0,'tid':8,'tts':[1],'':0}]",
        "[{'ph':'E','ts':3,'pid':7,'tid':8},{'ph':'B','name':'a','ts':1,'pid':7,'tid':8}]",
    };

    for (size_t i = 0; i < CT_COUNT(spellings); i++)
        cr_assert_str_eq(list_json(spellings[i]), SPAN_LISTING, "%s", spellings[i]);
}

Test(foreign_json, gzip_may_have_several_members_or_be_cut)
{
    ct_write_json("head", "[" SPAN);
    ct_shell("(gzip <head; echo ']' | gzip; head -c 100 /dev/zero) >both; "
             "gzip <head | head -c -8 >in.json; (cat head; head -c 5000 /dev/zero) >zeros");
    ct_assert_text(ct_list_file_events("both"), SPAN_LISTING);
    ct_assert_text(ct_list_file_events("zeros"), SPAN_LISTING);
    ct_assert_contains(ct_list_file_events("in.json"), SPAN_LISTING "3000 7/8 cactus_trace.gap");
    assert_warning("the gzip data is cut short");
    assert_warning("ends early; whole events read: 1");
    ct_shell("(gzip <head | head -c -8; echo 12345678) >bad");
    ct_assert_command(1, "bad: the gzip data is damaged: incorrect data check", "convert", "bad",
                      "-o", "x.json");
}

Test(foreign_json, times_and_integers_are_exact)
{
    ct_assert_text(LIST_EVENTS("'ph':'X','name':'a','ts':1766000000123456.789,'dur':0.0005,'args':{"
                               "'i':-9223372036854775808,'u':18446744073709551615,'r':0.1,'n':NaN,"
                               "'s':'12','o':{'p':[true,null,-Infinity,]}}"),
                   "1766000000123456789 1/1 begin a\n"
                   "1766000000123456789 1/1 arg i -9223372036854775808\n"
                   "1766000000123456789 1/1 arg u 18446744073709551615\n"
                   "1766000000123456789 1/1 arg r 0.1\n"
                   "1766000000123456789 1/1 arg n NaN\n"
                   "1766000000123456789 1/1 arg s '12'\n"
                   "1766000000123456789 1/1 arg o.p[0] 'true'\n"
                   "1766000000123456789 1/1 arg o.p[1] 'null'\n"
                   "1766000000123456789 1/1 arg o.p[2] -Infinity\n"
                   "1766000000123456790 1/1 end a\n");
}

Test(foreign_json, nesting_survives_equal_times)
{
    ct_assert_text(LIST_EVENTS("'ph':'X','name':'in','ts':0,'dur':1",
                               "'ph':'X','name':'next','ts':1,'dur':1",
                               "'ph':'X','name':'out','ts':0,'dur':2"),
                   "0 1/1 begin out\n0 1/1 begin in\n1000 1/1 end in\n1000 1/1 begin next\n"
                   "2000 1/1 end next\n2000 1/1 end out\n");
    ct_assert_text(LIST_EVENTS("'ph':'B','name':'a','ts':0", "'ph':'E','ts':0",
                               "'ph':'B','name':'b','ts':0", "'ph':'E','ts':1,'args':{'k':2}"),
                   "0 1/1 begin a\n0 1/1 end a\n0 1/1 begin b\n0 1/1 arg k 2\n1000 1/1 end b\n");
    ct_assert_text(LIST_EVENTS("'ph':'X','name':'x','ts':0,'dur':1", "'ph':'B','name':'a','ts':0",
                               "'ph':'B','name':'b','ts':0", "'ph':'X','name':'y','ts':2,'dur':1",
                               "'ph':'E','ts':2", "'ph':'E','ts':2"),
                   "0 1/1 begin a\n0 1/1 begin b\n0 1/1 begin x\n1000 1/1 end x\n2000 1/1 end b\n"
                   "2000 1/1 end a\n2000 1/1 begin y\n3000 1/1 end y\n");
}

Test(foreign_json, a_span_that_does_not_nest_goes_beside_its_thread)
{
    ct_assert_text(LIST_EVENTS("'ph':'X','name':'a','ts':0,'dur':2",
                               "'ph':'X','name':'b','ts':1,'dur':2",
                               "'ph':'X','name':'rounded','ts':1.5,'dur':0.501"),
                   "0 1/1 begin a\n1500 1/1 begin rounded\n2000 1/1 end rounded\n2000 1/1 end a\n"
                   "1000 1/4194304 begin b\n3000 1/4194304 end b\n");
    assert_warning("since they do not nest: 1");
}

Test(foreign_json, unmatched_begins_are_cut_and_unmatched_ends_left_out)
{
    ct_assert_text(LIST_EVENTS("'ph':'E','ts':-1", "'ph':'B','name':'a','ts':1", "'ph':'P','ts':1",
                               "'ph':'X','name':'b','ts':2,'tid':2", "'ph':'I','name':'c','ts':4"),
                   "2000 1/1 begin a\n5000 1/1 instant c\n5000 1/1 end a cut\n"
                   "3000 1/2 begin b\n5000 1/2 end b cut\n");
    assert_warning("for want of a begin: 1");
    assert_warning("for want of an end: 2");
    assert_warning("not read (P): 1");
    assert_warning("moved later by 1000 ns");
}

Test(foreign_json, counters_and_instants)
{
    ct_assert_text(
        LIST_EVENTS("'ph':'C','name':'mem','ts':0,'args':{'used':1,'free':'2.5','no':'x'}",
                    "'ph':'C','name':'q','id':3,'ts':1,'args':{'value':-4}",
                    "'ph':'i','name':'hit','ts':2,'args':{'key':5}"),
        "0 1/1 counter mem used 1\n0 1/1 counter mem free 2.5\n1000 1/1 counter q[3] -4\n"
        "2000 1/1 begin hit\n2000 1/1 arg key 5\n2000 1/1 end hit\n");
}

Test(foreign_json, async_ranges_pair_within_their_scope)
{
    ct_assert_text(LIST_EVENTS("'ph':'b','name':'r','cat':'c','id':'0x10','ts':0",
                               "'ph':'b','name':'r','cat':'c','id':16,'ts':1",
                               "'ph':'e','name':'r','cat':'other','id':16,'ts':2",
                               "'ph':'e','name':'r','cat':'c','id2':{'local':16},'ts':2",
                               "'ph':'e','cat':'c','id':'16','ts':3",
                               "'ph':'e','name':'r','cat':'c','id2':{'global':16},'ts':4,'pid':2"),
                   "0 1/4194304 begin r #16\n4000 1/4194304 end r\n"
                   "1000 1/4194305 begin r #16\n3000 1/4194305 end r\n");
}

Test(foreign_json, flows_of_different_names_do_not_share_an_id)
{
    ct_write_json("in.json",
                  "[{'ph':'s','name':'a','id':5,'ts':0},{'ph':'s','name':'b','id':5,'ts':1},"
                  "{'ph':'f','name':'a','id':5,'ts':2},{'ph':'f','name':'b','id':5,'ts':3}]");

    const struct ct_recorded_window *window = ct_window_of_file("in.json", NULL);
    const struct ct_event *markers = window->events + window->count - 4;

    cr_assert(markers[0].value.id == 5 && markers[2].value.id == 5);
    cr_assert(markers[1].value.id != 5 && markers[3].value.id == markers[1].value.id);
    ct_assert_text(LIST_EVENTS("'ph':'X','name':'a','ts':0,'dur':1,'bind_id':'0x9','flow_out':true",
                               "'ph':'X','name':'b','ts':2,'dur':1,'bind_id':'0x9','flow_in':true"),
                   "0 1/1 begin a\n0 1/1 flow_begin a #9\n1000 1/1 end a\n"
                   "2000 1/1 begin b\n2000 1/1 flow_end b #9\n3000 1/1 end b\n");
}

Test(foreign_json, ids_that_are_no_small_numbers_become_names)
{
    ct_write_json("in.json",
                  "[{'ph':'i','ts':0,'pid':'GPU','tid':140737353971520},"
                  "{'ph':'i','ts':0,'pid':4194303,'tid':2},"
                  "{'ph':'M','name':'thread_name','pid':4194303,'tid':2,'args':{'name':'io'}}]");

    const struct ct_recorded_window *window = ct_window_of_file("in.json", NULL);
    const struct ct_track *first = window->events[0].value.payload;
    const struct ct_track *second = window->events[1].value.payload;

    ct_assert_text(first->process.name, "GPU");
    ct_assert_text(first->name, "140737353971520");
    ct_assert_text(second->name, "io");
    cr_assert_neq(first->process.pid, second->process.pid);
    cr_assert_neq(first->process.key, second->process.key);
}

Test(foreign_json, refusals_name_the_place_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "in.json is empty"},
        {" \n", "in.json is neither .ctrace nor Chrome JSON"},
        {"hello", "line 1, column 1: neither .ctrace nor JSON"},
        {"[" SPAN ",\n {'ph' 'X'}]", "in.json: line 2, column 10: not valid JSON"},
        {"[" SPAN ",,]", "not valid JSON"},
        {"[{'name':'a,]\n'}]", "invalid character inside string"},
        {"[{'name':'a:nan\n'}]", "invalid character inside string"},
        {"[{'args':[,nan]}]", "line 1, column 11: not valid JSON"},
        {"[{'args':{'a':1:nan}}]", "not valid JSON: after key and value"},
        {"[{'args':{'a':1,nan}}]", "not valid JSON: invalid string"},
        {"[" SPAN "] x", "not valid JSON"},
        {"[1]", "event 1 is not an object"},
        {"{'a':1}", "has no \"traceEvents\""},
        {"{'a':[", "ends before any \"traceEvents\""},
        {"{'traceEvents':{}}", "is not an array"},
        {"[" SPAN ",\n{'ts':1}]", "line 2, column 8: event 2: it has no \"ph\""},
        {"[{'ph':'X'}]", "it has no \"ts\""},
        {"[{'ph':'Z','ts':1}]", "no phase 'Z'"},
        {"[{'ph':'X','ts':'1,5'}]", "not '1,5'"},
        {"[{'ph':'X','ts':1,'dur':1e999}]", "\"dur\" must be a number"},
        {"[{'ph':'X','ts':1,'name':{}}]", "\"name\" must be a string or a number"},
        {"[{'ph':'b','ts':1}]", "needs an \"id\""},
        {"\xff\xfe[", "UTF-16"},
        {"\n\x02\x08\x01", "looks like a Perfetto trace"},
    };

    for (size_t i = 0; i < CT_COUNT(cases); i++) {
        ct_write_json("in.json", cases[i][0]);
        ct_assert_command(1, cases[i][1], "convert", "in.json", "-o", "out.json");
    }
    cr_assert_not(ct_test_exists("out.json"));
}
