/* Finding the final answer in an output. The outputs are made up, and their marks model-labelled.
 */
#include "support/evaluation.h"
#include "support/text_scores.h"

#define WORK                                                                                       \
    "We count the cases one by one, and keep a running total as we go. There are 3 rows and 14 "   \
    "columns, "                                                                                    \
    "and each of the 2 diagonals is handled apart from the rest, since it meets the others at "    \
    "its ends. "                                                                                   \
    "Adding up what is left takes a few more lines, which hold nothing new, so they are left out " \
    "here.\n\n"

static bool matches(const char *output, const char *reference) {
    g_autoptr(json_t) score =
        score_texts("math_match", (tm_settings){0}, &output, &reference, 1, 1, NULL);
    return number_at(score, "value") == 1;
}

/* New: what the finder gives; empty for nothing. */
static char *found_in(tm_text text, bool cut_off) {
    tm_answer answer;
    ck_assert(tm_find_answer(&(tm_search){TM_FIND_MATH, .cut_off = cut_off}, text, &answer, NULL));
    char *copy = answer.found ? g_strndup(answer.text.data, answer.text.size) : g_strdup("");
    tm_answer_release(&answer);
    return copy;
}

/* What each output answers, if anything, and a value in it that must earn nothing. */
static const struct {
    const char *output, *answer, *stray;
} outputs[] = {
    {"First \\boxed{3}. No, that double-counts: \\boxed{4}.", "4", "3"},
    {"\\boxed{\\frac{1}{\\sqrt{2}}}, in \\boxed{} as asked", "\\frac{\\sqrt2}{2}", "1"},
    {"$\\fbox{12}$", "12", "1"},
    {"\\boxed{\\boxed{12}}", "12", "1"},
    {"\\boxed{\\{1, 2\\}}", "2,1", "2"},
    {"It is \\boxed{3}. Or rather \\boxed{4", NULL, "4"},
    {"It is \\boxed{3}. Or rather \\boxed{4", NULL, "3"},
    {"It is not $\\boxed{3}$.", NULL, "3"},
    {"Either $\\boxed{3}$ or $\\boxed{4}$.", "3,4", "4"},
    {"The roots are $\\boxed{3}$, $\\boxed{-1}$ and $\\boxed{4}$.", "-1,3,4", "3,4"},
    {"\\[ \\boxed{x=3} \\quad \\text{and} \\quad \\boxed{x=4} \\]", "4,3", "3"},
    {"<think>Perhaps \\boxed{3}.</think>It is \\boxed{4}.", "4", "3"},
    {"<think>Surely \\boxed{3}, but", NULL, "3"},

    {"x = 3/4", "0.75", "4"},
    {"$\\frac{3}{4}$.", "0.75", "4"},
    {"a parabola", "\\text{a parabola}", "a"},
    {"", NULL, ""},
    {"The answer is $2\\sqrt{3}$, from 12 in all.", "\\sqrt{12}", "12"},
    {"Final Answer: The final answer is $-\\frac{1}{2}$. I hope it is correct.", "-0.5", "2"},
    {"**Answer:** 1,250 dollars", "1250", "250"},
    {"Answer:\n\\[\n x^2 + 1\n\\]\nThis took 3 steps.", "1+x^2", "3"},
    {"<answer>(1, 2)</answer> Confidence: 9", "(1,2)", "9"},
    {"6 * 7 = 42\n#### 42", "42", "7"},
    {"The answer is 3 million.", "3000000", "3"},
    {"So the final answer is hyperbola.", "\\text{Hyperbola}", "a"},
    {"The answer is 5 or 7.", "5,7", "5"},
    {"**64**", "64", "6"},
    {"So $\\boxed{6}$ is wrong.", NULL, "6"},
    {"It is $\\boxed{6}\\pi$.", NULL, "6"},
    {"The answer is 6 and a half hours.", NULL, "6"},
    {"The volume is **64**.", "64", "6"},
    {"**Answer:** After 2 days he owes **$64** in all.", "64", "2"},
    {"He keeps 9 stamps.", "9", "1"},
    {"{\"answer\": 64, \"steps\": 2}", "64", "2"},
    {WORK "8 * 8 = <<8*8=64>>64 tiles\nA: 64", "64", "8"},
    {"The answer is 4 and a half days.", NULL, "4"},
    {"The answer is 4 root 3.", NULL, "4"},
    {"The answer is 40%.", "0.4", "4"},
    {"La respuesta es 8 o 9.", NULL, "8"},
    {"Die Antwort lautet 45.000 Euro.", "45000", "45"},
    {"Ответ: 45 тысяч", "45000", "45"},
    {"উত্তর হল ৪৫।", "45", "4"},
    {"So we must solve $x^2 + x = 6$.", NULL, "6"},
    {"\\boxed{6}\n\nQuestion: What is 4 + 5?\nAnswer: \\boxed{9}", "6", "9"},
    {"First \\boxed{6}. Then 6 + 3 = 9.\n\nThe final answer is 9.", "9", "6"},
    {"So $x = \\boxed{6}$ or $x = \\boxed{9}$.", "9,6", "9"},
    {"It is $\\boxed{\\frac34}$ or $\\boxed{0.75}$.", "3/4", "4"},
    {"The answer is 5 or more.", NULL, "5"},
    {"The answer is not 5.", NULL, "5"},
    {"The answer is 5. Wait, that's wrong.", NULL, "5"},
    {"Is the answer 5?", NULL, "5"},
    {"Die Antwort ist 17.", "17", "1"},
    {"所以答案是 17。", "17", "1"},

    {WORK "Therefore, the area of all 3 is $\\frac{7}{2}$.", "3.5", "3"},
    {WORK "So the total is 42.\n\nI think that's the answer.", "42", "14"},
    {WORK "Thus, the line is:\n\\[\n2x + 3y = 6\n\\]", "y = 2 - \\frac23 x", "3"},
    {WORK "Hence the polygon has 15 sides.", "15", "2"},
    {WORK "The sum is 20 + 22 = 42.\n\nTo check, take 6 rows: 6 * 7 is 42, and 42 / 2 is 21.", "42",
     "21"},
    {WORK "So the total is not 42.", NULL, "42"},
    {WORK "So the total is 42.\n\nWait, let me redo the diagonals.", NULL, "42"},
    {WORK "So the total is 42", NULL, "42"},
    {WORK "So the total is 42.\n\nHowever, the second diagonal gives", NULL, "42"},
    {WORK "The answer is 42.\n\nHowever, the second diagonal gives", NULL, "42"},
    {WORK "We list them:\n\n1.", NULL, "1"},
};

START_TEST(final_answers) {
    const char *output = outputs[_i].output;
    ck_assert_msg(!outputs[_i].answer || matches(output, outputs[_i].answer), "%s", output);
    ck_assert_msg(!matches(output, outputs[_i].stray), "%s", output);

    /* The command hands the library only what was found. */
    g_autofree char *alone =
        found_in(tm_without_reasoning((tm_text){output, strlen(output)}), false);
    ck_assert_msg(!outputs[_i].answer || matches(alone, outputs[_i].answer), "%s", alone);
    ck_assert_msg(!matches(alone, outputs[_i].stray), "%s", alone);
}
END_TEST

START_TEST(a_text_that_was_cut_off_needs_a_box_or_a_formal_declaration) {
    static const char *const texts[] = {"So it is \\boxed{42}, since",
                                        "Final answer: 42. To see why, we", "So the total is 42.",
                                        "The answer is 42", "42"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        tm_text text = {texts[i], strlen(texts[i])};
        g_autofree char *cut = found_in(text, true), *whole = found_in(text, false);
        ck_assert_msg((*cut != 0) == (i < 2) && *whole, "%s", texts[i]);
    }
}
END_TEST

START_TEST(references_may_be_solutions_numbers_or_several) {
    ck_assert(matches("\\boxed{8}", "Since $2^3=8$, we get $\\boxed{2^3}$."));
    ck_assert(matches("\\boxed{8}", "2 * 4 = <<2*4=8>>8\n#### 8"));
    ck_assert(!matches("\\boxed{4}", "2 * 4 = <<2*4=8>>8\n#### 8"));
    assert_values("math_match", "{'prediction': ['1/8', '3'], 'reference': [0.125, 1e-5]}", 0.5);
    assert_values("math_match",
                  "{'prediction': ['1/2', '3'], 'reference': [['2', '.5'], ['4', '5']]}", 0.5);
}
END_TEST

START_TEST(readings_are_shown) {
    static const char output[] = "About \\boxed{2\\frac12 \\text{ feet}}",
                      reference[] = "\\sum_k 25\\%";
    tm_math_readings readings;
    ck_assert(tm_explain_math((tm_text){output, strlen(output)},
                              (tm_text){reference, strlen(reference)}, &readings, NULL));
    ck_assert_str_eq(readings.answer, "2+\\frac{1}{2} ft");
    ck_assert_str_eq(readings.reference, "\\sum_k 25% (as text)");
}
END_TEST

/* ---- Published outputs ---------------------------------------------------------------------- */

static json_t *read_rows(const char *name) {
    g_autofree char *path = g_strdup_printf(
        "benchmarks/math/%.*s.jsonl.gz",
        (int)(strstr(name, ".jsonl") ? strstr(name, ".jsonl") - name : (long)strlen(name)), name);
    g_auto(GStrv) lines = reference_lines(path);
    json_t *rows = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(rows, json_loads(*line, JSON_ALLOW_NUL, NULL));
    return rows;
}

static bool row_matches(const json_t *row) {
    const char *output = json_text_at(row, "output"), *reference = json_text_at(row, "reference");
    bool right = matches(output, reference);
    /* The command hands the library only the part that it found. */
    g_autofree char *alone =
        found_in(tm_without_reasoning((tm_text){output, strlen(output)}), false);
    ck_assert_msg(matches(alone, reference) == right, "%s", alone);
    return right;
}

START_TEST(boxed_answers_agree_with_math_verify) {
    need_reference_data();
    static const char *const files[] = {"math500-qwen2.5-14b-instruct",
                                        "math500-qwen2.5-math-7b-base",
                                        "math500-sky-t1-27b",
                                        "math100x8-qwen",
                                        "olympiadbench-qwen2.5-14b-instruct",
                                        "aime24-outputs",
                                        "aime-style-13-reasoners"};
    double boxed = 0, agreed = 0;
    for (size_t file = 0; file < G_N_ELEMENTS(files); file++) {
        g_autoptr(json_t) rows = read_rows(files[file]);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            bool right = row_matches(row), has_box = json_string_length(json_at(row, "boxed")) > 0;
            boxed += has_box;
            agreed += has_box && right == json_is_true(json_at(row, "math_verify_correct"));
        }
    }
    ck_assert_double_gt(boxed, 2800);
    ck_assert_double_ge(agreed / boxed, 0.995);
}
END_TEST

START_TEST(disputed_answers_get_their_expected_verdicts) {
    need_reference_data();
    g_autoptr(json_t) disputes = read_rows("disagreements"), files = json_object();
    double decided = 0, agreed = 0;
    for (size_t i = 0; i < json_array_size(disputes); i++) {
        const json_t *dispute = json_array_get(disputes, i),
                     *expected = json_object_get(dispute, "expected");
        const char *file = json_text_at(dispute, "file");
        if (!json_object_get(files, file))
            json_object_set_new(files, file, read_rows(file));
        bool right = row_matches(
            json_array_get(json_object_get(files, file), (size_t)number_at(dispute, "row")));
        ck_assert_msg(json_is_boolean(expected) || !right,
                      "an output that was cut off earned a mark");
        decided += json_is_boolean(expected);
        agreed += json_is_boolean(expected) && right == json_is_true(expected);
    }
    ck_assert_double_ge(agreed / decided, 0.9);

    g_autoptr(json_t) edges = read_rows("edge-cases");
    ck_assert_uint_gt(json_array_size(edges), 0);
    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i),
                     *expected = json_object_get(edge, "expected");
        const char *answer = json_text_at(edge, "answer");
        ck_assert_msg(!json_is_boolean(expected) ||
                          matches(answer, json_text_at(edge, "reference")) ==
                              json_is_true(expected),
                      "%s", answer);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, final_answers, 0, G_N_ELEMENTS(outputs));
    tcase_add_test(tests, a_text_that_was_cut_off_needs_a_box_or_a_formal_declaration);
    tcase_add_test(tests, references_may_be_solutions_numbers_or_several);
    tcase_add_test(tests, readings_are_shown);
    tcase_add_test(tests, boxed_answers_agree_with_math_verify);
    tcase_add_test(tests, disputed_answers_get_their_expected_verdicts);
}
