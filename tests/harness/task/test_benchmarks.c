/* The built-in benchmarks whose answers are written out: on made-up items in upstream's layouts,
 * and on published outputs. */
#include "support/evaluation.h"
#include "support/fake_task.h"
#include "support/quiz.h"

#define DRY "--base-url http://localhost:8000 --model m --dry-run "

static double score_of(const json_t *summary, const char *metric) {
    return number_at(json_object_get(json_at(summary, "metrics"), metric), "value");
}

/* ---- Mathematics ---------------------------------------------------------------------------- */

START_TEST(math_500_takes_its_file_under_any_name_or_its_folder) {
    write_json("set/test.jsonl", "{'problem': 'Halve 1.', 'solution': 'x', 'answer': '\\\\frac12', "
                                 "'subject': 'Algebra', 'unique_id': 'a'}\n"
                                 "{'problem': 'Add 1 and 1.', 'solution': 'x', 'answer': '2', "
                                 "'subject': 'Algebra', 'unique_id': 'b'}\n");
    write_json("outputs.jsonl",
               "{'id': 'b', 'output': '\\\\boxed{3}'}\n{'id': 'a', 'output': '\\\\boxed{0.5}'}\n");
    g_autoptr(json_t) folder =
        shell_json("assay run math-500 --data set --outputs outputs.jsonl --json");
    g_autoptr(json_t) file = shell_json("cp set/test.jsonl copy.jsonl && assay run math-500 --data "
                                        "copy.jsonl --outputs outputs.jsonl --json");
    ck_assert_double_eq(score_of(folder, "math_match"), 0.5);
    ck_assert(json_equal(json_at(folder, "setup"), json_at(file, "setup")));
    assert_json(json_at(file, "private"), "true");
}
END_TEST

static const char *const aime_layouts[][2] = {
    {"aime24", "{'id': 60, 'problem': 'Double 12.', 'question': 'Double 12.', 'solution': 'x', "
               "'answer': '024'}"},
    {"aime24", "{'ID': '2024-I-1', 'Problem': 'Double 12.', 'Solution': 'x', 'Answer': 24}"},
    {"aime25", "{'prompt': 'Double 12.\\nPlease reason step by step, and so on.', 'answer': 24}"},
    {"aime25", "{'question': 'Double 12.', 'answer': '24^\\\\circ'}"},
    {"aime26", "{'id': '0', 'problem': 'Double 12.', 'answer': 24}"},
};

/* Three of every four replies are right. */
static void solve(struct fake_call *call, void *count) {
    bool is_right = g_atomic_int_add((gint *)count, 1) % 4;
    fake_answer(call, (struct fake_answer){.text = is_right ? "\\boxed{24}" : "\\boxed{25}"});
}

START_TEST(aime_averages_four_samples) {
    write_json("items.jsonl", aime_layouts[_i][1]);
    g_autoptr(fake_server) server = fake_server_start(solve, &(gint){0}, false);
    g_autoptr(json_t) run = fake_run(server, aime_layouts[_i][0], "--data items.jsonl");
    ck_assert_double_eq(score_of(run, "math_match"), 0.75);
    g_autoptr(json_t) outputs = stored_outputs();
    ck_assert_uint_eq(json_array_size(outputs), 4);
    ck_assert_str_eq(
        json_text_at(outputs, "0.sent.0.content"),
        "Double 12.\nPlease reason step by step, and put your final answer within \\boxed{}.");
}
END_TEST

START_TEST(a_reasoning_model_gets_32768_tokens_more) {
    write_json("items.jsonl", aime_layouts[4][1]);
    g_autoptr(json_t) request = shell_json("assay run aime26 --data items.jsonl --dry-run "
                                           "--base-url http://localhost:8000 --model DeepSeek-R1");
    ck_assert_double_eq(number_at(request, "body.max_tokens"), 8192 + 32768);
}
END_TEST

/* Each language's word for "Answer", as its instruction gives it, and 1,200 as it may be written.
 */
static const char *const mgsm_answers[][2] = {
    {"bn", "উত্তর: ১২০০"},       {"de", "Antwort: 1.200"},  {"en", "Answer: 1,200"},
    {"es", "Respuesta: 1.200"}, {"fr", "Réponse : 1 200"}, {"ja", "答え: １２００"},
    {"ru", "Ответ: 1 200"},     {"sw", "Jibu: 1200"},      {"te", "సమాధానం: 1200"},
    {"th", "คำตอบ: ๑๒๐๐"},      {"zh", "答案:1200"}};

START_TEST(mgsm_asks_and_reads_each_language) {
    const char *language = mgsm_answers[_i][0], *answer = mgsm_answers[_i][1];
    g_autofree char *path = g_strdup_printf("repo/mgsm/mgsm_%s.tsv", language);
    write_file(path, "One, two, \"three\"; and so on?\t1,200\nFour, five, six?\t7\n");
    g_autoptr(json_t) request = shell_json("assay run mgsm " DRY "--data %s", path);
    g_autofree char *word = g_strndup(answer, strcspn(answer, ":") + 1);
    assert_contains(json_text_at(request, "body.messages.0.content"), word);
    g_autofree char *outputs =
        g_strdup_printf("{'output': '3 + 4\\n%s\\n(5)'}\n{'output': '8'}\n", answer);
    write_json("outputs.jsonl", outputs);
    g_autoptr(json_t) run = shell_json(
        "assay run mgsm --data repo%s --outputs outputs.jsonl --json", _i % 2 ? "/mgsm" : "");
    ck_assert_double_eq(score_of(run, "group_mean:exact_match"), 0.5);
    ck_assert(json_object_get(json_at(run, "groups"), language));
}
END_TEST

/* ---- Choices -------------------------------------------------------------------------------- */

static void pick_red(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    const char *line = strstr(fake_prompt(call), ") red\n");
    g_autofree char *text =
        g_strdup_printf("Not A at first sight.\nAnswer: %c", line ? line[-1] : 'Z');
    fake_answer(call, (struct fake_answer){.text = text});
}

START_TEST(gpqa_shuffles_and_stays_out_of_the_report) {
    g_autoptr(GString) rows =
        g_string_new("Pre-Revision Question,Question,Correct Answer,Incorrect Answer 1,"
                     "Incorrect Answer 2,Incorrect Answer 3,Record ID\n");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(
            rows, "old,\"Which secret\ncolour, %d?\",\" red\n\",blue,4,4,rec%d\n", i, i);
    write_file("set/gpqa_diamond.csv", rows->str);
    write_file("set/gpqa_main.csv", "other\n");
    g_autoptr(fake_server) server = fake_server_start(pick_red, NULL, false);
    g_autoptr(json_t) run =
        fake_run(server, "gpqa-diamond",
                 _i ? "--data set --api completions" : "--data set/gpqa_diamond.csv");
    ck_assert_double_eq(score_of(run, "accuracy"), 1);
    assert_succeeds(
        "for x in A B C D; do grep -q \"$x) red\" results/*/*/outputs.jsonl || exit 1; done");
    assert_succeeds("assay report && ! grep -q 'Which secret\\|first sight' results/report.html");
}
END_TEST

/* The format is told by the content, so JSON Lines stand in for the Parquet files. */
START_TEST(mmlu_pro_shows_five_examples_of_the_category) {
    g_autoptr(GString) examples = g_string_new(NULL);
    for (int i = 0; i < 10; i++)
        g_string_append_printf(examples,
                               "{\"question_id\": %d, \"question\": \"Example %d?\", \"options\": "
                               "[\"x\", \"y\", \"N/A\"], \"answer\": \"B\", "
                               "\"cot_content\": \"A: Let's think step by step. The answer is "
                               "(B).\", \"category\": \"%s\"}\n",
                               i, i, i % 2 ? "law" : "math");
    write_file("set/data/validation-00000-of-00001.parquet", examples->str);
    write_json("set/data/test-00000-of-00001.parquet",
               "{'question_id': 70, 'question': 'Which?', 'options': ['B', ' A', 'N/A', 'c'], "
               "'answer': 'B', 'answer_index': 1, 'cot_content': '', 'category': 'law'}\n");
    g_autoptr(json_t) request =
        shell_json("assay run mmlu-pro " DRY "--api completions --data set%s", _i ? "/data" : "");
    const char *prompt = json_text_at(request, "body.prompt");
    ck_assert(g_str_has_prefix(
        prompt, "The following are multiple choice questions (with answers) about law."));
    ck_assert(g_str_has_suffix(prompt, "Question:\nExample 9?\nOptions:\nA. x\nB. y\nAnswer: Let's "
                                       "think step by step. The answer is (B).\n\n"
                                       "Question:\nWhich?\nOptions:\nA. B\nB. A\nC. N/A\nD. "
                                       "c\nAnswer: Let's think step by step."));
    ck_assert(strstr(prompt, "Example 1?") && !strstr(prompt, "Example 2?"));
}
END_TEST

/* ---- BBH ------------------------------------------------------------------------------------ */

static const struct {
    const char *target, *output;
    bool is_right;
} bbh_answers[] = {
    {"(B)", "So the answer is (B).", true},
    {"(B)", "So the answer is **(B) a kite**.\n\nAsk me more!", true},
    {"(R)", "So the answer is R.", true},
    {"(B)", "**Answer:** option (B)", true},
    {"(B)", "The final answer is $\\boxed{B}$.", true},
    {"(B)", "So the answer is [B].", true},
    {"(B)", "(B)", true},
    {"(B)", "**Answer:** So the answer is (B).\nThis answer is sound.", true},
    {"8", "So the answer is **8** fruits.", true},
    {"8", "So the answer is 8 or 9.", false},
    {"(B)", "The answer is (A). No, the answer is (B).", true},
    {"(B)", "So the answer is (B).\n\nQ: Next?\nA: So the answer is (C).", true},
    {"(B)", "So the answer is (B) or (C).", false},
    {"(B)", "So the answer is not (B).", false},
    {"(A)", "So the answer is A kite.", false},
    {"(B)", "(B) looks good, but", false},
    {"Yes", "So the answer is \"yes\".", true},
    {"No", "So the answer is **No**, since she lies.", true},
    {"valid", "So the answer is invalid.", false},
    {"Yes", "So the answer is yes or no.", false},
    {"False", "So the answer is:\n\nFalse\r\n", true},
    {"-8", "So the answer is $\\boxed{-8}$.", true},
    {"-8", "So the answer is 8.", false},
    {"8", "So the answer is 8.5.", false},
    {"] ) }", "So the answer is `] ) }`.", true},
    {"] )", "So the answer is ] ) ).", false},
    {"no one yes", "So the answer is no one yes.", true},
    {"ant bee", "So the answer is bee ant.", false},
};

static void write_bbh(const char *task, const char *target, size_t items) {
    g_autoptr(json_t) file = json_pack("{ss s[]}", "canary", "Keep out.", "examples");
    for (size_t i = 0; i < items; i++)
        json_array_append_new(
            json_at(file, "examples"),
            json_pack("{so ss}", "input", json_sprintf("Puzzle %zu?", i), "target", target));
    g_autofree char *path = g_strdup_printf("repo/bbh/%s.json", task), *text = json_dumps(file, 0);
    write_file(path, text);
}

START_TEST(bbh_reads_an_answer) {
    write_bbh("snarks", bbh_answers[_i].target, 1);
    g_autoptr(json_t) output = json_pack("{ss}", "output", bbh_answers[_i].output);
    g_autofree char *line = json_dumps(output, 0);
    write_file("outputs.jsonl", line);
    g_autoptr(json_t) run =
        shell_json("assay run bbh --data repo/bbh/snarks.json --outputs outputs.jsonl --json");
    ck_assert_msg(score_of(run, "accuracy") == bbh_answers[_i].is_right, "%s", line);
}
END_TEST

START_TEST(bbh_averages_files_or_families) {
    write_bbh("logical_deduction_five_objects", "(A)", 1);
    write_bbh("logical_deduction_three_objects", "(A)", 1);
    write_bbh("navigate", "No", 2);
    write_file("outputs.txt",
               "The answer is (A).\nThe answer is (A).\nThe answer is Yes.\nThe answer is Yes.\n");
    g_autoptr(json_t) files =
        shell_json("assay run bbh --data repo/bbh --outputs outputs.txt --json");
    g_autoptr(json_t) families =
        shell_json("assay run bbh --data repo --outputs outputs.txt --json --group-field family");
    ck_assert_double_eq_tol(score_of(files, "group_mean:accuracy"), 2.0 / 3, 1e-12);
    ck_assert_double_eq(score_of(families, "group_mean:accuracy"), 0.5);
}
END_TEST

START_TEST(bbh_asks_with_the_files_own_examples) {
    write_bbh("navigate", "No", 1);
    write_file("repo/cot-prompts/navigate.txt",
               "Keep out.\n-----\nWalk.\n\nQ: Where?\nA: So the answer is No.");
    g_autoptr(json_t) request = shell_json("assay run bbh " DRY "--api completions --data repo");
    ck_assert_str_eq(json_text_at(request, "body.prompt"),
                     "Walk.\n\nQ: Where?\nA: So the answer is No.\n\nQ: Puzzle 0?\nA: Let's think "
                     "step by step.");
}
END_TEST

/* ---- SimpleQA ------------------------------------------------------------------------------- */

/* The verdict is whatever the response is. */
static void echo_verdict(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    const char *response = strstr(fake_prompt(call), "<response>\n") + strlen("<response>\n");
    g_autofree char *text =
        g_strdup_printf("Verdict: %.*s", (int)strcspn(response, "\n"), response);
    fake_answer(call, (struct fake_answer){.text = text});
}

START_TEST(simpleqa_gives_three_figures) {
    g_autoptr(GString) rows = g_string_new("metadata,problem,answer\n");
    for (int i = 0; i < 5; i++)
        g_string_append_printf(
            rows, "\"{'topic': 'Video games', 'urls': ['a']}\",Who won in 200%d?,Nobody\n", i);
    write_file("set.csv", rows->str);
    write_file("outputs.txt", "correct\nCORRECT\nincorrect\nnot attempted\nNOT_ATTEMPTED\n");
    write_file("mumbles.txt", "correct\ncorrect\nincorrect\nnot attempted\nhard to say\n");
    g_autoptr(fake_server) server = fake_server_start(echo_verdict, NULL, false);
    g_autofree char *command = g_strdup_printf(
        "assay run simpleqa --data set.csv --judge-base-url %s --judge-model j --outputs",
        fake_server_url(server));
    g_autoptr(json_t) run = shell_json("%s outputs.txt --json", command);
    ck_assert_double_eq_tol(score_of(run, "share_correct"), 2.0 / 5, 1e-12);
    ck_assert_double_eq_tol(score_of(run, "correct_given_attempted"), 2.0 / 3, 1e-12);
    ck_assert_double_eq_tol(score_of(run, "attempt_f_score"), 0.5, 1e-12);
    ck_assert_double_lt(number_at(run, "metrics.attempt_f_score.ci95.0"), 0.5);
    ck_assert(json_at(run, "groups.Video games"));
    ck_assert_double_eq(number_at(run, "judge_usage.requested"), 5);
    g_autofree char *unreadable = g_strconcat(command, " mumbles.txt", NULL);
    assert_fails(unreadable, 3, "verdict");
}
END_TEST

/* ---- Published outputs ---------------------------------------------------------------------- */

/* At most `differing` outputs may get another mark than the one under `key`. On MMLU-Pro the
 * publisher guesses where no letter is given, and takes the first of several. */
static const struct {
    const char *task, *items, *outputs, *key;
    size_t differing;
} published[] = {
    {"bbh", NULL, "bbh/codex-cot-even", "correct", 0},
    {"aime24", "math/aime24-items", "math/aime24-outputs", "math_verify_correct", 0},
    {"math-500", "math/math500-items", "math/math500-qwen2.5-14b-instruct", "math_verify_correct",
     1},
    {"math-500", "math/math500-items", "math/math500-qwen2.5-math-7b-base", "math_verify_correct",
     0},
    {"mmlu-pro", NULL, "mmlu-pro/llama-3.1-8b-instruct", "publisher_answer", 20},
    {"mmlu-pro", NULL, "mmlu-pro/gemini-1.5-pro-002", "publisher_answer", 60},
};

START_TEST(published_outputs_get_their_marks) {
    need_reference_data();
    g_autofree char *name = g_strdup_printf("benchmarks/%s.jsonl.gz", published[_i].outputs);
    g_autofree char *folder = reference_data("benchmarks"), *outputs = reference_data(name);
    const char *items = published[_i].items ? published[_i].items : published[_i].outputs;
    g_autoptr(json_t) run = shell_json("assay run %s --data %s/%s.jsonl.gz --outputs %s --json",
                                       published[_i].task, folder, items, outputs);
    g_autofree char *path = g_build_filename(json_text_at(run, "run_dir"), "samples.jsonl", NULL);
    g_autofree char *stored = read_file(path);
    g_auto(GStrv) samples = g_strsplit(g_strchomp(stored), "\n", -1);
    g_auto(GStrv) rows = reference_lines(name);
    size_t count = g_strv_length(rows), differing = 0, items_count = (size_t)number_at(run, "n");
    ck_assert_uint_eq(g_strv_length(samples), count);
    for (size_t i = 0; i < count; i++) {
        /* A file with several samples has one model's after another's. */
        size_t place = i % items_count * (count / items_count) + i / items_count;
        g_autoptr(json_t) row = json_loads(rows[i], JSON_ALLOW_NUL, NULL);
        g_autoptr(json_t) sample = json_loads(samples[place], JSON_ALLOW_NUL, NULL);
        const json_t *given = json_at(row, published[_i].key),
                     *own = json_at(sample, "sample_scores");
        const json_t *mark =
            json_object_get(own ? own : json_at(sample, "scores"), json_text_at(run, "metric"));
        differing += (json_is_true(given) ||
                      (json_is_string(given) && json_equal(given, json_at(row, "answer")))) !=
                     (json_number_value(mark) == 1);
    }
    printf("%s: %zu of %zu marks differ\n", published[_i].outputs, differing, count);
    fflush(stdout);
    ck_assert_uint_le(differing, published[_i].differing);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, math_500_takes_its_file_under_any_name_or_its_folder);
    tcase_add_loop_test(tests, aime_averages_four_samples, 0, G_N_ELEMENTS(aime_layouts));
    tcase_add_test(tests, a_reasoning_model_gets_32768_tokens_more);
    tcase_add_loop_test(tests, mgsm_asks_and_reads_each_language, 0, G_N_ELEMENTS(mgsm_answers));
    tcase_add_loop_test(tests, gpqa_shuffles_and_stays_out_of_the_report, 0, 2);
    tcase_add_loop_test(tests, mmlu_pro_shows_five_examples_of_the_category, 0, 2);
    tcase_add_loop_test(tests, bbh_reads_an_answer, 0, G_N_ELEMENTS(bbh_answers));
    tcase_add_test(tests, bbh_averages_files_or_families);
    tcase_add_test(tests, bbh_asks_with_the_files_own_examples);
    tcase_add_test(tests, simpleqa_gives_three_figures);
    tcase_add_loop_test(tests, published_outputs_get_their_marks, 0, G_N_ELEMENTS(published));
}
