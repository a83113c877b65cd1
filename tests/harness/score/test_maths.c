/* math_match and metrics over samples, from files to `show`. The outputs are made up. */
#include "support/test.h"

#define RUN "assay run t.yaml --json --outputs m.jsonl "

static double score_of(const json_t *summary, const char *metric) {
    return number_at(json_object_get(json_at(summary, "metrics"), metric), "value");
}

/* The first item's samples say 1/2 twice, 3 once, and nothing; the second's say 7 twice, and 8. The
 * last of those was cut off, so its closing number earns nothing. */
static void write_task(const char *more) {
    g_autofree char *task = g_strconcat("name: t\ndata: items.jsonl\n", more, NULL);
    write_file("t.yaml", task);
    write_json("items.jsonl", "{'id':'a','answer':'\\\\frac12'}\n{'id':'b','answer':8}\n");
    write_json("m.jsonl", "{'id':'a','output':'So \\\\boxed{0.5}.'}\n"
                          "{'id':'a','output':'\\\\boxed{3}'}\n"
                          "{'id':'a','output':'<think>3?</think>The answer is 2/4.'}\n"
                          "{'id':'a','output':'I do not know how to do this one, I am afraid.'}\n"
                          "{'id':'b','output':'\\\\boxed{7}'}\n"
                          "{'id':'b','output':'\\\\boxed{7.0}'}\n"
                          "{'id':'b','output':'\\\\boxed{2^3}'}\n"
                          "{'id':'b','output':'So it is 8.','finish_reason':'length'}\n");
}

START_TEST(metrics_beside_math_match_take_its_marks) {
    write_task("metrics: [math_match, maj@4, avg@4, pass@4]\n");
    g_autoptr(json_t) run = shell_json(RUN);
    g_autoptr(json_t) scored = shell_json(
        "assay score -p m.jsonl -r items.jsonl -m maj@4,rouge1,math_match,avg@4,pass@4 --json");
    const json_t *both[] = {run, scored};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        ck_assert(score_of(both[i], "math_match") == 3 / 8.0 &&
                  score_of(both[i], "avg@4") == 3 / 8.0);
        ck_assert(score_of(both[i], "maj@4") == 0.5 && score_of(both[i], "pass@4") == 1);
        ck_assert(number_at(both[i], "counts.unparsed") == 1 &&
                  number_at(both[i], "counts.truncated") == 1);
        ck_assert_str_eq(
            json_text_at(json_object_get(json_at(both[i], "metrics"), "maj@4"), "signature"),
            "metric:maj@4|of:math_match|rules:1");
    }
}
END_TEST

START_TEST(a_task_of_mathematics_keeps_its_marks_under_other_metrics) {
    write_task("metrics: [math_match]\n");
    g_autoptr(json_t) run = shell_json(RUN " -m pass@4,avg@4,maj@4");
    ck_assert(score_of(run, "pass@4") == 1 && score_of(run, "avg@4") == 3 / 8.0 &&
              score_of(run, "maj@4") == 0.5);
}
END_TEST

START_TEST(show_gives_each_sample_its_mark_and_both_readings) {
    write_task("metrics: [math_match, maj@4]\n");
    g_autoptr(outcome) shown = shell(RUN ">&2 && assay show t/m --id a --full");
    assert_contains(shown->out, "== a  math_match 0.5000  maj@4 1.0000\n");
    assert_contains(shown->out, "-- sample 1  math_match 0.0000\n");
    assert_contains(shown->out, "-- sample 2  math_match 1.0000\n");
    assert_contains(shown->out,
                    "the answer reads as \\frac{2}{4}; the reference reads as \\frac{1}{2}");
    assert_contains(shown->out, "no final answer was found");
    g_autoptr(outcome) passed = shell("assay show t/m --verdict passed --json | wc -l");
    ck_assert_str_eq(passed->out, "3\n");
}
END_TEST

START_TEST(stored_votes_merge_and_compare) {
    write_task("metrics: [\"math_match:maj@2\", \"exact_match:avg@4\"]\n");
    /* Of six pairs, the first item wins 1 + 2 + 2/2, and the second 1 + 2/2. */
    double expected = (4 / 6.0 + 2 / 6.0) / 2;
    g_autoptr(json_t) merged = shell_json(RUN "--shard 0/2 -o s >&2 && " RUN
                                              "--shard 1/2 -o s >&2 && assay merge s --json");
    ck_assert_double_eq_tol(score_of(merged, "math_match:maj@2"), expected, 1e-12);
    ck_assert(score_of(merged, "exact_match:avg@4") == 0);
    g_autoptr(json_t) same = shell_json(RUN "--name whole >&2 && assay compare t/m t/whole --json");
    ck_assert_double_eq_tol(
        number_at(json_object_get(json_at(same, "metrics"), "math_match:maj@2"), "new"), expected,
        1e-12);
}
END_TEST

START_TEST(an_extractor_decides_what_counts_as_an_answer) {
    write_task("metrics: [math_match]\n");
    g_autoptr(json_t) boxed = shell_json(RUN "--extract boxed");
    ck_assert(score_of(boxed, "math_match") == 2 / 8.0);
    write_json("units.jsonl", "{'output':'\\\\boxed{5 cm}','answer':'5 "
                              "km'}\n{'output':'\\\\boxed{5%}','answer':'0.05'}\n{'output':'"
                              "\\\\boxed{5%}','answer':'1/20'}\n");
    g_autoptr(json_t) units =
        shell_json("assay score units.jsonl --extract boxed -m math_match --json");
    ck_assert(score_of(units, "math_match") == 2 / 3.0);
    assert_fails(RUN "--extract math", STATUS_BAD_INPUT, "math_match finds the answer");

    /* Two samples with no number would outvote the one that has. */
    write_json("votes.jsonl",
               "{'id':1,'output':['No idea.','No idea.','It is 12.'],'answer':12}\n");
    g_autoptr(json_t) votes =
        shell_json("assay score votes.jsonl --extract number -m maj@3,accuracy --json");
    ck_assert(score_of(votes, "maj@3") == 1);
}
END_TEST

START_TEST(saved_outputs_end_at_the_task_s_stop_strings) {
    write_task("metrics: [math_match]\nprompt: \"{{id}}\"\ngeneration: {stop: [\"Problem:\"]}\n");
    write_json("m.jsonl", "{'id':'a','output':'\\\\boxed{1/2}\\n\\nProblem: next\\n\\\\boxed{9}'}\n"
                          "{'id':'b','output':'Problem: restated. So \\\\boxed{8}'}\n");
    g_autoptr(json_t) run = shell_json(RUN);
    ck_assert(score_of(run, "math_match") == 1);
}
END_TEST

START_TEST(programs_vote_by_their_code) {
    need_sandbox();
    write_task("tests: {language: bash, program: \"{{code}}\\n[[ $x == 4 ]]\"}\nmetrics: [maj@3, "
               "avg@3]\n");
    write_json("m.jsonl", "{'id':'a','output':['x=4','Try:\\n```bash\\nx=4\\n```','x=5']}\n"
                          "{'id':'b','output':['x=4','x=5','Try:\\n```bash\\nx=5\\n```']}\n");
    g_autoptr(json_t) run = shell_json(RUN "--per-item rows");
    ck_assert(score_of(run, "avg@3") == 0.5);
    g_autoptr(json_t) first = shell_json("cat rows");
    ck_assert(number_at(first, "maj@3") == 1 && score_of(run, "maj@3") == 0.5);
}
END_TEST

/* GSM8K's publishers marked 742 of these outputs right, which end in lines such as "A: 18". */
START_TEST(school_problems_get_their_publisher_s_marks) {
    need_reference_data();
    g_autofree char *data = reference_data("gsm8k");
    g_autoptr(json_t) summary = shell_json(
        "assay score -p %s/outputs/175b_verification.jsonl -r %s/test.jsonl -m math_match --json",
        data, data);
    ck_assert_double_eq_tol(score_of(summary, "math_match") * 1319, 742, 0.5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, school_problems_get_their_publisher_s_marks);
    tcase_add_test(tests, metrics_beside_math_match_take_its_marks);
    tcase_add_test(tests, a_task_of_mathematics_keeps_its_marks_under_other_metrics);
    tcase_add_test(tests, show_gives_each_sample_its_mark_and_both_readings);
    tcase_add_test(tests, stored_votes_merge_and_compare);
    tcase_add_test(tests, an_extractor_decides_what_counts_as_an_answer);
    tcase_add_test(tests, saved_outputs_end_at_the_task_s_stop_strings);
    tcase_add_test(tests, programs_vote_by_their_code);
}
