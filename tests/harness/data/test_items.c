/* Loading a task's items, and joining files of outputs to them. */
#include "data/import.h"
#include "model/batch_id.h"
#include "support/test.h"

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#define PAIR (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE))
#define LOGS SOURCE_DIR "/tests/harness/data/lm_eval/"

/* In JSON here, ' stands for ". */
static void write_json(const char *path, const char *text) {
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    write_file(path, quoted);
}

static items *try_load(const char *data, const char *override, GError **error) {
    g_autofree char *quoted = g_strdelimit(g_strdup(data), "'", '"');
    g_autoptr(json_t) value = json_loads(quoted, JSON_DECODE_ANY, NULL);
    struct items_request request = {value, ".", override, .wanted = PAIR};
    if (json_object_get(value, "files")) {
        request.names.paths[TM_GROUP] = "file";
        request.wanted |= TM_ROLE(TM_GROUP);
    }
    return items_load(&request, error);
}

static items *load(const char *data, const char *override) {
    g_autoptr(GError) error = NULL;
    items *set = try_load(data, override, &error);
    ck_assert_msg(set, "%s", error ? error->message : "");
    return set;
}

static void assert_refused(const char *data, const char *override, const char *message) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(try_load(data, override, &error));
    assert_contains(error->message, message);
}

static void assert_cell(const items *set, size_t item, int field, const char *expected) {
    g_autoptr(json_t) record = items_record(set, item);
    struct row row = {0};
    items_fill_row(set, item, record, &row);
    ck_assert_pstr_eq(json_string_value(row.cells[field]), expected);
    row_clear(&row);
}

START_TEST(items_are_found_by_any_spelling_of_their_id) {
    write_json("i.jsonl",
               "{'Task ID':7.0,'answer':'a','solution':'s'}\n"
               "{'Task ID':' cafe\u0301','answer':'b'}\n{'Task ID':'1.10','answer':'c'}");
    g_autoptr(items) set = load("'i.jsonl'", NULL);
    size_t item = 0;
    ck_assert_uint_eq(items_count(set), 3);
    ck_assert_uint_eq(items_fields(set), TM_ROLE(FIELD_ID) | TM_ROLE(TM_REFERENCE));
    ck_assert_str_eq(items_id(set, 0), "7");
    ck_assert(items_find(set, "caf\u00e9", &item) && item == 1);
    ck_assert(!items_find(set, "1.1", &item));
    assert_cell(set, 2, TM_REFERENCE, "c");
    assert_cell(set, 0, TM_PREDICTION, NULL);
}
END_TEST

START_TEST(a_fingerprint_follows_content_and_not_format) {
    write_json("i.jsonl", "{'id':1,'answer':'a b'}\n{'id':2,'answer':'a b'}");
    write_file("i.csv", "answer,id\na b,1\nab,2\n");
    g_autoptr(items) json = load("'i.jsonl'", NULL);
    g_autoptr(items) table = load("'i.jsonl'", "i.csv");
    ck_assert_uint_eq(items_fingerprint(json, 0), items_fingerprint(table, 0));
    ck_assert_uint_ne(items_fingerprint(json, 0), items_fingerprint(json, 1));
    ck_assert_uint_ne(items_fingerprint(json, 1), items_fingerprint(table, 1));
}
END_TEST

START_TEST(a_folder_of_tables_without_headers) {
    const char *data = "{'files':'test/*_test.csv','columns':['question','A','answer']}";
    write_file("m[1]/test/law_test.csv", "label,text,B\n\"x; y; z; w\nv\",text,A\n");
    write_file("m[1]/test/art_test.csv", "question,A,answer\nwhy, so,C\n");
    write_file("m[1]/dev/art_dev.csv", "how,thus,D\n");
    g_autoptr(items) set = load(data, "m[1]");
    ck_assert_uint_eq(items_count(set), 3);
    ck_assert_str_eq(items_id(set, 2), "2");
    assert_cell(set, 0, TM_GROUP, "art");
    assert_cell(set, 1, TM_GROUP, "law");
    assert_cell(set, 2, TM_REFERENCE, "A");
    g_autoptr(items) one = load(data, "m[1]/test/law_test.csv");
    assert_cell(one, 0, TM_GROUP, "law");
    assert_refused(data, "m[1]/dev", "no file in m[1]/dev matches test/*_test.csv");
    assert_refused(data, NULL, "name the folder that holds test/*_test.csv with --data");
}
END_TEST

START_TEST(a_range_of_ids_chooses_items) {
    write_json("i.jsonl", "{'id':10}\n{'id':'Mbpp/11'}\n{'id':12}\n{'id':13}");
    g_autoptr(items) set = load("{'path':'i.jsonl','ids':[11,12]}", NULL);
    ck_assert_uint_eq(items_count(set), 2);
    ck_assert_str_eq(items_id(set, 1), "12");
    assert_refused("{'path':'i.jsonl','ids':[20,30]}", NULL, "no item in the task's range");
    assert_refused("{'path':'i.jsonl','ids':[20]}", NULL, "[first, last]");
}
END_TEST

START_TEST(bad_items_are_refused) {
    assert_refused("null", NULL, "name a file of items with --data");
    assert_refused("'absent.jsonl'", NULL, "cannot read absent.jsonl");
    write_json("i.jsonl", "{'id':1}\n{'id':2}\n{'id':'1'}");
    assert_refused("'i.jsonl'", NULL, "i.jsonl:3: the id '1' is repeated from i.jsonl:1");
    write_json("i.jsonl", "{'answer':1}\n{'question':2}");
    assert_refused("'i.jsonl'", NULL, "i.jsonl:2: no field 'answer'");
}
END_TEST

#define SERVED "{\"answer\":\"a\"}\n"

/* Answers two requests, and no more. */
static void *serve(void *listener) {
    static const char reply[] = "HTTP/1.0 200 OK\r\n\r\n" SERVED;
    for (int i = 0; i < 2; i++) {
        char request[4096];
        int peer = accept(*(int *)listener, NULL, NULL);
        ck_assert(read(peer, request, sizeof request) > 0);
        ck_assert(write(peer, reply, sizeof reply - 1) > 0);
        close(peer);
    }
    close(*(int *)listener);
    return NULL;
}

static char *served_data(int port, const char *content) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, content, -1);
    return g_strdup_printf("{'url':'http://127.0.0.1:%d/i.jsonl?v=1','sha256':'%s'}", port, digest);
}

START_TEST(data_is_downloaded_once_and_checked) {
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, true);
    g_setenv("no_proxy", "127.0.0.1", true);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 2) == 0);
    ck_assert(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    pthread_t server;
    pthread_create(&server, NULL, serve, &listener);
    g_autofree char *right = served_data(ntohs(address.sin_port), SERVED);
    g_autofree char *wrong = served_data(ntohs(address.sin_port), "other");

    assert_refused(wrong, NULL, "but the task expects");
    g_autoptr(outcome) left = shell("find cache -type f");
    ck_assert_str_eq(left->out, "");
    g_autoptr(items) fetched = load(right, NULL);
    assert_cell(fetched, 0, TM_REFERENCE, "a");
    pthread_join(server, NULL);
    g_autoptr(items) cached = load(right, NULL);
    assert_cell(cached, 0, TM_REFERENCE, "a");
    g_autofree char *unchecked =
        g_strdup_printf("{'url':'http://127.0.0.1:%d/i.jsonl'}", ntohs(address.sin_port));
    assert_refused(unchecked, NULL, "needs `sha256`");
    assert_refused("{'url':'file:i.jsonl'}", NULL, "must start with https://");
}
END_TEST

static bool note_row(void *out, const struct row *row, GError **error) {
    (void)error;
    g_string_append_printf(out, "%zu.%zu=", row->item, row->sample);
    json_append_text(out, row->cells[TM_PREDICTION]);
    json_append_text(out, row->cells[FIELD_ERROR]);
    if (g_strcmp0(json_string_value(row->cells[FIELD_FINISH_REASON]), "length") == 0)
        g_string_append(out, "...");
    g_string_append_c(out, ' ');
    return true;
}

/* New: "ITEM.SAMPLE=OUTPUT " for each output, or else the error. */
static char *imported(const char *items_path, const char *path, size_t limit) {
    g_autoptr(items) set = load("null", items_path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new("");
    struct import_request request = {path, .limit = limit};
    request.wanted = PAIR | TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR);
    return g_strdup(import_outputs(&request, set, note_row, out, &error) ? out->str
                                                                         : error->message);
}

#define NAMED "{'id':'x','answer':1}\n{'id':'y','answer':2}"
#define UNNAMED "{'answer':1}\n{'answer':2}"
#define OPENAI(id, reason)                                                                         \
    "{'custom_id':'" id "','error':null,'response':{'status_code':200,'body':{'choices':"          \
    "[{'message':{'content':'a'},'finish_reason':'" reason "'}]}}}\n"

static const struct {
    const char *items, *outputs, *expected;
    size_t limit;
} joins[] = {
    {NAMED, "{'task_id':'y','solution':'a'}\n{'task_id':'y','solution':null}", "1.0=a 1.1= "},
    {NAMED, "{'id':'x','completion':'a','finish_reason':'length','error':'e'}", "0.0=a... "},
    {NAMED, "{'y':'a','x':'b'}", "1.0=a 0.0=b "},
    {NAMED, "a\n\n\n", "0.0=a 1.0= "},
    {NAMED, "a\n", "0.0=a ", 1},
    {NAMED, "[['a','b'],['c']]", "0.0=a 0.1=b 1.0=c "},
    {UNNAMED, "id,output\n1,a\n0,b\n1,c\n", "1.0=a 0.0=b 1.1=c "},
    {UNNAMED, "id,output\n1,a\n2,b\n2,c\n", "0.0=a 1.0=b 1.1=c "},
    {UNNAMED, "id,output\n2,b\n1,a\n", "1.0=b 0.0=a "},
    {UNNAMED, "id,output\n7,a\n5,b\n", "0.0=a 1.0=b "},
    {UNNAMED, "id,output\n2,b\n", "may count the items from 0 or from 1", 1},
    {NAMED, OPENAI("y", "length") OPENAI("x", "stop"), "1.0=a... 0.0=a "},
    {NAMED, "{'custom_id':'x','response':null,'error':{'code':'c','message':'too late'}}",
     "too late"},
    {NAMED,
     "{'custom_id':'y','result':{'type':'expired'}}\n{'custom_id':'x','result':{'type':'succeeded',"
     "'message':{'content':[{'type':'text','text':'a'}],'stop_reason':'max_tokens'}}}",
     "1.0=the batch request was expired 0.0=a... "},
    {NAMED,
     "{'custom_id':'y','result':{'type':'errored','error':{'type':'error','error':{'message':'no'}}"
     "}}",
     "no"},
    {"{'data':[{'paragraphs':[{'context':'c','qas':[{'id':'q','answers':[{'text':'c'}]}]}]}]}",
     "{'q':'c'}", "0.0=c "},
    {NAMED, "a\n", "out has 1 output for 2 items"},
    {NAMED, "a\nb\nc\n", "out has 3 outputs for 2 items"},
    {UNNAMED, "id,output\n1,a\n", "out has 1 output for 2 items"},
    {NAMED, "id,output\nx,a\nz,b\n", "out:3: no item has the id 'z'"},
    {NAMED, "{'id':'x','a':1,'b':2}", "out:1: no prediction field (found: 'id', 'a', 'b')"},
    {NAMED, "{'id':'x','reference':1}", "out:1: no prediction field"},
    {NAMED, "[['a'],[]]", "expected a list of one sample or more"},
    {NAMED, OPENAI("assay-0-0-00000000", "stop"), "made from other items"},
};

START_TEST(outputs_join_their_items) {
    write_json("items", joins[_i].items);
    write_json("out", joins[_i].outputs);
    g_autofree char *result = imported("items", "out", joins[_i].limit);
    if (g_str_has_suffix(joins[_i].expected, " "))
        ck_assert_str_eq(result, joins[_i].expected);
    assert_contains(result, joins[_i].expected);
}
END_TEST

START_TEST(evalplus_samples_join_a_range_of_numbered_items) {
    write_json("i.jsonl", "{'task_id':2}\n{'task_id':11}\n{'task_id':12}");
    write_json("out", "{'task_id':'Mbpp/2','solution':'a'}\n{'task_id':'Mbpp/12','solution':'b'}");
    g_autoptr(items) set = load("{'path':'i.jsonl','ids':[11,12]}", NULL);
    g_autoptr(GString) out = g_string_new("");
    ck_assert(
        import_outputs(&(struct import_request){"out", .wanted = PAIR}, set, note_row, out, NULL));
    ck_assert_str_eq(out->str, "1.0=b ");
}
END_TEST

START_TEST(outputs_arrive_in_order_and_the_earliest_fault_is_named) {
    outcome_free(
        shell("seq 9000 > items; (seq 2047; printf '\\377\\n'; seq 9; printf '\\377') > bad"));
    g_autoptr(GString) expected = g_string_new("");
    for (int i = 0; i < 9000; i++)
        g_string_append_printf(expected, "%d.0=%d ", i, i + 1);
    g_autofree char *result = imported("items", "items", 0);
    ck_assert(g_str_equal(result, expected->str));
    g_autofree char *message = imported("items", "bad", 0);
    assert_contains(message, "bad:2048: the text is not UTF-8");
}
END_TEST

START_TEST(batch_results_find_the_items_that_asked) {
    write_json("items", NAMED);
    g_autofree char *id = batch_id_new("y", 1, 0);
    g_autofree char *line = g_strdup_printf(OPENAI("%s", "stop"), id);
    write_json("out", line);
    g_autofree char *result = imported("items", "out", 0);
    ck_assert_str_eq(result, "1.0=a ");
}
END_TEST

START_TEST(a_log_gives_raw_outputs_once_and_only_to_its_own_items) {
    outcome_free(shell("head -12 " LOGS "samples_sums.jsonl | sed 's/.*\"doc\": //; s/}, .*/}/' "
                       "> items; tac items > reversed"));
    g_autofree char *result = imported("items", LOGS "samples_sums.jsonl", 0);
    ck_assert_msg(g_str_has_prefix(result, "0.0=#### 8 1.0=#### 19 2.0=That makes 28 "), "%s",
                  result);
    ck_assert_ptr_null(strstr(result, "0.1="));
    g_autofree char *message = imported("reversed", LOGS "samples_sums.jsonl", 0);
    assert_contains(message, "document 0 of this log is not the task's item");
}
END_TEST

static const struct {
    const char *arguments, *expected;
} namings[] = {
    {"out/a.jsonl.gz gpt-3.5.txt de-en.Online-A test.hyp -", "a gpt-3.5 de-en.Online-A test stdin"},
    {"x/a/out.txt x/b/out.txt c.txt", "a b c"},
    {"a/test/out.txt b/test/out.txt", "a b"},
    {"base=a/out.txt b/out.txt lr=0.1.csv", "base out lr=0.1"},
    {"a.txt a.csv", "a.txt and a.csv would both be named 'a'; name them with NAME=FILE"},
};

START_TEST(entries_are_named_after_their_files) {
    write_file("lr=0.1.csv", "");
    g_auto(GStrv) words = g_strsplit(namings[_i].arguments, " ", -1);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new(), paths = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(arguments, *word);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = entry_names(arguments, paths, &error);
    if (names)
        g_ptr_array_add(names, NULL);
    g_autofree char *all =
        names ? g_strjoinv(" ", (char **)names->pdata) : g_strdup(error->message);
    ck_assert_str_eq(all, namings[_i].expected);
    ck_assert(!g_str_has_prefix(paths->pdata[0], "base="));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, items_are_found_by_any_spelling_of_their_id);
    tcase_add_test(tests, a_fingerprint_follows_content_and_not_format);
    tcase_add_test(tests, a_folder_of_tables_without_headers);
    tcase_add_test(tests, a_range_of_ids_chooses_items);
    tcase_add_test(tests, bad_items_are_refused);
    tcase_add_test(tests, data_is_downloaded_once_and_checked);
    tcase_add_loop_test(tests, outputs_join_their_items, 0, G_N_ELEMENTS(joins));
    tcase_add_test(tests, evalplus_samples_join_a_range_of_numbered_items);
    tcase_add_test(tests, outputs_arrive_in_order_and_the_earliest_fault_is_named);
    tcase_add_test(tests, batch_results_find_the_items_that_asked);
    tcase_add_test(tests, a_log_gives_raw_outputs_once_and_only_to_its_own_items);
    tcase_add_loop_test(tests, entries_are_named_after_their_files, 0, G_N_ELEMENTS(namings));
}
