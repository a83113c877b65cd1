#include "cli/command.h"
#include "support/test.h"

START_TEST(every_command_has_help_a_manual_and_completion) {
    g_autoptr(outcome) overview = shell("assay --help");
    g_autoptr(outcome) manual = shell("assay --man");
    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        g_autoptr(outcome) help = shell("assay %s --help", name);
        g_autoptr(outcome) same = shell("assay help %s", name);
        g_autoptr(outcome) completed =
            shell("bash -c 'source <(assay --completion); COMP_WORDS=(assay %s --hel); "
                  "COMP_CWORD=2; _assay; echo ${COMPREPLY[@]}'",
                  name);
        g_autofree char *section = g_strconcat(".SS assay ", name, NULL);
        ck_assert_int_eq(help->status, 0);
        assert_contains(help->out, "Examples:\n  ");
        ck_assert_str_eq(help->out, same->out);
        assert_contains(overview->out, (*command)->summary);
        assert_contains(manual->out, section);
        ck_assert_str_eq(completed->out, "--help\n");
    }
}
END_TEST

START_TEST(no_command_has_an_option_twice) {
    for (const struct command *const *command = commands; *command; command++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        for (const struct option_group *group = (*command)->groups; group && group->title; group++)
            for (const struct option_spec *spec = group->specs; spec->name; spec++)
                ck_assert_msg(g_hash_table_add(seen, (void *)spec->name), "--%s", spec->name);
    }
}
END_TEST

static const char *const misuses[][2] = {
    {"assay", "name a command"},
    {"assay scor", "did you mean 'score'?"},
    {"assay score --metrcs=a", "did you mean '--metrics'?"},
    {"assay score -Z", "unknown option '-Z'"},
    {"assay score -m", "--metrics needs a value"},
    {"assay score --json=1", "--json takes no value"},
    {"assay score -j 0", "--jobs takes a whole number from 1 to 1024, not '0'"},
    {"assay score --limit 1.5", "--limit takes a whole number"},
    {"assay score -m bleu -m chrf", "given twice"},
    {"assay list metric", "did you mean 'metrics'?"},
    {"assay list", "say what to list"},
    {"assay init --from gsm8", "did you mean 'gsm8k'?"},
    {"assay run", "name a task"},
    {"assay run qa", "say where outputs come from"},
    {"assay run qa --base-url http://127.0.0.1:9", "--model"},
    {"assay run qa --outputs a --dry-run", "cannot go with"},
    {"assay run qa --outputs a b --name n", "NAME=FILE"},
    {"assay run qa --outputs a --shard 2/2", "--shard takes I/N"},
    {"assay run qa --outputs a", "--data"},
    {"assay run qa gsm8k --outputs a --data b", "TASK=PATH"},
    {"assay run sumarization --outputs a", "did you mean 'summarization'?"},
    {"assay run absent.yaml --outputs a", "cannot read the task absent.yaml"},
};

START_TEST(misuse_is_explained) {
    assert_fails(misuses[_i][0], STATUS_BAD_INPUT, misuses[_i][1]);
}
END_TEST

START_TEST(lists_come_from_the_tables) {
    g_autoptr(outcome) tasks = shell("assay list tasks");
    assert_contains(tasks->out, "\ngsm8k ");
    g_autoptr(outcome) extractors = shell("assay list extractors");
    assert_contains(extractors->out, "\nboxed ");
    g_autoptr(json_t) metric = shell_json("assay list metrics --json | grep '\"levenshtein\"'");
    ck_assert_str_eq(json_text_at(metric, "better"), "lower");
    g_autoptr(outcome) version = shell("assay --version");
    assert_contains(version->out, tm_version());
}
END_TEST

START_TEST(the_starter_task_runs_and_is_never_overwritten) {
    write_file("items.jsonl", "{\"text\":\"t\",\"reference\":\"a b\"}\n");
    write_file("out.txt", "a b\n");
    g_autoptr(json_t) summary =
        shell_json("assay init >&2 && assay run task.yaml --outputs out.txt --json");
    ck_assert(number_at(summary, "metrics.rouge2.value") == 1);
    assert_fails("assay init", STATUS_BAD_INPUT, "exists already");
}
END_TEST

START_TEST(output_that_cannot_be_written_is_a_failure) {
    assert_fails("assay list tasks >/dev/full", STATUS_FAILURE, "No space left");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_command_has_help_a_manual_and_completion);
    tcase_add_test(tests, no_command_has_an_option_twice);
    tcase_add_loop_test(tests, misuse_is_explained, 0, G_N_ELEMENTS(misuses));
    tcase_add_test(tests, lists_come_from_the_tables);
    tcase_add_test(tests, the_starter_task_runs_and_is_never_overwritten);
    tcase_add_test(tests, output_that_cannot_be_written_is_a_failure);
}
