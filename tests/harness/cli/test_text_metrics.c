/* Sources, the settings of BLEU and TER, and metrics with no better direction, from the command
 * line. */
#include "support/test.h"

/* Files whose one output is "a d", and what a command that asks for its coverage in "a b" says. */
static const struct {
    const char *rows, *arguments, *refusal;
} sources[] = {
    {"{'article':'a b','source':'the post','output':'a d'}", "rows.jsonl"},
    {"{'Source':'a b','output':'a d'}", "rows.jsonl"},
    {"{'input':'a b','text':'a d'}", "rows.jsonl --prediction-field text"},
    {"{'x':{'y':'a b'},'output':'a d'}", "rows.jsonl --source-field x.y"},
    {"{'contexts':['b','a'],'answer':'d'}", "-p output.txt -r rows.jsonl"},
    {"", "-p output.txt -r source.txt --source-field text"},
    {"", "-p output.txt -r source.txt", "no source"},
    {"", "-p output.txt", "no source"},
    {"{'source':'bbc','story':'a b','output':'a d'}", "rows.jsonl", "--source-field"},
    {"{'source':'the post','text':'a b','output':'a d'}", "rows.jsonl", "both 'source' and 'text'"},
    {"{'article':null,'output':'a d'}", "rows.jsonl", "the source is null"},
};

START_TEST(the_source_is_found_and_never_guessed) {
    write_json("rows.jsonl", sources[_i].rows);
    write_file("output.txt", "a d\n");
    write_file("source.txt", "a b\n");
    g_autofree char *command =
        g_strconcat("assay score --json -m coverage ", sources[_i].arguments, NULL);
    if (sources[_i].refusal) {
        assert_fails(command, STATUS_BAD_INPUT, sources[_i].refusal);
        return;
    }
    g_autoptr(json_t) summary = shell_json("%s", command);
    ck_assert(number_at(summary, "metrics.coverage.value") == 0.5);
}
END_TEST

static void write_task(const char *more) {
    g_autofree char *task = g_strconcat("name: t\ndata: items.jsonl\nsource: story\n", more, NULL);
    write_file("t.yaml", task);
    g_autoptr(outcome) made =
        shell("for i in 1 2 3 4 5 6; do"
              "  echo '{\"story\":\"a b c d e f\",\"reference\":\"A b c d\"}' >> items.jsonl;"
              "  echo 'a b' >> short.txt; echo \"a B c d! $(seq -s ' ' $((5 + i %% 2)))\" >> "
              "long.txt; done");
    ck_assert_int_eq(made->status, 0);
}

START_TEST(settings_survive_shards) {
    write_task("lowercase: true\nter_options: [case_sensitive, no_punct]\nmetrics: [ter, bleu, "
               "compression]\n");
    g_autoptr(json_t) merged =
        shell_json("for i in 0 1; do assay run t.yaml --outputs short.txt --shard $i/2 > log; "
                   "done; assay merge results/t/short*/ --json");
    ck_assert(number_at(merged, "metrics.ter.value") == 75);
    ck_assert(number_at(merged, "metrics.compression.value") == 3);
    ck_assert(number_at(merged, "metrics.bleu.length_ratio") == 0.5);
    assert_contains(json_text_at(merged, "metrics.ter.signature"), "case:mixed|norm:no|punct:no");
    assert_contains(json_text_at(merged, "metrics.bleu.signature"), "case:lc");
}
END_TEST

START_TEST(longer_is_never_called_better) {
    write_task("metrics: [length, ter]\n");
    g_autoptr(outcome) board = shell("assay run t.yaml --outputs short.txt long.txt");
    assert_contains(board->out, "neither is better");
    g_autoptr(json_t) pair = shell_json("assay compare t/short t/long --json");
    ck_assert_str_eq(json_text_at(pair, "metrics.length.outcome"), "higher");
    ck_assert(json_is_null(json_at(pair, "metrics.length.lower_is_better")));
    ck_assert_str_eq(json_text_at(pair, "metrics.ter.outcome"), "worse");
    assert_fails("assay compare t/long t/short --fail-on-regression", STATUS_BAD_INPUT,
                 "cannot watch length");
    assert_fails("assay compare t/long t/short --max-drop length=1", STATUS_BAD_INPUT,
                 "cannot watch length");
    assert_fails("assay compare t/short t/long --max length=5", STATUS_GATE, "above the maximum");
    assert_fails("assay compare t/short t/long -m ter --fail-on-regression", STATUS_GATE, "worse");
    g_autoptr(json_t) boards =
        shell_json("sed 's/name: t/name: u/' t.yaml > u.yaml && assay run u.yaml -m ter --outputs "
                   "short.txt long.txt > log && assay leaderboard --json");
    ck_assert(json_array_size(json_at(boards, "boards")) == 2 &&
              !json_at(boards, "overall.entries"));
}
END_TEST

static const char *const hidden[] = {"length", "ter",      "distinct2",  "repetition3",
                                     "bleu",   "accuracy", "math_match", "toxicity"};

START_TEST(a_scorer_hides_the_metric_of_its_name) {
    const char *name = hidden[_i];
    g_autofree char *scorers = g_strdup_printf(
        "scorers: {%s: {check: words, max: 3}}\nmetrics: [%s, pass@1]\n", name, name);
    write_task(scorers);
    g_autoptr(json_t) pair = shell_json("assay run t.yaml --outputs short.txt long.txt > log && "
                                        "assay compare t/short t/long --json");
    const json_t *own = json_object_get(json_at(pair, "metrics"), name);
    ck_assert(number_at(own, "difference") == -1);
    ck_assert_str_eq(json_text_at(own, "outcome"), "worse");
    ck_assert(number_at(pair, "metrics.pass@1.difference") == -1);
    g_autoptr(json_t) boards = shell_json("assay leaderboard --json");
    ck_assert(json_is_false(json_at(boards, "boards.0.lower_is_better")));
}
END_TEST

START_TEST(a_hidden_metric_follows_the_scorers_name) {
    write_task("scorers: {ter: {check: words, max: 3}}\nmetrics: [ter, 'ter:ter']\n");
    g_autoptr(json_t) run = shell_json("assay run t.yaml --outputs short.txt --json");
    ck_assert(number_at(run, "metrics.ter.value") == 1);
    ck_assert(number_at(run, "metrics.ter:ter.value") == 50);
}
END_TEST

static const char *const logged[] = {"length", "ter", "f1", "roc_auc", "wer"};

START_TEST(a_logs_figure_hides_the_metric_of_its_name) {
    const char *name = logged[_i];
    g_autoptr(json_t) pair =
        shell_json("line() { printf '{\"doc_id\":%%s,\"target\":\"a\",\"filtered_resps\":[\"a b\"],"
                   "\"metrics\":[\"%s\"],\"%s\":%%s}\\n' $1 $2; }; for i in 1 2 3 4 5 6; do "
                   "line $i $i >> old.jsonl; line $i 1$i >> new.jsonl; done; "
                   "assay score -p old.jsonl new.jsonl -m %s,rouge1 --json | tail -1",
                   name, name, name);
    const json_t *own = json_object_get(json_at(pair, "metrics"), name);
    ck_assert(number_at(own, "difference") == 10);
    ck_assert_str_eq(json_text_at(own, "outcome"),
                     g_str_has_suffix(name, "er") ? "worse" : "better");
    g_autofree char *extracting =
        g_strconcat("assay score old.jsonl --extract number -m ", name, NULL);
    assert_fails(extracting, STATUS_BAD_INPUT, "--extract has no effect");
}
END_TEST

/* Each file's outputs have three words. */
static const char *const lone_files[] = {
    "Yes, I can\nNo, not yet\nWell, who knows\n",
    "{\"a\": \"b c\"}\n{\"d\": \"e f\"}\n",
    "id, output\n1, a b c\n2, d e f\n",
};

START_TEST(outputs_that_need_no_reference_may_be_plain_texts) {
    write_file("replies.txt", lone_files[_i]);
    g_autoptr(json_t) result = shell_json("assay score -p replies.txt -m length --json");
    ck_assert(number_at(result, "metrics.length.value") == 3);
}
END_TEST

/* The groups' means are 2 and 8. assay's own length would be 2. */
START_TEST(a_logs_figure_keeps_its_meaning_in_a_longer_name) {
    g_autoptr(json_t) result =
        shell_json("printf '{\"doc_id\":%%s,\"doc\":{\"g\":\"%%s\"},\"target\":\"a\","
                   "\"filtered_resps\":[\"a b\"],\"metrics\":[\"length\"],\"length\":%%s}\\n' "
                   "0 x 1 1 x 3 2 y 8 > log.jsonl; "
                   "assay score log.jsonl -m group_mean:length --group-field doc.g --json");
    ck_assert(number_at(result, "metrics.group_mean:length.value") == 5);
    assert_fails("assay score log.jsonl -m length:avg@1", STATUS_BAD_INPUT, "can only be averaged");
}
END_TEST

/* Every output is "a b", so a shard alone would have 1/3. */
START_TEST(distinct_runs_are_pooled_across_shards) {
    write_task("metrics: [corpus_distinct1, corpus_distinct2]\n");
    g_autoptr(json_t) merged =
        shell_json("for i in 0 1; do assay run t.yaml --outputs short.txt --shard $i/2 > log; "
                   "done; assay merge results/t/short*/ --json");
    ck_assert(number_at(merged, "metrics.corpus_distinct1.value") == 2. / 12);
    ck_assert(number_at(merged, "metrics.corpus_distinct2.value") == 1. / 6);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_source_is_found_and_never_guessed, 0, G_N_ELEMENTS(sources));
    tcase_add_test(tests, settings_survive_shards);
    tcase_add_test(tests, longer_is_never_called_better);
    tcase_add_loop_test(tests, a_scorer_hides_the_metric_of_its_name, 0, G_N_ELEMENTS(hidden));
    tcase_add_test(tests, a_hidden_metric_follows_the_scorers_name);
    tcase_add_loop_test(tests, a_logs_figure_hides_the_metric_of_its_name, 0, G_N_ELEMENTS(logged));
    tcase_add_test(tests, a_logs_figure_keeps_its_meaning_in_a_longer_name);
    tcase_add_loop_test(tests, outputs_that_need_no_reference_may_be_plain_texts, 0,
                        G_N_ELEMENTS(lone_files));
    tcase_add_test(tests, distinct_runs_are_pooled_across_shards);
}
