#include "support/fake_task.h"

static void give_two_of_five(struct fake_call *call, void *context) {
    (void)context;
    fake_answer(call, (struct fake_answer){.text = "Verdict: 2"});
}

START_TEST(a_merged_run_keeps_the_verdicts_that_were_paid_for) {
    write_sums(3, 0, "metrics: [judge_score]\njudge: {scale: [1, 5], rubric: \"{{output}}\"}");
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

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_merged_run_keeps_the_verdicts_that_were_paid_for);
}
