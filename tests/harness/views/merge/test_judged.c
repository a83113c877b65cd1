#include "support/fake_task.h"

static void give_two_of_five(struct fake_call *call, void *served) {
    fake_answer(call,
                (struct fake_answer){.text = "Verdict: 2", .prompt_tokens = 10, .model = served});
}

static void write_task(void) {
    write_sums(3, 0, "metrics: [judge_score]\njudge: {scale: [1, 5], rubric: \"{{output}}\"}");
}

START_TEST(a_merged_run_keeps_the_verdicts_that_were_paid_for) {
    write_task();
    write_file("out.txt", "one\ntwo\nthree\n");
    g_autoptr(fake_server) server = fake_server_start(give_two_of_five, NULL, true);
    g_autofree char *run = g_strdup_printf(
        "assay run sums.yaml --judge-model j --judge-base-url %s --json", fake_server_url(server));
    g_autoptr(json_t) merged = shell_json("for i in 0 1; do %s --outputs out.txt --shard $i/2 -o "
                                          "parts >&2; done; assay merge parts --json",
                                          run);
    ck_assert(number_at(merged, "metrics.judge_score.value") == 0.25);
    g_autoptr(json_t) again = shell_json("%s --outputs %s", run, json_text_at(merged, "run_dir"));
    ck_assert(json_equal(json_at(merged, "metrics"), json_at(again, "metrics")));
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 3);
}
END_TEST

static void store_judged(const char *served, const char *options) {
    write_file("out.txt", "1\n2\n3\n");
    g_autoptr(fake_server) server = fake_server_start(give_two_of_five, (void *)served, false);
    json_decref(shell_json(
        "assay run sums.yaml --outputs out.txt --judge-model j --judge-base-url %s --json %s",
        fake_server_url(server), options));
}

START_TEST(another_served_judge_is_refused_in_shards_and_named_in_runs) {
    write_task();
    store_judged("v1", "--shard 0/2 -o parts");
    store_judged("v2", "--shard 1/2 -o parts");
    assert_fails("assay merge parts", 2, "the judge's served model (v");
    g_autoptr(json_t) mixed = shell_json("assay merge parts --allow-mixed --json");
    assert_json_at(mixed, "judge_usage.served_models", "['v1', 'v2']");

    store_judged("v1", "--name a -o runs");
    store_judged("v1", "--name b -o runs");
    g_autoptr(json_t) alike = shell_json("assay leaderboard -o runs --json");
    assert_json_at(alike, "boards.0.entries.0.notes", "''");
    store_judged("v2", "--name b -o runs");
    g_autoptr(json_t) board = shell_json("assay leaderboard -o runs --json");
    assert_json_at(board, "boards.0.entries.0.notes", "'judged by v1'");
    assert_json_at(board, "boards.0.entries.1.notes", "'judged by v2'");
    g_autoptr(outcome) table = shell("assay compare sums/a sums/b -o runs");
    assert_contains(table->out, "Also differs: the judge's served model (v1 against v2).");
}
END_TEST

/* Each of three replies reads 10 tokens, at 0.5 a token. */
#define PRICES "--input-price 500000 --judge-input-price 500000"
static const struct {
    const char *options[3], *then, *cost;
} costs[] = {
    {{PRICES, PRICES, PRICES}, "true", "15"},
    {{"", PRICES, PRICES}, "true", "null"},
    {{PRICES, "", PRICES}, "true", "null"},
    {{PRICES, PRICES, PRICES},
     "sed -i 's/\"cost\": [0-9.]*/\"cost\": null/' p1/*/*/summary.json",
     "null"},
    {{"", "", ""}, "true", "'nothing'"},
};

START_TEST(a_merged_cost_is_unknown_when_any_shards_is) {
    write_task();
    g_autoptr(fake_server) server = fake_server_start(give_two_of_five, NULL, false);
    for (int i = 0; i < 3; i++) {
        g_autofree char *options =
            g_strdup_printf("--judge-model j --shard %d/3 -o p%d %s", i, i, costs[_i].options[i]);
        json_decref(fake_run(server, "sums.yaml", options));
    }
    g_autoptr(json_t) merged = shell_json("%s && assay merge p0 p1 p2 --json", costs[_i].then);
    assert_json_at(merged, "usage.cost", costs[_i].cost);
    assert_json_at(merged, "judge_usage.cost", costs[_i].cost);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, another_served_judge_is_refused_in_shards_and_named_in_runs);
    tcase_add_loop_test(tests, a_merged_cost_is_unknown_when_any_shards_is, 0, G_N_ELEMENTS(costs));
    tcase_add_test(tests, a_merged_run_keeps_the_verdicts_that_were_paid_for);
}
