/* The task and the scorer `ifeval`, and with them the metrics NAME.KEY. */
#include "support/fake_task.h"

#include <math.h>

#define RUN "assay run ifeval --data items.jsonl --json --outputs m.jsonl "
#define FIRST_ITEMS                                                                                \
    "{'key':1,'prompt':'One','instruction_id_list':['punctuation:no_comma'],'kwargs':[{}]}\n"      \
    "{'key':2,'prompt':'Two','instruction_id_list':['startend:quotation','keywords:existence',"    \
    "'punctuation:no_comma'],'kwargs':[{'keywords':null},{'keywords':['owl'],'letter':null},{}]}"  \
    "\n"

static const char *const figures[] = {"ifeval.prompt_strict", "ifeval.instruction_strict",
                                      "ifeval.prompt_loose", "ifeval.instruction_loose"};

/* Strictly, the replies follow 1 of 1, 2 of 3 and 0 of 2 instructions; loosely 1, 3 and 0. */
static void write_files(void) {
    write_json("items.jsonl", FIRST_ITEMS
               "{'key':3,'prompt':'Three','instruction_id_list':['detectable_format:title',"
               "'detectable_format:json_format'],'kwargs':[{},{}]}\n");
    write_json("m.jsonl", "{'id':1,'output':'<think>Well, well.</think>No commas'}\n"
                          "{'id':2,'output':'Sure:\\n\\'An owl\\''}\n"
                          "{'id':3,'output':'Neither'}\n");
}

static double figure_of(const json_t *summary, const char *metric, const char *key) {
    return number_at(json_object_get(json_at(summary, "metrics"), metric), key);
}

static void assert_figures(const json_t *summary, const double *expected, double tolerance) {
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        ck_assert_double_eq_tol(figure_of(summary, figures[i], "value"), expected[i], tolerance);
}

START_TEST(it_gives_four_figures_and_ranks_by_strict_prompts) {
    write_files();
    g_autoptr(json_t) summary = shell_json(RUN "--per-item rows");
    ck_assert_str_eq(json_text_at(summary, "metric"), "ifeval.prompt_strict");
    assert_figures(summary, (double[]){1 / 3.0, 3 / 6.0, 2 / 3.0, 4 / 6.0}, 1e-12);
    /* A prompt's passes less half its instructions are 0.5, 0.5 and -1. */
    ck_assert_double_eq_tol(figure_of(summary, "ifeval.instruction_strict", "stderr"),
                            sqrt(1.5 * 3 / 2) / 6, 1e-12);
    g_autoptr(json_t) second = shell_json("sed -n 2p rows");
    ck_assert_double_eq_tol(number_at(second, "ifeval.instruction_strict"), 2 / 3.0, 1e-12);
    ck_assert(number_at(second, "ifeval.prompt_loose") == 1);
    assert_fails(RUN "--min ifeval.prompt_loose=0.7", STATUS_GATE, "ifeval.prompt_loose is 0.66");
}
END_TEST

START_TEST(show_and_the_report_say_which_instruction_failed) {
    write_files();
    g_autoptr(outcome) shown = shell(RUN ">&2 && assay show ifeval/m --id 2 && assay report >&2");
    assert_contains(shown->out,
                    "startend:quotation: does not start and end with \" (passes loosely)\n");
    ck_assert(!strstr(shown->out, "keywords:existence"));
    g_autofree char *page = read_file("results/report.html");
    assert_contains(page, "detectable_format:title: has no title");
    g_autoptr(json_t) line = shell_json("assay show ifeval/m --id 2 --json");
    assert_json_at(line, "parts.instruction_strict", "[false,true,true]");
}
END_TEST

START_TEST(shards_merge_and_runs_compare) {
    write_files();
    g_autoptr(json_t) merged = shell_json(RUN "--shard 0/2 -o s >&2 && " RUN
                                              "--shard 1/2 -o s >&2 && assay merge s --json");
    assert_figures(merged, (double[]){1 / 3.0, 3 / 6.0, 2 / 3.0, 4 / 6.0}, 1e-12);
    g_autoptr(json_t) compared =
        shell_json("sed -i s/Neither/1/ m.jsonl && " RUN "--name new >&2 && "
                   "assay compare ifeval/m ifeval/new --json");
    ck_assert_double_eq_tol(figure_of(compared, "ifeval.instruction_loose", "difference"), 1 / 6.0,
                            1e-12);
}
END_TEST

START_TEST(a_missing_reply_that_counts_as_wrong_fails_each_of_its_instructions) {
    write_files();
    g_autoptr(json_t) summary = shell_json("sed -i 2d m.jsonl && " RUN "--on-error wrong");
    assert_figures(summary, (double[]){1 / 3.0, 1 / 6.0, 1 / 3.0, 1 / 6.0}, 1e-12);
    /* A file of verdicts does not say how many the missing reply would have had. */
    write_json("rows.jsonl", "{'score':[true,false]}\n{'error':'no reply'}\n");
    assert_fails("assay score rows.jsonl -m check_rate --on-error wrong", STATUS_BAD_INPUT,
                 "no worst value");
}
END_TEST

START_TEST(metrics_over_samples_can_be_bound_to_a_part) {
    write_json("items.jsonl", FIRST_ITEMS);
    write_json("m.jsonl", "{'id':1,'output':['a','a, b']}\n"
                          "{'id':2,'output':['*\\'owl\\'*','a, b']}\n");
    g_autoptr(json_t) summary =
        shell_json(RUN "-m ifeval,pass@2,ifeval.prompt_loose:pass@2,ifeval.instruction_strict");
    ck_assert(figure_of(summary, "ifeval", "value") == 1 / 4.0);
    ck_assert(figure_of(summary, "pass@2", "value") == 1 / 2.0);
    ck_assert(figure_of(summary, "ifeval.prompt_loose:pass@2", "value") == 1);
    ck_assert(figure_of(summary, "ifeval.instruction_strict", "value") == 3 / 8.0);
}
END_TEST

START_TEST(a_task_may_name_the_scorer_and_its_fields) {
    write_json("own.jsonl", "{'rules':{'ids':['punctuation:no_comma'],'with':[null]}}\n");
    write_file("t.yaml", "data: own.jsonl\nscorers:\n"
                         "  obeys: {ifeval: {instructions: rules.ids, arguments: rules.with}}\n");
    write_file("m.txt", "Fine\n");
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs m.txt --json");
    ck_assert_str_eq(json_text_at(summary, "metric"), "obeys.prompt_strict");
    ck_assert(figure_of(summary, "obeys.instruction_loose", "value") == 1);
}
END_TEST

static const char *const bad_metrics[][2] = {
    {"ifeval.prompt_lose", "did you mean 'ifeval.prompt_loose'"},
    {"ifeval.instruction_loose:pass@1", "which is a list of flags"},
    {"ifeval.prompt_loose:rouge1", "rouge1 cannot read ifeval.prompt_loose"},
};

START_TEST(a_metric_that_cannot_be_bound_is_refused) {
    write_files();
    g_autofree char *command = g_strconcat(RUN "-m ", bad_metrics[_i][0], NULL);
    assert_fails(command, STATUS_BAD_INPUT, bad_metrics[_i][1]);
}
END_TEST

static const char *const bad_items[][2] = {
    {"'instruction_id_list':['rhyme'],'kwargs':[{}]", "item 3: unknown instruction 'rhyme'"},
    {"'instruction_id_list':['keywords:existence'],'kwargs':[{}]", "needs `keywords`"},
    {"'instruction_id_list':['startend:quotation'],'kwargs':[]", "`kwargs` must list"},
    {"'instruction_id_list':[],'kwargs':[]", "one instruction or more"},
};

START_TEST(a_bad_item_is_refused_before_any_request) {
    g_autofree char *items =
        g_strdup_printf(FIRST_ITEMS "{'key':3,'prompt':'Three',%s}\n", bad_items[_i][0]);
    write_json("items.jsonl", items);
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    fake_run_fails(server, "ifeval", "--data items.jsonl", STATUS_BAD_INPUT, bad_items[_i][1]);
    fake_run_fails(server, "ifeval", "--data items.jsonl", STATUS_BAD_INPUT, "items.jsonl:3");
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

static void think_and_answer(struct fake_call *call, void *context G_GNUC_UNUSED) {
    fake_answer(call, (struct fake_answer){.text = "<think>Hm, so.</think>\n\n\"An owl\""});
}

START_TEST(a_model_is_asked_and_its_reasoning_is_set_apart) {
    write_files();
    g_autoptr(fake_server) server = fake_server_start(think_and_answer, NULL, true);
    g_autoptr(json_t) summary = fake_run(server, "ifeval", "--data items.jsonl");
    /* A quoted text is JSON, but has no title. */
    assert_figures(summary, (double[]){2 / 3.0, 5 / 6.0, 2 / 3.0, 5 / 6.0}, 1e-12);
}
END_TEST

START_TEST(the_blank_lines_after_reasoning_are_no_paragraph) {
    write_json("items.jsonl",
               "{'key':1,'instruction_id_list':['length_constraints:nth_paragraph_first_word'],"
               "'kwargs':[{'first_word':'elm','num_paragraphs':1,'nth_paragraph':1}]}\n");
    write_json("m.jsonl", "{'id':1,'output':'<think>Hm</think>\\n\\nElm'}\n"
                          "{'id':1,'reasoning':'Hm','output':'\\n\\nElm'}\n");
    g_autoptr(json_t) summary = shell_json(RUN);
    ck_assert(figure_of(summary, "ifeval.prompt_strict", "value") == 1);
}
END_TEST

/* ---- The replies of four models, with the reference's verdicts ------------------------------ */

static const struct {
    const char *model;
    double figures[4];
} published[] = {
    {"gpt-4-2023", {0.7722, 0.8377, 0.7963, 0.8558}},
    {"gpt-4o", {0.8410, 0.8861, 0.8743, 0.9101}},
    {"llama-3.1-8b-instruct-awq", {0.7190, 0.7998, 0.7579, 0.8297}},
    {"qwen2.5-1.5b-instruct-gptq", {0.3715, 0.4952, 0.4214, 0.5384}},
};

/* New: a command's lines of JSON, by their ids. */
static json_t *lines_by_id(const char *command, const char *path) {
    g_autoptr(outcome) printed = shell("%s '%s'", command, path);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printed->out), "\n", -1);
    json_t *found = json_object();
    for (char **text = lines; *text; text++) {
        json_t *line = json_loads(*text, 0, NULL);
        g_autofree char *id = json_to_text(json_at(line, "id"));
        json_object_set_new(found, id, line);
    }
    return found;
}

struct agreement {
    size_t same, stable;
};

static void compare_verdicts(const json_t *theirs, const json_t *ours, struct agreement *tally) {
    static const char *const levels[][2] = {{"strict", "parts.instruction_strict"},
                                            {"loose", "parts.instruction_loose"}};
    for (size_t level = 0; level < G_N_ELEMENTS(levels); level++) {
        const json_t *expected = json_at(theirs, levels[level][0]);
        for (size_t i = 0; i < json_array_size(expected); i++) {
            g_autoptr(json_t) index = json_integer((json_int_t)i);
            if (json_list_has(json_at(theirs, "unstable"), index))
                continue;
            tally->stable++;
            tally->same += json_equal(json_array_get(expected, i),
                                      json_array_get(json_at(ours, levels[level][1]), i)) != 0;
        }
    }
}

START_TEST(verdicts_and_figures_agree_with_the_reference) {
    need_reference_data();
    g_autofree char *folder = reference_data("benchmarks/ifeval");
    struct agreement tally = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(published); i++) {
        g_autofree char *replies = g_strdup_printf("%s/%s.jsonl.gz", folder, published[i].model);
        g_autoptr(json_t) summary = shell_json(
            "assay run ifeval --data %s/items.jsonl.gz --outputs %s --on-error skip --json", folder,
            replies);
        assert_figures(summary, published[i].figures, 0.01);
        g_autofree char *samples =
            g_build_filename(json_text_at(summary, "run_dir"), "samples.jsonl", NULL);
        g_autoptr(json_t) theirs = lines_by_id("zcat", replies), ours = lines_by_id("cat", samples);
        const char *id = NULL;
        json_t *line = NULL;
        json_object_foreach (theirs, id, line)
            compare_verdicts(line, json_object_get(ours, id), &tally);
    }
    ck_assert_uint_eq(tally.stable, 6642);
    ck_assert_double_ge((double)tally.same / (double)tally.stable, 0.994);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_gives_four_figures_and_ranks_by_strict_prompts);
    tcase_add_test(tests, show_and_the_report_say_which_instruction_failed);
    tcase_add_test(tests, shards_merge_and_runs_compare);
    tcase_add_test(tests, a_missing_reply_that_counts_as_wrong_fails_each_of_its_instructions);
    tcase_add_test(tests, metrics_over_samples_can_be_bound_to_a_part);
    tcase_add_test(tests, a_task_may_name_the_scorer_and_its_fields);
    tcase_add_loop_test(tests, a_metric_that_cannot_be_bound_is_refused, 0,
                        G_N_ELEMENTS(bad_metrics));
    tcase_add_loop_test(tests, a_bad_item_is_refused_before_any_request, 0,
                        G_N_ELEMENTS(bad_items));
    tcase_add_test(tests, a_model_is_asked_and_its_reasoning_is_set_apart);
    tcase_add_test(tests, the_blank_lines_after_reasoning_are_no_paragraph);
    tcase_add_test(tests, verdicts_and_figures_agree_with_the_reference);
}
