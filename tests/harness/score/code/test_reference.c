/* Slices of real data. tests/parity/code_verdicts.py runs all of it. */
#include "support/code_run.h"

#define HUMANEVAL "humaneval/HumanEval.jsonl.gz"
#define DATA "\"$ASSAY_REFERENCE_DATA\"/"

/* New: the flag at `key` of each row in a file of outputs, listed by the row's task_id. */
static json_t *read_labels(const char *name, const char *key) {
    g_autofree char *path = reference_data(name);
    g_autoptr(json_t) rows = read_json_lines(path);
    json_t *labels = json_object();
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (rows, index, row) {
        const char *id = json_text_at(row, "task_id");
        if (!json_object_get(labels, id))
            json_object_set_new(labels, id, json_array());
        json_array_append(json_object_get(labels, id), json_object_get(row, key));
    }
    return labels;
}

static bool label_of(const json_t *labels, const json_t *sample) {
    const json_t *list = json_object_get(labels, json_text_at(sample, "id"));
    return json_is_true(json_array_get(list, (size_t)number_at(sample, "sample")));
}

static bool has_passed(const json_t *sample) {
    return g_str_equal(json_text_at(sample, "verdict"), "passed");
}

static const struct {
    const char *data, *outputs;
    size_t items, samples;
} VERDICTS[] = {
    {HUMANEVAL, "humaneval/outputs/gpt-3.5.jsonl", 30, 30},
    {HUMANEVAL, "humaneval/outputs/codellama-7b-n10.jsonl", 10, 100},
    {"humaneval/codegen-16b-n100/problems.jsonl.gz", "humaneval/codegen-16b-n100/outputs.jsonl.gz",
     1, 100},
};

START_TEST(verdicts_equal_human_evals) {
    need_reference_data();
    g_autoptr(json_t) labels = read_labels(VERDICTS[_i].outputs, "human_eval_passed");
    g_autoptr(json_t) samples =
        run_samples("humaneval --data " DATA "%s --outputs " DATA "%s --limit %zu --extract none",
                    VERDICTS[_i].data, VERDICTS[_i].outputs, VERDICTS[_i].items);
    ck_assert_uint_eq(json_array_size(samples), VERDICTS[_i].samples);
    size_t index = 0;
    json_t *sample = NULL;
    json_array_foreach (samples, index, sample) {
        ck_assert_msg(has_passed(sample) == label_of(labels, sample), "%s, line %zu: %s",
                      json_text_at(sample, "id"), index, json_text_at(sample, "verdict"));
    }
}
END_TEST

START_TEST(extraction_passes_what_the_publishers_did) {
    need_reference_data();
    const char *outputs =
        _i ? "humaneval/chat/gpt-4-turbo.jsonl" : "humaneval/chat/codellama-7b-n10.jsonl.gz";
    g_autoptr(json_t) labels = read_labels(outputs, "publisher_passed");
    g_autoptr(json_t) samples =
        run_samples("humaneval --data " DATA HUMANEVAL " --outputs " DATA "%s --limit 24", outputs);
    size_t ours = 0;
    size_t theirs = 0;
    size_t index = 0;
    json_t *sample = NULL;
    json_array_foreach (samples, index, sample) {
        ours += has_passed(sample);
        theirs += label_of(labels, sample);
    }
    ck_assert_uint_gt(theirs, 0);
    ck_assert_uint_ge(ours, theirs);
}
END_TEST

static const char *const CHECKS[] = {
    "humaneval --data " DATA HUMANEVAL,
    "mbpp --limit 60 --data " DATA "mbpp/mbpp.jsonl",
    "humaneval-cpp --limit 2 --data " DATA "humaneval-x/humaneval_cpp.jsonl.gz",
    "humaneval-java --limit 2 --data " DATA "humaneval-x/humaneval_java.jsonl.gz",
    "humaneval-js --limit 8 --data " DATA "humaneval-x/humaneval_js.jsonl.gz",
};

START_TEST(solutions_pass_and_stubs_fail) {
    need_reference_data();
    share_toolchain_cache();
    g_autoptr(outcome) result = shell("assay run --check %s", CHECKS[_i]);
    ck_assert_msg(result->status == 0, "%.2000s", result->err);
    assert_contains(result->out, "the solution passes and an empty answer fails");
}
END_TEST

static const char *const LANGUAGES[] = {"c", "cpp", "go", "rust"};

/* What passed the contest's hidden tests passes its samples, where one output is right. */
START_TEST(contest_answers_run) {
    need_reference_data();
    share_toolchain_cache();
    write_file("task.yaml", "name: contest\ndata: problems.jsonl\ntests:\n"
                            "  cases: {input: inputs, output: outputs}\n");
    g_autoptr(outcome) slice =
        shell("grep -m1 '\"passed_hidden_tests\": true' " DATA "contest/outputs/chatgpt-%s.jsonl "
              "> outputs.jsonl && grep \"$(cut -d'\"' -f4 outputs.jsonl)\" " DATA
              "contest/problems.jsonl > problems.jsonl",
              LANGUAGES[_i]);
    ck_assert_int_eq(slice->status, 0);
    g_autoptr(json_t) samples =
        run_samples("task.yaml --outputs outputs.jsonl --language %s", LANGUAGES[_i]);
    ck_assert_str_eq(json_text_at(samples, "0.verdict"), "passed");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, verdicts_equal_human_evals, 0, G_N_ELEMENTS(VERDICTS));
    tcase_add_loop_test(tests, extraction_passes_what_the_publishers_did, 0, 2);
    tcase_add_loop_test(tests, solutions_pass_and_stubs_fail, 0, G_N_ELEMENTS(CHECKS));
    tcase_add_loop_test(tests, contest_answers_run, 0, G_N_ELEMENTS(LANGUAGES));
}
