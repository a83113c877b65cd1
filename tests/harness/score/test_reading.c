/* The number, letter and boxed extractors as the program uses them, and on published outputs. */
#include "support/test.h"

/* A saved output of a task whose reference is 12, its score, and the count that it goes to. */
static const struct {
    const char *row;
    double score;
    const char *count;
} saved[] = {
    {"'output': ' 3 * 4 = 12 pears.\\n\\nNext: 9 * 5?\\nThe answer is 45.'", 1, "counts.ok"},
    {"'output': 'It is 45.\\nNext: 3 * 4?\\nThe answer is 12.'", 0, "counts.ok"},
    {"'output': 'It is 12.\\nNext: 9 * 5 = 4', 'finish_reason': 'length'", 1, "counts.ok"},
    {"'output': '<think>Maybe 5.\\nNext: 7</think>It is 12.\\nNext: 3'", 1, "counts.ok"},
    {"'output': 'Sure.\\nNext: 3 * 4?\\nIt is 12.'", 1, "counts.ok"},
    {"'output': 'First we get 12', 'finish_reason': 'length'", 0, "counts.truncated"},
    {"'output': '12', 'finish_reason': 'max_tokens'", 0, "counts.truncated"},
    {"'output': 'The answer is 12. See, 3', 'finish_reason': 'length'", 1, "counts.truncated"},
    {"'output': '<answer>12</answer>', 'finish_reason': 'length'", 1, "counts.truncated"},
    {"'output': 'The answer is not 12.'", 0, "counts.unparsed"},
    {"'output': 'It is\\u0000 12'", 1, "counts.ok"},
};

START_TEST(a_saved_output_is_read_up_to_where_it_ends) {
    write_json("items.jsonl", "{'q': 'How many?', 'answer': '12'}\n");
    write_file("t.yaml", "data: items.jsonl\nprompt: '{{q}}'\ngeneration: {stop: [\"\\nNext:\"]}\n"
                         "extract: number\nmetrics: [exact_match, contains]\n");
    g_autofree char *row = g_strdup_printf("{%s}\n", saved[_i].row);
    write_json("out.jsonl", row);
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs out.jsonl --json");
    ck_assert_double_eq(number_at(summary, "metrics.exact_match.value"), saved[_i].score);
    /* So an answer that earns nothing is not scored as the text that holds it. */
    ck_assert_double_eq(number_at(summary, "metrics.contains.value"), saved[_i].score);
    ck_assert_double_eq(number_at(summary, saved[_i].count), 1);
}
END_TEST

/* A table, how it is scored, and the share of its rows that are right. */
static const struct {
    const char *table, *options, *metric;
    double score;
} tables[] = {
    {"output,answer\n\\boxed{2.5},\"[2.5, 4]\"\n", "", "math_match", 0},
    {"output,answer\n\"\\boxed{[2.5,4]}\",\"[2.5, 4]\"\n", "--extract boxed", "exact_match", 1},
    {"output;answer\n\\boxed{7,3};3,7\n\\boxed{25200};25,200\n", "", "math_match", 1},
    {"output;answer\nIt is 25200;25,200\nIt is 2.5;2,5\n", "--extract number", "exact_match", 1},
    {"output;answer\n\\boxed{0.25};0,25\n\\boxed{3.7};3,7\n", "", "math_match", 1},
    {"output;answer\n\\boxed{4,0};0,4\n\\boxed{x};x\n", "", "math_match", 1},
    {"output,answer\n\\boxed{81},['81']\n", "", "math_match", 1},
    {"output;answer\n3.7;3,7\n", "", "exact_match", 1},
};

START_TEST(mathematics_in_a_table_is_read_as_written) {
    write_file("t.csv", tables[_i].table);
    write_file("t.yaml", "data: t.csv\nprompt: 'Well?'\n");
    g_autofree char *path = g_strdup_printf("metrics.%s.value", tables[_i].metric);
    for (int as_task = 0; as_task < 2; as_task++) {
        g_autoptr(json_t) summary =
            shell_json("assay %s t.csv -m %s %s --json", as_task ? "run t.yaml --outputs" : "score",
                       tables[_i].metric, tables[_i].options);
        ck_assert_double_eq(number_at(summary, path), tables[_i].score);
    }
}
END_TEST

/* The second sample's error stands, since no later line is for that request. */
START_TEST(an_error_in_a_log_is_replaced_by_its_retry) {
    write_json("items.jsonl", "{'id': 'a', 'q': 'How many?', 'answer': '12'}\n");
    write_file("t.yaml", "data: items.jsonl\nprompt: '{{q}}'\nmetrics: [exact_match]\n");
    write_json("out.jsonl",
               "{'id': 'a', 'sample': 0, 'request_digest': 'f0', 'error': 'busy'}\n"
               "{'id': 'a', 'sample': 1, 'request_digest': 'f0', 'error': 'busy'}\n"
               "{'id': 'a', 'sample': 0, 'request_digest': 'f0', 'error': 'busy'}\n"
               "{'id': 'a', 'sample': 0, 'request_digest': 'f0', 'prediction': '12'}\n");
    g_autoptr(json_t) summary =
        shell_json("assay run t.yaml --outputs out.jsonl --on-error wrong --json");
    ck_assert_double_eq(number_at(summary, "metrics.exact_match.value"), 0.5);
}
END_TEST

static const char *const finder_keys[][2] = {{"extract: number", "extract:number-2"},
                                             {"extract: boxed", "extract:boxed-2"},
                                             {"choices: options", "extract:letter-2"}};

START_TEST(each_finder_signs_with_the_version_of_its_rules) {
    write_json("items.jsonl", "{'q': 'Which?', 'options': ['x', 'y'], 'answer': 'B'}\n");
    write_json("out.jsonl", "{'output': 'B'}\n");
    g_autofree char *task = g_strdup_printf(
        "data: items.jsonl\nprompt: '{{q}}'\nmetrics: [accuracy]\n%s\n", finder_keys[_i][0]);
    write_file("t.yaml", task);
    g_autoptr(outcome) result = shell("assay run t.yaml --outputs out.jsonl --json");
    assert_contains(result->out, finder_keys[_i][1]);
}
END_TEST

/* ---- Published outputs ---------------------------------------------------------------------- */

/* New: the rows of a file of real data. */
static json_t *published(const char *name) {
    g_autofree char *path = reference_data(name);
    g_autoptr(outcome) file = shell("gzip -cdf '%s'", path);
    ck_assert_int_eq(file->status, 0);
    json_t *rows = json_array();
    for (char *line = file->out, *end; (end = strchr(line, '\n')); line = end + 1)
        json_array_append_new(rows, json_loadb(line, (size_t)(end - line), JSON_ALLOW_NUL, NULL));
    return rows;
}

/* New: the answer in a field of a row, or NULL. */
static char *answer_in(const json_t *row, const char *field, tm_search search) {
    const json_t *given = json_object_get(row, field);
    tm_text text = {json_string_value(given), json_string_length(given)};
    tm_answer answer;
    ck_assert(tm_find_answer(&search, tm_without_reasoning(text), &answer, &(tm_error){0}));
    char *found = answer.found ? g_strndup(answer.text.data, answer.text.size) : NULL;
    tm_answer_release(&answer);
    return found;
}

static bool is_right(tm_finder finder, const json_t *row, const char *output, const json_t *item,
                     const char *reference) {
    g_autofree char *given = answer_in(row, output, (tm_search){finder});
    g_autofree char *wanted = answer_in(item, reference, (tm_search){finder, .is_reference = true});
    return given && g_strcmp0(given, wanted) == 0;
}

START_TEST(letters_agree_with_the_publishers_of_bbh) {
    need_reference_data();
    g_autoptr(json_t) rows = published("benchmarks/bbh/codex-cot-even.jsonl.gz");
    size_t index, lettered = 0;
    json_t *row;
    json_array_foreach (rows, index, row) {
        const char *target = json_string_value(json_object_get(row, "target"));
        if (strlen(target) != 3 || target[0] != '(' || !g_ascii_isupper(target[1]))
            continue;
        lettered++;
        ck_assert_msg(is_right(TM_FIND_LETTER, row, "output", row, "target") ==
                          json_is_true(json_object_get(row, "correct")),
                      "row %zu differs", index);
    }
    ck_assert_uint_eq(lettered, 2036);
}
END_TEST

/* MMLU-Pro's publisher takes the first of several declarations, and guesses where there is none. So
 * it is the judge only of outputs that declare one letter, and end there. */
START_TEST(letters_agree_with_the_publisher_of_mmlu_pro) {
    need_reference_data();
    g_autoptr(json_t) rows = published(_i ? "benchmarks/mmlu-pro/gemini-1.5-pro-002.jsonl.gz"
                                          : "benchmarks/mmlu-pro/llama-3.1-8b-instruct.jsonl.gz");
    g_autoptr(GRegex) once = g_regex_new("\\A(?:(?!answer is).)*+answer is \\([A-J]\\)\\.?\\s*\\z",
                                         G_REGEX_DOTALL, 0, NULL);
    size_t index, compared = 0;
    json_t *row;
    json_array_foreach (rows, index, row) {
        if (!g_regex_match(once, json_string_value(json_object_get(row, "output")), 0, NULL))
            continue;
        compared++;
        g_autofree char *letter = answer_in(row, "output", (tm_search){TM_FIND_LETTER});
        ck_assert_pstr_eq(letter, json_string_value(json_object_get(row, "publisher_answer")));
    }
    ck_assert_uint_gt(compared, 1500);
}
END_TEST

START_TEST(numbers_agree_with_the_publisher_of_gsm8k) {
    need_reference_data();
    g_autoptr(json_t) items = published("gsm8k/test.jsonl");
    g_autoptr(json_t) rows = published(_i ? "gsm8k/outputs/175b_finetuning.jsonl"
                                          : "gsm8k/outputs/175b_verification.jsonl");
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row)
        ck_assert_msg(is_right(TM_FIND_NUMBER, row, "prediction", json_array_get(items, index),
                               "answer") == json_is_true(json_object_get(row, "publisher_correct")),
                      "row %zu differs", index);
    ck_assert_uint_eq(index, 1319);
}
END_TEST

/* Every reference here is a whole number, and a sixth of the second file's answers have no box. */
START_TEST(numbers_agree_with_math_verify_on_aime) {
    need_reference_data();
    g_autoptr(json_t) rows = published(_i ? "benchmarks/math/aime-style-13-reasoners.jsonl.gz"
                                          : "benchmarks/math/aime24-outputs.jsonl.gz");
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row)
        ck_assert_msg(is_right(TM_FIND_NUMBER, row, "output", row, "reference") ==
                          json_is_true(json_object_get(row, "math_verify_correct")),
                      "row %zu differs", index);
    ck_assert_uint_eq(index, _i ? 195 : 120);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_saved_output_is_read_up_to_where_it_ends, 0, G_N_ELEMENTS(saved));
    tcase_add_loop_test(tests, each_finder_signs_with_the_version_of_its_rules, 0,
                        G_N_ELEMENTS(finder_keys));
    tcase_add_loop_test(tests, mathematics_in_a_table_is_read_as_written, 0, G_N_ELEMENTS(tables));
    tcase_add_test(tests, an_error_in_a_log_is_replaced_by_its_retry);
    tcase_add_test(tests, letters_agree_with_the_publishers_of_bbh);
    tcase_add_loop_test(tests, letters_agree_with_the_publisher_of_mmlu_pro, 0, 2);
    tcase_add_loop_test(tests, numbers_agree_with_the_publisher_of_gsm8k, 0, 2);
    tcase_add_loop_test(tests, numbers_agree_with_math_verify_on_aime, 0, 2);
}
