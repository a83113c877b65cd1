/* Adding a scorer to a finished run runs only that scorer, and no stale mark is ever used. */
#include "support/fake_task.h"

#include <unistd.h>

#define RUN "assay run t.yaml --json "

/* Each call of these scorers gives another mark, so a mark that stays has been reused. */
#define CLOCK "  clock: {python: \"clock.py:now\"}\n"
#define TESTS "  unit: {tests: {language: bash, program: \"{{code}}\\ndate +%N >&2; false\"}}\n"
#define JUDGE "  fair: {judge: {rubric: \"Is {{output}} fair?\", scale: [1, 5]}}\n"
#define BRIEF "  brief: {check: words, max: 9}\n"

static void write_task(const char *scorers) {
    g_autofree char *text =
        g_strconcat("name: t\ndata: items.jsonl\nprompt: \"{{q}}\"\nscorers:\n", scorers, NULL);
    write_file("t.yaml", text);
}

static void write_inputs(void) {
    write_file("clock.py",
               "import time\nfrom unit import UNIT\ndef now(output): return time.time() * UNIT\n");
    write_file("unit.py", "UNIT = 1\n");
    write_json("items.jsonl", "{'id':'a','q':'1 + 1','n':5}\n{'id':'b','q':'1 + "
                              "2','n':5}\n{'id':'c','q':'2 + 3','n':5}\n");
    write_json("m.jsonl",
               "{'id':'a','output':'x=1'}\n{'id':'b','output':'x=2'}\n{'id':'c','output':'x=3'}\n");
}

/* New: the samples of the run that the command makes. */
static json_t *run_samples(const char *command) {
    g_autoptr(json_t) summary = shell_json("%s", command);
    return shell_json("printf '[%%s]' \"$(paste -sd, %s/samples.jsonl)\"",
                      json_text_at(summary, "run_dir"));
}

/* Asserts which samples kept a scorer's mark, as in "yny". */
static void assert_kept(const json_t *before, const json_t *after, const char *scorer,
                        const char *kept) {
    for (size_t i = 0; kept[i]; i++) {
        g_autofree char *path = g_strdup_printf("%zu.marks.%s", i, scorer);
        ck_assert(json_at(before, path) && json_at(after, path));
        ck_assert_msg(json_equal(json_at(before, path), json_at(after, path)) == (kept[i] == 'y'),
                      "%s", path);
    }
}

static void answer_five(struct fake_call *call, void *context G_GNUC_UNUSED) {
    fake_answer(call, (struct fake_answer){"Score: 5"});
}

START_TEST(a_file_scored_again_runs_only_what_has_changed) {
    g_autoptr(fake_server) judge = fake_server_start(answer_five, NULL, true);
    g_autofree char *command = g_strdup_printf(
        RUN "--outputs m.jsonl --judge-model j --judge-base-url %s/v1", fake_server_url(judge));
    write_inputs();
    write_task(CLOCK TESTS JUDGE);
    g_autoptr(json_t) first = run_samples(command);
    ck_assert_int_eq(fake_request_count(judge), 3);

    write_task(CLOCK TESTS JUDGE BRIEF);
    write_file("second.py", "");
    g_autoptr(json_t) added = run_samples(command);
    assert_kept(first, added, "clock", "yyy");
    assert_kept(first, added, "unit", "yyy");
    ck_assert_int_eq(fake_request_count(judge), 0);

    /* The same command once more is a new run. */
    g_autoptr(json_t) again = run_samples(command);
    assert_kept(added, again, "clock", "nnn");
    assert_kept(added, again, "unit", "nnn");
}
END_TEST

START_TEST(a_mark_goes_with_its_item_its_output_and_its_code) {
    write_inputs();
    write_task(CLOCK BRIEF);
    g_autoptr(json_t) first = run_samples(RUN "--outputs m.jsonl");
    write_task(CLOCK BRIEF "  long: {check: words, min: 9}\n");
    g_autoptr(outcome) edit =
        shell("sed -i '1s/:5/:\"5\"/' items.jsonl && sed -i s/x=3/x=4/ m.jsonl");
    g_autoptr(json_t) edited = run_samples(RUN "--outputs m.jsonl");
    assert_kept(first, edited, "clock", "nyn");

    /* A run that leaves the scorer out does not lose its marks, and a damaged line only one. */
    g_autoptr(json_t) without = run_samples(RUN "--outputs t/m -m brief");
    g_autoptr(outcome) damage = shell("sed -i '2s/value.*/val/' results/t/*/marks-*");
    g_autoptr(json_t) replayed = run_samples(RUN "--outputs t/m");
    assert_kept(edited, replayed, "clock", "yny");

    write_file("unit.py", "UNIT = 1.0\n");
    g_autoptr(json_t) changed = run_samples(RUN "--outputs t/m");
    assert_kept(replayed, changed, "clock", "nnn");
}
END_TEST

static const struct {
    const char *look, *options, *edit, *kept;
} looked_at[] = {
    {"open('u' + 'nit').read()", "", "echo > new.txt", "yyy"},
    {"os.path.exists('new' + '.txt')", "", "echo > new.txt", "nnn"},
    {"os.system('cat un*')", "", "echo 2 > unit", "nnn"},
    {"open('../beyond').read()", "--trust-scorers", "true", "nnn"},
};

START_TEST(a_mark_goes_with_whatever_its_scorer_looked_at) {
    write_file("beyond", "");
    write_file("task/unit", "1");
    ck_assert(chdir("task") == 0);
    write_inputs();
    write_task(CLOCK BRIEF);
    g_autofree char *module = g_strdup_printf("import os\nUNIT = 1\n%s\n", looked_at[_i].look);
    write_file("unit.py", module);
    g_autofree char *once = g_strconcat(RUN "--outputs m.jsonl ", looked_at[_i].options, NULL);
    g_autofree char *again =
        g_strconcat(looked_at[_i].edit, " && " RUN "--outputs t/m ", looked_at[_i].options, NULL);
    g_autoptr(json_t) first = run_samples(once), second = run_samples(again);
    assert_kept(first, second, "clock", looked_at[_i].kept);
}
END_TEST

START_TEST(a_live_run_gains_a_scorer_without_a_request) {
    struct fake_model model = {0};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, true);
    write_inputs();
    write_task(CLOCK BRIEF);
    g_autofree char *ask = fake_command(server, "t.yaml", "--json"),
                    *resume = fake_command(server, "t.yaml", "--json --resume");
    g_autoptr(json_t) first = run_samples(ask);
    ck_assert_int_eq(fake_request_count(server), 3);
    write_task(CLOCK BRIEF "  long: {check: words, min: 9}\n");
    g_autoptr(json_t) resumed = run_samples(resume), replayed = run_samples(RUN "--outputs t/m");
    ck_assert_int_eq(fake_request_count(server), 0);
    assert_kept(first, resumed, "clock", "yyy");
    assert_kept(first, replayed, "clock", "yyy");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_file_scored_again_runs_only_what_has_changed);
    tcase_add_test(tests, a_mark_goes_with_its_item_its_output_and_its_code);
    tcase_add_loop_test(tests, a_mark_goes_with_whatever_its_scorer_looked_at, 0,
                        G_N_ELEMENTS(looked_at));
    tcase_add_test(tests, a_live_run_gains_a_scorer_without_a_request);
}
