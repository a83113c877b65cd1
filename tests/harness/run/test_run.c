#include "support/test.h"

#include <math.h>

#define RUN "assay run t.yaml --json --outputs "

static void write_task(const char *keys) {
    g_autofree char *text = g_strconcat("name: t\ndata: items.jsonl\n", keys, NULL);
    write_file("t.yaml", text);
    write_file("items.jsonl", "{\"id\":1,\"answer\":\"#### 4\",\"kind\":\"x\"}\n"
                              "{\"id\":2,\"answer\":\"#### 1,000\",\"kind\":\"x\"}\n"
                              "{\"id\":3,\"answer\":\"#### 7\",\"kind\":\"y\"}\n"
                              "{\"id\":4,\"answer\":\"#### 9\",\"kind\":\"y\"}\n");
    write_file("m.txt", "<think>5?</think> It is 4.\n$1000.00\n\nno idea\n");
    write_file("half.jsonl", "{\"id\":\"2\",\"output\":\"5\"}\n{\"id\":\"1\",\"output\":\"4\"}\n");
}

static const char maths[] = "extract: number\nmetrics: [exact_match]\n";

static void assert_no_run_is_stored(void) {
    g_autoptr(outcome) found = shell("find results -mindepth 2 ! -name .lock");
    ck_assert_str_eq(found->out, "");
}

START_TEST(every_sample_is_counted_beside_the_score) {
    write_task(maths);
    g_autoptr(json_t) summary = shell_json(RUN "m.txt --group-field kind");
    ck_assert_str_eq(json_text_at(summary, "model"), "m");
    ck_assert(number_at(summary, "n") == 4 &&
              number_at(summary, "metrics.exact_match.value") == 0.5);
    ck_assert(number_at(summary, "counts.ok") == 2 && number_at(summary, "counts.empty") == 1);
    ck_assert(number_at(summary, "counts.unparsed") == 1);
    ck_assert(number_at(summary, "groups.x.metrics.exact_match.value") == 1);
    ck_assert(number_at(summary, "groups.y.metrics.exact_match.value") == 0);
    assert_contains(json_text_at(summary, "metrics.exact_match.signature"), "extract:number");
    g_autoptr(outcome) table = shell("assay run t.yaml --outputs m.txt --group-field kind");
    assert_contains(table->out, "samples: 2 ok, 1 empty, 1 unparsed\n");
    assert_contains(table->out, "0.1500 to 0.8500"); /* Wilson's interval for 2 of 4 */
}
END_TEST

START_TEST(an_answer_is_found_past_a_nul) {
    write_task(maths);
    write_file("nul.jsonl", "{\"output\":\"3\\u0000, no: 4\"}\n");
    g_autoptr(json_t) summary = shell_json(RUN "nul.jsonl --limit 1");
    ck_assert(number_at(summary, "metrics.exact_match.value") == 1);
}
END_TEST

START_TEST(a_gap_is_no_wrong_answer_until_the_user_says_so) {
    write_task(maths);
    assert_fails(RUN "half.jsonl --min exact_match=0.9", STATUS_INCOMPLETE, "item 3: no output");
    g_autoptr(json_t) board = shell_json("cat results/leaderboard.json");
    ck_assert_ptr_null(json_at(board, "boards.0.entries.0"));
    g_autoptr(json_t) wrong = shell_json(RUN "half.jsonl --on-error wrong");
    ck_assert(number_at(wrong, "metrics.exact_match.value") == 0.25);
    ck_assert(number_at(wrong, "counts.missing") == 2 && number_at(wrong, "on_error.count") == 2);
    g_autoptr(json_t) skip = shell_json(RUN "half.jsonl --on-error skip");
    ck_assert(number_at(skip, "metrics.exact_match.value") == 0.5 && number_at(skip, "n") == 2);
    assert_fails(RUN "half.jsonl --on-error skp", STATUS_BAD_INPUT, "did you mean 'skip'");
    assert_fails(RUN "m.txt --min exact_match=0.9", STATUS_GATE, "exact_match");
}
END_TEST

START_TEST(a_repeated_id_is_a_further_sample) {
    write_task(maths);
    g_autoptr(json_t) summary =
        shell_json("for n in 4 5 4 6 7; do echo '{\"id\":1,\"output\":\"'$n'\"}'; done | " RUN
                   "- --limit 1 -m pass@2,pass^2 --name m");
    ck_assert_double_eq_tol(number_at(summary, "metrics.pass@2.value"), 0.7, 1e-12);
    ck_assert_double_eq_tol(number_at(summary, "metrics.pass^2.value"), 0.1, 1e-12);
    assert_fails(RUN "m.txt -m pass@2", STATUS_BAD_INPUT, "needs at least 2 samples");
}
END_TEST

START_TEST(a_stored_run_is_scored_again_as_a_new_one) {
    write_task(maths);
    g_autoptr(json_t) first = shell_json(RUN "named=m.txt --limit 2");
    g_autoptr(json_t) by_name = shell_json("rm m.txt; " RUN "t/named");
    ck_assert(json_equal(json_at(first, "metrics"), json_at(by_name, "metrics")));
    ck_assert_str_ne(json_text_at(first, "run_dir"), json_text_at(by_name, "run_dir"));
    g_autoptr(json_t) raw = shell_json(RUN "%s --extract none", json_text_at(first, "run_dir"));
    ck_assert_str_eq(json_text_at(raw, "model"), "named");
    ck_assert(number_at(raw, "n") == 2 && number_at(raw, "metrics.exact_match.value") == 0);
    assert_fails(RUN "t/nobody", STATUS_BAD_INPUT, "neither a run folder");
}
END_TEST

START_TEST(one_bad_file_stores_nothing) {
    write_task(maths);
    write_file("bad.jsonl", "{\"id\":1,\"output\":\"4\"}\n{\"id\":99,\"output\":\"4\"}\n");
    assert_fails(RUN "m.txt bad.jsonl --per-item rows", STATUS_BAD_INPUT, "bad.jsonl:2");
    write_file("numbers.csv", "reference\n1\n2\n");
    write_file("words.txt", "1\ntwo\n");
    assert_fails(RUN "words.txt --data numbers.csv -m mae --extract none", STATUS_BAD_INPUT,
                 "words.txt:2");
    assert_no_run_is_stored();
    ck_assert(!g_file_test("rows", G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(a_full_disk_stores_nothing) {
    write_task(maths);
    assert_fails("trap '' XFSZ; ulimit -f 1; " RUN "m.txt", STATUS_FAILURE, "cannot write");
    assert_no_run_is_stored();
}
END_TEST

START_TEST(names_cannot_leave_the_results_folder) {
    write_task(maths);
    g_autoptr(json_t) summary = shell_json("sed -i 's|^name: t|name: ../..|' t.yaml; " RUN
                                           "m.txt --name ../../x -o a/b/results");
    ck_assert_str_eq(json_text_at(summary, "model"), "../../x");
    g_autoptr(outcome) outside = shell("find a -type f ! -path 'a/b/results/*'");
    ck_assert_str_eq(outside->out, "");
    assert_contains(json_text_at(summary, "run_dir"), "a/b/results/_._../_._.._x-");
}
END_TEST

START_TEST(per_item_scores_and_samples_explain_each_item) {
    write_task("extract: number\nmetrics: exact_match\nprompt: 'Sum {{id}}'\n");
    g_autoptr(json_t) summary = shell_json(RUN "m.txt --per-item rows.jsonl");
    g_autoptr(json_t) second = shell_json("sed -n 2p rows.jsonl");
    ck_assert(number_at(second, "exact_match") == 1);
    g_autoptr(json_t) sample = shell_json("cat %s/samples.jsonl", json_text_at(summary, "run_dir"));
    ck_assert_str_eq(json_text_at(sample, "prompt"), "Sum 1");
    ck_assert_str_eq(json_text_at(sample, "output"), "<think>5?</think> It is 4.");
    ck_assert_str_eq(json_text_at(sample, "answer"), "4");
}
END_TEST

START_TEST(choices_are_scored_by_letter_or_by_likelihood) {
    write_file("t.yaml", "data: items.jsonl\nchoices: options\nmetrics: [accuracy, acc_norm]\n");
    write_file("items.jsonl", "{\"options\":[\"no\",\"certainly\"],\"answer\":1}\n"
                              "{\"options\":[\"up\",\"down\"],\"answer\":\"up\"}\n");
    write_file("said.txt", "The answer is B.\ndown\n");
    write_file("weighed.jsonl", "{\"loglikelihoods\":[-2,-3]}\n{\"loglikelihoods\":[-1,-9]}\n");
    g_autoptr(json_t) said = shell_json(RUN "said.txt");
    ck_assert(number_at(said, "metrics.accuracy.value") == 0.5);
    g_autoptr(json_t) weighed = shell_json(RUN "weighed.jsonl");
    ck_assert(number_at(weighed, "metrics.accuracy.value") == 0.5);
    ck_assert(number_at(weighed, "metrics.acc_norm.value") == 1); /* -3/9 beats -2/2 */
}
END_TEST

START_TEST(a_choice_may_be_predicted_by_its_index) {
    write_file("t.yaml", "data: items.jsonl\nchoices: options\n");
    write_file("items.jsonl", "{\"options\":[\"no\",\"yes\"],\"answer\":1}\n");
    write_file("m.jsonl", "{\"prediction\":1}\n");
    g_autoptr(json_t) summary = shell_json(RUN "m.jsonl");
    ck_assert(number_at(summary, "metrics.accuracy.value") == 1);
    assert_contains(json_text_at(summary, "metrics.accuracy.signature"), "choice:letter");
    write_file("items.csv", "options,answer\n\"['no', 'yes']\",yes\n");
    g_autoptr(json_t) from_table = shell_json(RUN "m.jsonl --data items.csv");
    ck_assert(number_at(from_table, "metrics.accuracy.value") == 1);
}
END_TEST

START_TEST(no_option_replaces_an_input) {
    write_task("metrics: exact_match\nprompt: x\n");
    assert_fails(RUN "a=m.txt --per-item ./m.txt", STATUS_BAD_INPUT, "would replace the input");
    assert_fails(RUN "m.txt --per-item items.jsonl", STATUS_BAD_INPUT, "would replace the input");
    assert_fails("assay run t.yaml --model m --write-batch t.yaml", STATUS_BAD_INPUT,
                 "--write-batch would replace the input t.yaml");
    g_autoptr(outcome) kept =
        shell("echo old > rows; assay run t.yaml --model m --base-url http://localhost:1 --dry-run "
              "--per-item rows >&2; cat rows");
    ck_assert_str_eq(kept->out, "old\n");
}
END_TEST

START_TEST(items_without_ids_may_be_mended_but_not_moved) {
    write_file("t.yaml", "metrics: exact_match\n");
    write_file("first", "a\nb\nwrong\n");
    write_file("mended", "a\nb\nc\n");
    write_file("moved", "new\na\nb\n");
    json_decref(shell_json(RUN "m=mended --data first"));
    g_autoptr(json_t) summary = shell_json(RUN "t/m --data mended");
    ck_assert(number_at(summary, "metrics.exact_match.value") == 1);
    assert_fails(RUN "t/m --data moved", STATUS_BAD_INPUT, "item 0 has moved");
}
END_TEST

START_TEST(batch_results_end_at_the_stops_as_live_replies_do) {
    write_task("extract: number\nmetrics: exact_match\ngeneration: {stop: \"\\nQ:\"}\n");
    write_file("batch.jsonl",
               "{\"custom_id\":\"1\",\"response\":{\"body\":{\"choices\":[{\"message\":"
               "{\"content\":\"4\\nQ: 9\"},\"finish_reason\":\"length\"}]}}}\n");
    g_autoptr(json_t) summary = shell_json(RUN "batch.jsonl --limit 1");
    ck_assert(number_at(summary, "metrics.exact_match.value") == 1);
    ck_assert(number_at(summary, "counts.truncated") == 0);
}
END_TEST

START_TEST(mistakes_are_named) {
    write_task(maths);
    write_file("q.jsonl", "{\"id\":1,\"question\":\"what\"}\n");
    write_file("one.jsonl", "{\"id\":1,\"answer\":4}\n");
    assert_fails(RUN "m.txt --data one.jsonl --limit 1", STATUS_BAD_INPUT,
                 "m.txt has 4 outputs for 1");
    assert_fails("echo 4 | " RUN "- --data q.jsonl", STATUS_BAD_INPUT,
                 "q.jsonl:1: no reference field (found: 'id', 'question')");
    assert_fails(RUN "m.txt -o ''", STATUS_BAD_INPUT, "--results names no folder");
    assert_fails(RUN "m.txt --resume", STATUS_BAD_INPUT, "has no effect here");
    assert_fails(RUN "m.txt -z", STATUS_BAD_INPUT, "unknown option '-z'; --help lists them");
    assert_no_run_is_stored();
}
END_TEST

START_TEST(a_mistyped_field_is_not_replaced_by_the_usual_one) {
    write_file("items.jsonl", "{\"text\":\"a\",\"title\":\"b\"}\n");
    write_file("m.jsonl", "{\"logprobs\":[-1]}\n");
    assert_fails("assay run perplexity --data items.jsonl --outputs m.jsonl --text-field titel",
                 STATUS_BAD_INPUT, "no field 'titel'");
}
END_TEST

static const char *const documents[] = {"ab\n\n cd\n", "\357\273\277ab\r\n\r\n cd\r\n",
                                        "ab\r\r cd\r"};

/* Each is these eight bytes: a, b, two line ends, a space, c, d and a line end. */
START_TEST(a_text_file_is_one_document) {
    write_file("text.txt", documents[_i]);
    write_file("m.jsonl", "{\"logprobs\":[-1,-3]}\n");
    g_autoptr(json_t) summary =
        shell_json("assay run perplexity --data text.txt --outputs m.jsonl --json");
    ck_assert(number_at(summary, "n") == 1);
    ck_assert_double_eq_tol(number_at(summary, "metrics.bits_per_byte.value"), 0.5 / M_LN2, 1e-12);
    assert_fails(
        "printf ' \\n\\n' > text.txt; assay run perplexity --data text.txt --outputs m.jsonl",
        STATUS_BAD_INPUT, "is empty");
}
END_TEST

static const char *const misplaced_keys[][2] = {
    {"api: chat", "t.yaml:2: unknown key 'api'; that is the command's option --api,"},
    {"base_url: x", "option --base-url,"},
    {"generation: {seed: 1}", "option --seed,"},
    {"generation: {model: m}", "option --model,"},
    {"max_tokens: 5", "it goes under `generation`"},
};

START_TEST(a_key_that_belongs_elsewhere_is_told_where) {
    g_autofree char *text = g_strdup_printf("name: t\n%s\n", misplaced_keys[_i][0]);
    write_file("t.yaml", text);
    assert_fails("assay run t.yaml --outputs m.jsonl", STATUS_BAD_INPUT, misplaced_keys[_i][1]);
}
END_TEST

/* A built-in task, its items, its outputs, and a score worked out by hand. */
static const struct {
    const char *task, *items, *outputs, *path;
    double value;
} builtins[] = {
    {"summarization", "{\"reference\":\"a b c d\"}", "{\"prediction\":\"a b x y\"}", "rougeLsum",
     0.5},
    {"translation", "{\"reference\":\"a b c x\"}", "{\"prediction\":\"a b c d\"}", "bleu",
     59.460355750136046},
    {"qa", "{\"references\":[\"x\",\"the red fox\"]}", "{\"prediction\":\"Fox\"}", "squad_f1",
     2.0 / 3},
    {"classification", "{\"label\":\"Spam\"}", "{\"prediction\":\" spam\"}", "accuracy", 1},
    {"retrieval", "{\"relevant\":[\"b\"]}", "{\"retrieved\":[\"a\",\"b\"]}", "mrr", 0.5},
    {"retrieval --relevant-field gold", "{\"relevant\":[\"a\"],\"gold\":[\"b\"]}",
     "{\"retrieved\":[\"a\",\"b\"]}", "mrr", 0.5},
    {"retrieval", "{\"relevant\":{\"b\":2}}", "{\"output\":\"1. a\\n2. c\\n3. b\"}", "mrr",
     1.0 / 3},
    {"perplexity", "{\"text\":\"abcd\"}", "{\"logprobs\":[null,-1,-3]}", "bits_per_byte",
     1 / M_LN2},
};

START_TEST(built_in_tasks_take_data) {
    write_file("items.jsonl", builtins[_i].items);
    write_file("m.jsonl", builtins[_i].outputs);
    g_autoptr(json_t) summary =
        shell_json("assay run %s --data items.jsonl --outputs m.jsonl --json", builtins[_i].task);
    g_autofree char *path = g_strdup_printf("metrics.%s.value", builtins[_i].path);
    ck_assert_double_eq_tol(number_at(summary, path), builtins[_i].value, 1e-9);
}
END_TEST

START_TEST(gsm8k_agrees_with_its_publisher) {
    need_reference_data();
    g_autofree char *folder = reference_data("gsm8k");
    g_autoptr(json_t) summary =
        shell_json("assay run gsm8k --json --data %s/test.jsonl --outputs %s/outputs/175b_%s.jsonl",
                   folder, folder, _i ? "verification" : "finetuning");
    ck_assert_double_eq_tol(1319 * number_at(summary, "metrics.exact_match.value"), _i ? 742 : 458,
                            0.5);
}
END_TEST

START_TEST(realsumm_ranks_its_fourteen_systems) {
    need_reference_data();
    g_autofree char *folder = reference_data("realsumm");
    g_autoptr(json_t) board =
        shell_json("assay run summarization --compat --data %s/items.jsonl --outputs "
                   "%s/outputs/*.jsonl >&2 && cat results/leaderboard.json",
                   folder, folder);
    g_autofree char *path = reference_data("expected.json");
    g_autoptr(json_t) expected = json_load_file(path, 0, NULL);
    const json_t *entries = json_at(board, "boards.0.entries");
    ck_assert_uint_eq(json_array_size(entries), 14);
    for (size_t i = 0; i < 14; i++) {
        const json_t *row = json_array_get(entries, i);
        g_autofree char *key =
            g_strdup_printf("realsumm.%s.rouge-score.rougeLsum", json_text_at(row, "model"));
        ck_assert_double_eq_tol(number_at(row, "value"), number_at(expected, key), 1e-12);
        ck_assert(i == 0 ||
                  number_at(row, "value") <= number_at(json_array_get(entries, i - 1), "value"));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_sample_is_counted_beside_the_score);
    tcase_add_test(tests, an_answer_is_found_past_a_nul);
    tcase_add_test(tests, a_gap_is_no_wrong_answer_until_the_user_says_so);
    tcase_add_test(tests, a_repeated_id_is_a_further_sample);
    tcase_add_test(tests, a_stored_run_is_scored_again_as_a_new_one);
    tcase_add_test(tests, one_bad_file_stores_nothing);
    tcase_add_test(tests, a_full_disk_stores_nothing);
    tcase_add_test(tests, names_cannot_leave_the_results_folder);
    tcase_add_test(tests, per_item_scores_and_samples_explain_each_item);
    tcase_add_test(tests, choices_are_scored_by_letter_or_by_likelihood);
    tcase_add_test(tests, a_choice_may_be_predicted_by_its_index);
    tcase_add_test(tests, no_option_replaces_an_input);
    tcase_add_test(tests, items_without_ids_may_be_mended_but_not_moved);
    tcase_add_test(tests, batch_results_end_at_the_stops_as_live_replies_do);
    tcase_add_test(tests, mistakes_are_named);
    tcase_add_test(tests, a_mistyped_field_is_not_replaced_by_the_usual_one);
    tcase_add_loop_test(tests, a_text_file_is_one_document, 0, G_N_ELEMENTS(documents));
    tcase_add_loop_test(tests, a_key_that_belongs_elsewhere_is_told_where, 0,
                        G_N_ELEMENTS(misplaced_keys));
    tcase_add_loop_test(tests, built_in_tasks_take_data, 0, G_N_ELEMENTS(builtins));
    tcase_add_loop_test(tests, gsm8k_agrees_with_its_publisher, 0, 2);
    tcase_add_test(tests, realsumm_ranks_its_fourteen_systems);
}
