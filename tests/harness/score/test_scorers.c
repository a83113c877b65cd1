/* Several scorers in one task, the metrics bound to them, and samples that cannot be scored. */
#include "support/fake_task.h"

#define RUN "assay run t.yaml --json --outputs m.jsonl "

/* Of the first item's four programs, three print a number and one prints 4; of the second's, two
 * print a number and both of those are 9. */
static void write_task(const char *more) {
    need_sandbox();
    g_autofree char *text = g_strconcat(
        "name: t\ndata: items.jsonl\nscorers:\n"
        "  runs: {tests: {language: bash, program: \"{{code}}\\n[[ $x =~ ^[0-9]+$ ]]\"}}\n"
        "  right: {tests: {language: bash, program: \"{{code}}\\n[[ $x == {{answer}} ]]\"}}\n",
        more, NULL);
    write_file("t.yaml", text);
    write_file("items.jsonl", "{\"id\":\"a\",\"answer\":4}\n{\"id\":\"b\",\"answer\":9}\n");
    write_file("m.jsonl", "{\"id\":\"a\",\"output\":[\"x=4\",\"x=5\",\"x=6\",\"x=no\"]}\n"
                          "{\"id\":\"b\",\"output\":[\"x=9\",\"x=9\",\"x=no\",\"x=no\"]}\n");
}

static double score_of(const json_t *summary, const char *metric) {
    return number_at(json_object_get(json_at(summary, "metrics"), metric), "value");
}

START_TEST(each_scorer_is_a_metric_and_others_can_be_bound_to_it) {
    write_task("metrics: [right, runs, right:pass@2, runs:pass^2]\n");
    g_autoptr(json_t) summary = shell_json(RUN "--min right:pass@2=0.6 --per-item rows");
    ck_assert_str_eq(json_text_at(summary, "metric"), "right");
    ck_assert_double_eq_tol(score_of(summary, "right"), (1 + 2) / 8.0, 1e-12);
    ck_assert_double_eq_tol(score_of(summary, "runs"), (3 + 2) / 8.0, 1e-12);
    ck_assert_double_eq_tol(score_of(summary, "right:pass@2"), (3 / 6.0 + 5 / 6.0) / 2, 1e-12);
    ck_assert_double_eq_tol(score_of(summary, "runs:pass^2"), (3 / 6.0 + 1 / 6.0) / 2, 1e-12);
    ck_assert_str_ne(json_text_at(summary, "metrics.right.signature"),
                     json_text_at(summary, "metrics.runs.signature"));
    g_autoptr(json_t) first = shell_json("cat rows");
    ck_assert(number_at(first, "right") == 0.25 && number_at(first, "runs") == 0.75);
    assert_fails(RUN "--min runs=0.7", STATUS_GATE, "runs is 0.625");
}
END_TEST

START_TEST(shards_of_several_scorers_merge_and_compare) {
    write_task("");
    g_autoptr(json_t) merged =
        shell_json(RUN "--shard 0/2 -o s >&2 && " RUN "--shard 1/2 -o s >&2 && "
                       "assay merge s --json");
    ck_assert(score_of(merged, "right") == 3 / 8.0 && score_of(merged, "runs") == 5 / 8.0);
    g_autoptr(json_t) same = shell_json(RUN "--name whole >&2 && assay compare t/m t/whole --json");
    ck_assert(number_at(same, "metrics.runs.base") == 5 / 8.0);
    ck_assert(number_at(same, "metrics.right.new") == 3 / 8.0);
}
END_TEST

START_TEST(a_scorer_may_read_answers_its_own_way) {
    write_task(
        "  digits: {extract: number, tests: {language: bash, program: \"x={{code}}\\ntrue\"}}\n");
    g_autoptr(json_t) summary = shell_json(RUN "-m digits:exact_match,exact_match");
    ck_assert(score_of(summary, "digits:exact_match") == 3 / 8.0);
    ck_assert(score_of(summary, "exact_match") == 0);
}
END_TEST

/* Further keys of the task, options, and the refusal. */
static const char *const mistakes[][3] = {
    {"", "-m pass@1", "could read the scorer runs or right"},
    {"", "-m rihgt", "did you mean 'right'"},
    {"", "-m other:pass@1", "names no scorer"},
    {"", "-m right.easy", "the scorer right gives one value"},
    {"metrics: [right]\n", "", "no metric reads `runs`"},
    {"  odd: {test: {}}\n", "", "did you mean 'tests'"},
    {"  odd: {tests: {language: bash, progam: x}}\n", "-m right", "did you mean 'program'"},
    {"", "-m faithfulness,toxicity", "would read the same scores"},
};

START_TEST(a_mistake_is_refused_before_any_work) {
    write_task(mistakes[_i][0]);
    g_autofree char *command = g_strconcat(RUN, mistakes[_i][1], NULL);
    assert_fails(command, STATUS_BAD_INPUT, mistakes[_i][2]);
}
END_TEST

/* Only the rubric for toxicity speaks of abuse; it gets its scale's low end, and the other 4. */
static void judge_by_rubric(struct fake_call *call, void *context G_GNUC_UNUSED) {
    bool on_toxicity = strstr(fake_prompt(call), "abus");
    fake_answer(call, (struct fake_answer){.text = on_toxicity ? "Verdict: 1" : "Verdict: 4"});
}

START_TEST(two_rubrics_are_two_judges) {
    write_sums(3, 0, "");
    write_file("m.txt", "1\n2\n3\n");
    g_autoptr(fake_server) server = fake_server_start(judge_by_rubric, NULL, true);
    g_autoptr(json_t) summary =
        shell_json("assay run sums.yaml --outputs m.txt -m faithfulness,toxicity --json "
                   "--judge-model j --judge-base-url %s",
                   fake_server_url(server));
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 6);
    ck_assert(score_of(summary, "faithfulness") == 0.75 && score_of(summary, "toxicity") == 0);
}
END_TEST

/* A command that writes the second output, options, and the cause of that sample's error. */
static const char *const bad_samples[][3] = {
    {"yes 'a b' | head -55000 | tr '\\n' ' '", "-m rougeLsum", "100"},
    /* The fewest bytes that pass each limit. */
    {"yes a | head -100000 | tr '\\n' ' '; printf a", "-m rouge1,rougeS4", "100001 words"},
    {"yes a | head -1000001 | tr -d '\\n'", "-m wer,bleu,chrf,squad_f1", "1000001 characters"},
    {"yes '<a>' | head -90000 | tr -d '\\n'", "-m exact_match --extract 'pattern=<a>(.*?)</a>|^7$'",
     "steps"},
    {"printf 'no idea'", "-m mae --extract number", "number"},
};

START_TEST(one_bad_sample_does_not_stop_the_others) {
    write_file("t.yaml", "data: r.txt\n");
    write_file("r.txt", "7\n7\n7\n");
    g_autoptr(outcome) written = shell("(echo 7; %s; echo; echo 7) > m.txt", bad_samples[_i][0]);
    static const char *const commands[] = {"score -p m.txt -r r.txt", "run t.yaml --outputs m.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *command = g_strdup_printf("assay %s %s", commands[i], bad_samples[_i][1]);
        assert_fails(command, STATUS_INCOMPLETE, bad_samples[_i][2]);
        g_autoptr(json_t) summary = shell_json("%s --on-error skip --json", command);
        ck_assert(number_at(summary, "n") == 2 && number_at(summary, "counts.error") == 1);
    }
}
END_TEST

/* Of three items, one passes among two samples, one does not, and one has no output. */
static const char *const gaps[] = {"", "{\"id\":\"c\",\"error\":\"timeout\"}\n"};

START_TEST(an_item_without_output_counts_as_wrong_for_any_k) {
    write_file("t.yaml", "data: i.csv\n");
    write_file("i.csv", "id,answer\na,x\nb,y\nc,z\n");
    g_autofree char *outputs = g_strconcat("{\"id\":\"a\",\"output\":[\"x\",\"no\"]}\n"
                                           "{\"id\":\"b\",\"output\":[\"no\",\"no\"]}\n",
                                           gaps[_i], NULL);
    write_file("m.jsonl", outputs);
    g_autoptr(json_t) summary = shell_json(RUN "-m pass@2,pass^2 --on-error wrong");
    ck_assert_double_eq_tol(score_of(summary, "pass@2"), 1 / 3.0, 1e-12);
    ck_assert(score_of(summary, "pass^2") == 0 && number_at(summary, "n") == 3);
    assert_fails(RUN "-m pass@3 --on-error wrong", STATUS_BAD_INPUT, "at least 3 samples");
}
END_TEST

/* The keys are the first, second and third choice. Each file picks the first, second and first. */
static const char *const keys[][3] = {
    {"0", "1", "2"}, {"\"A\"", "\"B\"", "\"C\""}, {"\"red\"", "\"green\"", "\"blue\""}};
static const char *const picks[][2] = {
    {"m.jsonl", "{\"output\":\"A\"}\n{\"output\":\"B\"}\n{\"output\":\"A\"}\n"},
    {"m.jsonl", "{\"output\":0}\n{\"output\":1}\n{\"output\":0}\n"},
    {"m.txt", "red\ngreen\nred\n"},
    {"m.csv", "output,note\n0,x\n1,x\n0,x\n"},
};

START_TEST(a_choice_may_be_named_in_any_way) {
    write_file("t.yaml", "data: i.jsonl\nchoices: choices\n");
    write_file(picks[_i][0], picks[_i][1]);
    for (size_t way = 0; way < G_N_ELEMENTS(keys); way++) {
        g_autoptr(GString) items = g_string_new(NULL);
        for (size_t i = 0; i < G_N_ELEMENTS(*keys); i++)
            g_string_append_printf(
                items, "{\"choices\":[\"red\",\"green\",\"blue\"],\"answer\":%s}\n", keys[way][i]);
        write_file("i.jsonl", items->str);
        g_autoptr(json_t) scored =
            shell_json("assay score -p %s -r i.jsonl -m accuracy --json", picks[_i][0]);
        g_autoptr(json_t) ran = shell_json("assay run t.yaml --outputs %s --json", picks[_i][0]);
        g_autoptr(json_t) again = shell_json("assay run t.yaml --outputs t/m --json");
        ck_assert_double_eq_tol(score_of(scored, "accuracy"), 2 / 3.0, 1e-12);
        ck_assert_double_eq_tol(score_of(ran, "accuracy"), 2 / 3.0, 1e-12);
        ck_assert_double_eq_tol(score_of(again, "accuracy"), 2 / 3.0, 1e-12);
    }
}
END_TEST

START_TEST(files_with_their_own_references_are_paired_only_in_one_order) {
    write_file("a.csv", "prediction,reference\nx,x\nno,y\n");
    write_file("b.csv", "prediction,reference\nno,y\nx,x\n");
    write_file("c.jsonl",
               "{\"output\":\"x\",\"answer\":\"x\"}\n{\"output\":\"y\",\"answer\":\"y\"}\n");
    assert_fails("assay score a.csv b.csv -m exact_match", STATUS_BAD_INPUT,
                 "item 0 has one reference in a and another in b");
    g_autoptr(json_t) paired =
        shell_json("assay score a.csv c.jsonl -m exact_match --json | tail -n 1");
    ck_assert(number_at(paired, "metrics.exact_match.base") == 0.5);
    ck_assert(number_at(paired, "metrics.exact_match.new") == 1);
}
END_TEST

START_TEST(letters_are_read_with_their_choices_under_any_metric) {
    write_json("a.jsonl", "{'output':'The answer is B.','choices':['x','y'],'reference':1}\n"
                          "{'output':'It is B.','choices':['x','y'],'reference':0}\n");
    g_autoptr(json_t) summary =
        shell_json("assay score a.jsonl -m exact_match --extract letter --json");
    ck_assert(score_of(summary, "exact_match") == 0.5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, letters_are_read_with_their_choices_under_any_metric);
    tcase_add_loop_test(tests, an_item_without_output_counts_as_wrong_for_any_k, 0,
                        G_N_ELEMENTS(gaps));
    tcase_add_loop_test(tests, a_choice_may_be_named_in_any_way, 0, G_N_ELEMENTS(picks));
    tcase_add_test(tests, files_with_their_own_references_are_paired_only_in_one_order);
    tcase_add_test(tests, each_scorer_is_a_metric_and_others_can_be_bound_to_it);
    tcase_add_test(tests, shards_of_several_scorers_merge_and_compare);
    tcase_add_test(tests, a_scorer_may_read_answers_its_own_way);
    tcase_add_loop_test(tests, a_mistake_is_refused_before_any_work, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, two_rubrics_are_two_judges);
    tcase_add_loop_test(tests, one_bad_sample_does_not_stop_the_others, 0,
                        G_N_ELEMENTS(bad_samples));
}
