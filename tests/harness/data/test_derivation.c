/* Derived fields and filters. Expected values are worked by hand, or are those of the jq manual. */
#include "data/derivation.h"
#include "support/fake_task.h"
#include "support/quiz.h"

/* New: the field `x` that an expression derives from a record, as JSON; or the error. */
static char *derive(const char *text, const char *record, bool text_cells) {
    g_auto(arena) memory = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) json = quoted_json(record);
    struct expression field = {"x", text};
    g_autoptr(derivation) fields = derivation_new((struct expressions){&field, 1}, NULL, &error);
    bool kept = false;
    const value *made =
        fields ? derivation_apply(fields, value_from_json(&memory, json),
                                  (struct record_origin){"law", text_cells}, &memory, &kept, &error)
               : NULL;
    GString *shown = g_string_new(made ? "" : error->message);
    if (made)
        value_append_json(shown, value_get(made, "x"));
    return g_string_free(shown, false);
}

#define RECORD "{'n':3,'big':9007199254740993,'t':'é\\u0000b','list':[1.5,null,{'k':true}]}"

static const char *const results[][2] = {
    {".n * 2", "6"},
    {".n / 2", "1.5"},
    {".big", "\"9007199254740993\""},
    {"[.t, (.t | length)]", "[\"é\\u0000b\",3]"},
    {".list", "[1.5,null,{\"k\":true}]"},
    {"{b: 1, a: []} # a comment", "{\"b\":1,\"a\":[]}"},
    {".absent", "null"},
    {"nan", "null"},
    {"[$file, input_filename]", "[\"law\",\"law\"]"},
    {"[env, $ENV]", "[{},{}]"},
    {"def twice(f): f | f; .n | twice(. + 1)", "5"},
    {"0 | gmtime | [strftime(\"%Y\"), strftime(1)]", "[\"1970\",\"1\"]"},
    {"[.n + 62] | implode", "\"A\""},
    {"[1 < 2, 2 <= 2, 1 > 2, 1 >= 2, 1 != 1, \"3\" == 3, \"1\" > 2, \"\" == null]",
     "[true,true,false,false,false,true,false,false]"},
    {"[.list[] | select(. != null)] | length", "2"},
    {"\"abc\" | [index(\"b\"), rindex(\"c\"), indices(\"a\")]", "[1,2,[0]]"},
};

START_TEST(an_expression_gives_its_value) {
    g_autofree char *found = derive(results[_i][0], RECORD, false);
    ck_assert_str_eq(found, results[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"empty", "the derived field 'x' gives no value"},
    {".list[]", "gives several values"},
    {"repeat(1)", "gives several values"},
    {"1, error(\"late\")", "fails: late"},
    {".t + 1", "cannot be added"},
    {"\"n/a\" > 3", "cannot rank 3 against \"n/a\""},
    {"error({a: 1})", "fails: {\"a\":1}"},
    {"def f: f; f", "does not end within the limit of 3 seconds"},
    {"\"x\" * 1000 | [repeat(. + \"y\")]", "does not end within the limit"},
    {"reduce range(70) as $i (0; [.])", "beyond the limit"},
    {"reduce range(50) as $i (0; [., .])", "beyond the limit"},
    {".n +", "is not valid jq: syntax error"},
    {"", "is not valid jq"},
    {"lenght", "lenght/0 is not defined"},
    {"import \"secret\" as $s; $s", "is not valid jq"},
    {"include \"secret\"; 1", "is not valid jq"},
    {"\"secret\" | modulemeta", "not available here"},
    {"secret", "secret/0 is not defined"},
    {"input", "not available here"},
    {"now", "not available here"},
    {"halt", "not available here"},
    {"[.t] | implode", "takes a list of numbers"},
    {".t | index(\"\")", "an empty text"},
    {".t | indices(\"\")", "an empty text"},
};

START_TEST(a_faulty_expression_is_refused) {
    write_file("secret.json", "1");
    write_file("secret.jq", "def secret: 1;");
    write_file(".jq", "def secret: 1;");
    g_setenv("HOME", ".", true);
    g_autofree char *found = derive(refusals[_i][0], RECORD, false);
    assert_contains(found, refusals[_i][1]);
    ck_assert_str_eq(g_getenv("HOME"), ".");
}
END_TEST

START_TEST(a_tables_cells_compare_as_what_they_spell) {
    g_autofree char *found = derive(
        "[.n > 9, .n < 11, 10 == .n, .n == \"10\", .n == \"10.0\", .flag == true, .no == null,"
        " .no > 0, .word == 0, .word != null]",
        "{'n':'10','flag':'True','no':'','word':'A'}", true);
    ck_assert_str_eq(found, "[true,true,true,true,false,true,true,false,false,true]");
}
END_TEST

/* ---- In tasks ------------------------------------------------------------------------------- */

#define ASK "assay run t.yaml --model m --write-batch - "

START_TEST(fields_serve_several_layouts_and_the_examples) {
    write_file("t.yaml", "data:\n  path: a.jsonl\n  fields:\n"
                         "    options: '.options // [.A, .B]'\n"
                         "    reference: '.options[.right | tonumber]'\n"
                         "reference: reference\nprompt: '{{big}} {{options.0}}'\n"
                         "fewshot: {count: 1, data: shots.jsonl}\nmetrics: [exact_match]\n");
    write_json("a.jsonl", "{'big':123456789012345678901,'options':['x','y'],'right':1}");
    write_file("b.csv", "big,A,B,right\n7,p,q,0\n");
    write_json("shots.jsonl", "{'big':1.0,'options':['s','worked'],'right':1}");
    assert_succeeds(ASK "| grep '123456789012345678901 x' | grep worked");
    g_autoptr(json_t) first = shell_json("echo y | assay run t.yaml --outputs - --json");
    g_autoptr(json_t) second =
        shell_json("echo p | assay run t.yaml --data b.csv --outputs - --json");
    assert_json_at(first, "metrics.exact_match.value", "1");
    assert_json_at(second, "metrics.exact_match.value", "1");
}
END_TEST

START_TEST(an_error_names_the_field_and_the_row) {
    write_file("t.yaml", "data:\n  path: a.jsonl\n  fields:\n    loud: .answer | ascii_upcase\n"
                         "prompt: '{{loud}}'\nmetrics: [exact_match]\n");
    write_json("a.jsonl", "{'note':'a header'}\n{'id':1,'answer':'a'}\n{'id':2,'answer':5}");
    assert_fails(ASK "--where 'has(\"id\")'", 2, "a.jsonl:3: the derived field 'loud' fails");
    assert_succeeds(ASK "--where '.answer | type == \"string\"' | grep '\"A\"'");
    /* A filter on the field that failed cannot excuse the row. */
    assert_fails(ASK "--where '.loud == \"A\"'", 2, "a.jsonl:1: the derived field 'loud' fails");
    assert_fails(ASK "--where .note", 2, "'loud' fails");
    assert_fails(ASK "--where false", 2, "--where keeps no row of a.jsonl");
    assert_fails("sed -i s/upcase/upper/ t.yaml; " ASK, 2,
                 "t.yaml:4: the derived field 'loud' is not");
}
END_TEST

static const char *const bad_data[][2] = {
    {"{path: a, fields: {x: [1]}}", "must be jq, as a text"},
    {"{path: a, fields: {x: '.a |'}, where: 'true'}", "the derived field 'x' is not valid"},
    {"{path: a, fields: {x: .a}, where: '.a |'}", "`where` is not valid"},
    {"{path: a, sources: [b]}", "`path` has no effect beside `sources`"},
    {"[]", "the list of sources is empty"},
    {"[{url: 'hf://x', where: 'true'}]", "unknown key 'where'"},
    {"[5]", "each source must be"},
};

START_TEST(a_faulty_data_key_is_refused) {
    g_autofree char *text =
        g_strdup_printf("data: %s\nprompt: x\nmetrics: [exact_match]\n", bad_data[_i][0]);
    write_file("t.yaml", text);
    assert_fails(ASK, 2, bad_data[_i][1]);
}
END_TEST

/* ---- Filters, and the join ------------------------------------------------------------------ */

/* Writes t.yaml, whose item i has the answer "a<i>" and is kept if bit i is set. */
static void write_filtered(guint32 kept, size_t rows, bool ids) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < rows; i++)
        g_string_append_printf(
            lines, "{'%s':'n%zu','question':'What is number %zu?','answer':'a%zu','on':%s}\n",
            ids ? "id" : "name", i, i, i, kept >> i & 1 ? "true" : "false");
    write_json("i.jsonl", lines->str);
    write_file("t.yaml", "data: i.jsonl\nprompt: '{{question}}'\nmetrics: [exact_match]\n");
}

enum layout { PLAIN, BY_NUMBER, BY_QUESTION, BY_ID, LAYOUTS };

/* Writes the right answer for each of some rows; backwards, where they tell their items. */
static void write_outputs_for(guint32 chosen, size_t rows, enum layout layout) {
    static const char *const ties[][2] = {
        {"'x':'", "'"}, {"'id':", ""}, {"'question':'What is number ", "?'"}, {"'id':'n", "'"}};
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t k = 0; k < rows; k++) {
        size_t i = layout == PLAIN ? k : rows - 1 - k;
        if (chosen >> i & 1)
            g_string_append_printf(lines, "{%s%zu%s,'output':'a%zu'}\n", ties[layout][0],
                                   layout == PLAIN ? 0 : i, ties[layout][1], i);
    }
    write_json("o.jsonl", lines->str);
}

/* Whatever is kept, outputs for all the rows or for the kept ones find their items. */
START_TEST(outputs_meet_the_items_that_are_kept) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    enum layout layout = _i % LAYOUTS;
    size_t rows = (size_t)g_rand_int_range(random, 6, 20), limit = (size_t)(_i / 8 % 2 * 2);
    guint32 kept = (g_rand_int(random) | 1U << (rows - 1) | 1U << (rows - 3)) & ((1U << rows) - 1);
    write_filtered(kept, rows, layout == BY_ID);
    write_outputs_for(_i / LAYOUTS % 2 ? kept : ~0U, rows, layout);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (size_t i = 0, count = 0; i < rows && (!limit || count < limit); i++)
        if (kept >> i & 1 && ++count)
            g_string_append_printf(expected, "%s%zu 1\n", layout == BY_ID ? "n" : "", i);
    static const char *const commands[] = {"run t.yaml --outputs o.jsonl",
                                           "score -p o.jsonl -r i.jsonl -m exact_match"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(outcome) done = shell("assay %s --where .on %s --per-item p >&2; sed -E "
                                        "'s/.*\"id\":\"?([^\",]*).*:(.*)}/\\1 \\2/' p; rm p",
                                        commands[i], limit ? "--limit 2" : "");
        ck_assert_msg(g_str_equal(done->out, expected->str), "%s: %s%s", commands[i], done->out,
                      done->err);
    }
}
END_TEST

START_TEST(outputs_that_fit_neither_are_refused) {
    write_filtered(0x2a, 6, false); /* rows 1, 3 and 5 */
    write_file("four.txt", "a\nb\nc\nd\n");
    assert_fails("assay run t.yaml --where .on --outputs four.txt", 2, "4 outputs for 6 items");
    assert_fails("assay score --where .on -p four.txt -r i.jsonl --limit 2", 2, "equally long");
    write_json("o.jsonl", "{'id':0,'output':'a1'}\n{'id':1,'output':'a3'}\n{'id':2,'output':'a5'}");
    assert_fails("assay run t.yaml --where .on --outputs o.jsonl --limit 1", 2,
                 "may count the items that the filter keeps, or all the rows");
    assert_fails("assay run t.yaml --where '.on = true' --outputs o.jsonl", 2,
                 "must give true or false");
}
END_TEST

START_TEST(one_file_is_filtered_and_keeps_its_rows_numbers) {
    write_file("a.csv", "level,prediction,reference\n1,x,x\n10,x,y\n2,x,y\n4,x,x\n");
    g_autoptr(outcome) done =
        shell("assay score a.csv -m exact_match --where '.level > 3' --per-item p >&2; "
              "cut -d, -f4- p");
    ck_assert_str_eq(done->out, "\"id\":1,\"exact_match\":0}\n\"id\":3,\"exact_match\":1}\n");
    assert_fails("assay score a.csv --where '.levle > 3'", 2, "keeps no row of a.csv");
}
END_TEST

START_TEST(filters_add_up_and_decide_the_board) {
    write_filtered(0x3e, 6, true);
    write_outputs_for(~0U, 6, BY_ID);
    assert_succeeds("sed -i '1s/.*/data: {path: i.jsonl, where: .on}/' t.yaml");
    assert_succeeds("assay run t.yaml --outputs all=o.jsonl && "
                    "assay run t.yaml --outputs part=o.jsonl --where '.answer < \"a3\"' > part");
    g_autofree char *part = read_file("part");
    assert_contains(part, "t / part: 2 items");
    ck_assert_ptr_null(strstr(part, "1  all"));
    /* The same items, however they were chosen. */
    g_autoptr(outcome) same = shell(
        "assay run t.yaml --outputs $(echo results/t/all-*) --name same --where '.id <= \"n2\"'");
    assert_contains(same->out, "1  part");
    assert_contains(same->out, "1  same");
}
END_TEST

START_TEST(shards_divide_the_kept_items_and_replies_are_reused) {
    struct fake_model model = {0};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, true);
    write_filtered(0x2aa, 10, false); /* the odd rows */
    g_autoptr(json_t) first = fake_run(server, "t.yaml", "--where .on --shard 0/2");
    g_autoptr(json_t) second = fake_run(server, "t.yaml", "--where .on --shard 1/2");
    assert_json_at(first, "n", "3");
    assert_json_at(second, "n", "2");
    g_autoptr(json_t) merged = shell_json("assay merge results/t/*/ --json");
    assert_json_at(merged, "n", "5");
    fake_request_count(server);
    g_autoptr(json_t) all = fake_run(server, "t.yaml", "--resume");
    assert_json_at(all, "n", "10");
    ck_assert_uint_eq(fake_request_count(server), 5);
}
END_TEST

START_TEST(a_batch_answers_the_items_that_were_kept) {
    write_filtered(0x2a, 6, false);
    g_autoptr(json_t) summary = shell_json(
        ASK
        "--where .on | sed -E 's/\\{(\"custom_id\":\"assay-([0-9]+)[^\"]*\").*/{\\1,\"response\":"
        "{\"status_code\":200,\"body\":{\"choices\":[{\"message\":{\"content\":\"a\\2\"}}]}}}/' > "
        "b; "
        "assay run t.yaml --where .on --outputs b --json");
    assert_json_at(summary, "n", "3");
    assert_json_at(summary, "metrics.exact_match.value", "1");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_expression_gives_its_value, 0, G_N_ELEMENTS(results));
    tcase_add_loop_test(tests, a_faulty_expression_is_refused, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, a_tables_cells_compare_as_what_they_spell);
    tcase_add_test(tests, fields_serve_several_layouts_and_the_examples);
    tcase_add_test(tests, an_error_names_the_field_and_the_row);
    tcase_add_loop_test(tests, a_faulty_data_key_is_refused, 0, G_N_ELEMENTS(bad_data));
    tcase_add_loop_test(tests, outputs_meet_the_items_that_are_kept, 0, 8 * LAYOUTS);
    tcase_add_test(tests, outputs_that_fit_neither_are_refused);
    tcase_add_test(tests, one_file_is_filtered_and_keeps_its_rows_numbers);
    tcase_add_test(tests, filters_add_up_and_decide_the_board);
    tcase_add_test(tests, shards_divide_the_kept_items_and_replies_are_reused);
    tcase_add_test(tests, a_batch_answers_the_items_that_were_kept);
}
