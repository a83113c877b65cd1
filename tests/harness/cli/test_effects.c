/* Nothing given is ignored, and no one row decides for the rest. */
#include "support/test.h"

#define SCORE "assay score -p m.jsonl -r items.jsonl -m exact_match "
#define SAVED "assay run t.yaml --outputs m.jsonl "
#define ASKED "assay run t.yaml --base-url http://localhost:1 --model m --dry-run "

static void write_files(void) {
    write_file("t.yaml", "data: items.jsonl\nprompt: '{{q}}'\nmetrics: [exact_match]\n");
    write_file("stemmed.yaml", "data: items.jsonl\nstem: true\nmetrics: [bleu]\n");
    write_file("items.jsonl", "{\"q\":\"?\",\"answer\":\"a\",\"x\":1}\n");
    write_file("m.jsonl", "{\"output\":\"a\",\"x\":1}\n");
}

/* A command, and what in it has no effect; NULL where all of it has. */
static const char *const commands[][2] = {
    {SCORE "--stem", "--stem"},
    {SCORE "--positive a", "--positive"},
    {SCORE "--tokenizer zh", "--tokenizer"},
    {SCORE "--lowercase", "--lowercase"},
    {SCORE "--ter-options no_punct", "--ter-options"},
    {SCORE "--source-field q", "--source-field"},
    {SCORE "--min-grade 2", "--min-grade"},
    {SCORE "--score-field x", "--score-field"},
    {SCORE "--pair-field x", "--pair-field"},
    {SCORE "--filter strict", "--filter"},
    {SAVED "--temperature 0", "--temperature"},
    {SAVED "--concurrency 4", "--concurrency"},
    {SAVED "--judge-model j", "--judge-model"},
    {SAVED "--timeout 5", "--timeout"},
    {ASKED "--window 64", "--window"},
    {ASKED "--prediction-field x", "--prediction-field"},
    {"assay run t.yaml --model m --write-batch b --min exact_match=1", "--min"},
    {"assay run t.yaml --outputs a=m.jsonl --name b", "--name"},
    {"assay run stemmed.yaml --outputs m.jsonl", "`stem`"},
    {"assay run stemmed.yaml --outputs m.jsonl -m exact_match", NULL},
    {"assay score -p m.jsonl -r items.jsonl -m rouge1,bleu --stem --tokenizer 13a", NULL},
    {"assay score -p m.jsonl -r items.jsonl -m f1 --positive a --group-field x", NULL},
    {"assay score -p m.jsonl -r items.jsonl -m mrr --min-grade 1", NULL},
    {ASKED "--temperature 0 --seed 1 --min exact_match=1", NULL},
};

START_TEST(an_option_with_no_effect_is_refused) {
    write_files();
    const char *idle = commands[_i][1];
    g_autofree char *message = g_strconcat(idle, " has no effect", NULL);
    assert_fails(commands[_i][0], idle ? STATUS_BAD_INPUT : STATUS_DONE, idle ? message : "");
}
END_TEST

/* The last row of a table, after 3,000 of whole numbers, and the first metric that it then gets. */
static const char *const last_rows[][2] = {{"3,3", "accuracy"},
                                           {"2.5,2", "mae"},
                                           {"2,2.5", "mae"},
                                           {"n/a,2", "accuracy"},
                                           {"2,two", "rouge1"}};

START_TEST(every_row_has_a_say_in_the_default_metrics) {
    g_autoptr(json_t) summary =
        shell_json("(echo prediction,target; yes 1,2 | head -3000; echo %s) | assay score - --json",
                   last_rows[_i][0]);
    ck_assert_str_eq(json_object_iter_key(json_object_iter(json_at(summary, "metrics"))),
                     last_rows[_i][1]);
    ck_assert(number_at(summary, "n") == 3001);
}
END_TEST

START_TEST(a_key_is_read_one_way_by_both_commands) {
    write_file("t.yaml", "data: a.jsonl\nchoices: choices\n");
    /* The second row shows that keys are indexes here, and texts in the other file. */
    write_file(
        "a.jsonl",
        _i ? "{\"choices\":[\"1\",\"2\",\"3\"],\"answer\":\"2\",\"loglikelihoods\":[-5,-4,-1]}\n"
             "{\"choices\":[\"x\",\"y\",\"z\"],\"answer\":\"0\",\"loglikelihoods\":[-1,-4,-5]}\n"
           : "{\"choices\":[\"1\",\"2\",\"3\"],\"answer\":\"2\",\"loglikelihoods\":[-5,-1,-4]}\n"
             "{\"choices\":[\"x\",\"y\",\"z\"],\"answer\":\"x\",\"loglikelihoods\":[-1,-4,-5]}\n");
    g_autoptr(json_t) scored = shell_json("assay score a.jsonl -m accuracy --json");
    g_autoptr(json_t) run = shell_json("assay run t.yaml --outputs a.jsonl --json");
    ck_assert(number_at(scored, "metrics.accuracy.value") == 1);
    ck_assert(number_at(run, "metrics.accuracy.value") == 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_option_with_no_effect_is_refused, 0, G_N_ELEMENTS(commands));
    tcase_add_loop_test(tests, every_row_has_a_say_in_the_default_metrics, 0,
                        G_N_ELEMENTS(last_rows));
    tcase_add_loop_test(tests, a_key_is_read_one_way_by_both_commands, 0, 2);
}
