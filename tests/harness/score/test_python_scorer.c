/* The user's Python function as a scorer: what it gets, what it may return, and what it can reach.
 */
#include "score/python/sources.h"
#include "support/boxes.h"
#include "support/test.h"

#include <unistd.h>

#define RUN "assay run task/t.yaml --json --outputs m.jsonl "
#define MINE "scorers: {mine: {python: \"grade.py:grade\"}}\n"

/* Item i has the id i, the field n = i, the reference "ri" and the i-th of the words as its output.
 */
static void write_task(const char *more, const char *source, const char *outputs) {
    g_autofree char *text =
        g_strconcat("name: t\ndata: items.jsonl\nprompt: \"Say {{n}}\"\n", more, NULL);
    write_file("task/t.yaml", text);
    write_file("task/grade.py", source);
    g_autoptr(GString) rows = g_string_new(NULL), lines = g_string_new(NULL);
    g_auto(GStrv) words = g_strsplit(outputs, "|", -1);
    for (int i = 0; words[i]; i++) {
        g_string_append_printf(rows, "{\"id\":%d,\"n\":%d,\"reference\":\"r%d\"}\n", i, i, i);
        g_string_append_printf(lines, "{\"id\":%d,\"output\":\"%s\"}\n", i, words[i]);
    }
    write_file("task/items.jsonl", rows->str);
    write_file("m.jsonl", lines->str);
}

static double score_of(const json_t *summary, const char *metric) {
    return number_at(json_object_get(json_at(summary, "metrics"), metric), "value");
}

/* New: the lines of the run's samples.jsonl. */
static json_t *samples_of(const json_t *summary) {
    return shell_json("printf '[%%s]' \"$(paste -sd, %s/samples.jsonl)\"",
                      json_text_at(summary, "run_dir"));
}

static void assert_error(const json_t *samples, size_t index, const char *words) {
    ck_assert_str_eq(json_text_at(json_array_get(samples, index), "status"), "error");
    assert_contains(json_text_at(json_array_get(samples, index), "detail"), words);
}

START_TEST(every_sample_of_many_gets_its_own_mark) {
    enum { ITEMS = 5000 };
    g_autoptr(GString) outputs = g_string_new("0");
    for (int i = 1; i < ITEMS; i++)
        g_string_append_printf(outputs, "|%d", 3 * i);
    write_task(MINE,
               "def grade(output, item):\n"
               "    print('x' * 200)\n"
               "    return int(output) / 3 if int(output) == 3 * item['n'] else -1e9\n",
               outputs->str);
    g_autoptr(json_t) summary = shell_json(RUN "-j 3 --per-item rows");
    ck_assert(score_of(summary, "mine") == (ITEMS - 1) / 2.0);
    g_autoptr(json_t) row = shell_json("sed -n 4322p rows");
    ck_assert(number_at(row, "mine") == 4321);
}
END_TEST

START_TEST(what_is_no_score_is_that_samples_error) {
    static const struct {
        const char *expression, *error;
    } rows[] = {
        {"True"},
        {"1 / 0", "grade.py\", line 9, in grade"},
        {"None", "it returned None, which is neither a flag nor a finite number"},
        {"float('nan')", "it returned nan"},
        {"os.kill(os.getpid(), 11)", "signal 11"},
        {"0.25"},
        {"'1'", "it returned '1'"},
        {"[1]", "it returned [1]"},
        {"sys.exit(0)", "SystemExit"},
        {"os._exit(0)", "Python exited with status 0"},
        {"Fraction(1, 2)"},
        {"Scalar(True)"},
        {"Scalar(None)", "neither a flag"},
        {"time.sleep(600)", "it took over 0.2 s"},
        {"any(False for _ in iter(int, 1))", "it took over 0.2 s"},
        {"{'score': 2, 'reason': 'why'}"},
        {"{'reason': 'why'}", "no flag or number"},
        {"{'score': None}", "None for 'score'"},
        {"10 ** 400", "OverflowError"},
        {"input()", "EOFError"},
        {"os.write(1, b'false') and os.write(2, b'false') and 1"},
    };
    g_autoptr(GString) outputs = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_string_append_printf(outputs, "%s%s", i ? "|" : "", rows[i].expression);
    write_task("scorers: {mine: {python: \"grade.py:grade\", timeout: 0.2}}\n",
               "import os, sys, time\nfrom fractions import Fraction\n"
               "class Scalar:\n    def __init__(self, value):\n        self.value = value\n"
               "    def tolist(self):\n        return self.value\n"
               "def grade(output):\n    return eval(output)\n",
               outputs->str);
    g_autoptr(outcome) ran = shell(RUN);
    ck_assert_int_eq(ran->status, STATUS_INCOMPLETE);
    assert_contains(ran->err, "ZeroDivisionError: division by zero");
    g_autoptr(json_t) summary = json_loads(ran->out, 0, NULL), samples = samples_of(summary);
    ck_assert_double_eq_tol(score_of(summary, "mine"), (1 + 0.25 + 0.5 + 1 + 2 + 1) / 6, 1e-12);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].error)
            assert_error(samples, i, rows[i].error);
    ck_assert_str_eq(json_text_at(samples, "15.detail"), "why");
}
END_TEST

START_TEST(the_keys_of_a_dict_are_metrics) {
    write_task(MINE,
               "def grade(output, item):\n"
               "    marks = {'long': len(output) > 1, 'size': len(output), 'reason': output}\n"
               "    return marks if output != 'odd' else {'long': True}\n",
               "a|bb|cccc|odd");
    g_autoptr(json_t) summary = shell_json(RUN "--on-error skip --min mine.size=2"),
                      samples = samples_of(summary);
    ck_assert_str_eq(json_text_at(summary, "metric"), "mine.long");
    ck_assert_double_eq_tol(score_of(summary, "mine.long"), 2 / 3.0, 1e-12);
    ck_assert_double_eq_tol(score_of(summary, "mine.size"), 7 / 3.0, 1e-12);
    ck_assert(json_is_false(json_at(samples, "0.passed")) &&
              json_is_true(json_at(samples, "1.passed")));
    assert_error(samples, 3, "gave no mine.size, but mine.long");
    g_autoptr(json_t) one = shell_json(RUN "-m mine.long,mine.long:pass@1");
    ck_assert(score_of(one, "mine.long") == 0.75 && score_of(one, "mine.long:pass@1") == 0.75);
    assert_fails(RUN "-m mine.lung", STATUS_INCOMPLETE,
                 "gave no mine.lung, but mine.long, mine.size");
}
END_TEST

START_TEST(parameters_go_by_name) {
    write_task(
        "scorers:\n  a: {python: \"grade.py:a\"}\n  b: {python: \"grade.py:b\", extract: number}\n",
        "def a(text, reference, scale=2, *, tool_calls, messages):\n"
        "    said = [(m['role'], m['content']) for m in messages]\n"
        "    assert said == [('user', 'Say 0'), ('assistant', '<think>x</think>It is 7')] or "
        "said == [('user', 'Say 0'), ('assistant', 'It is 7')], said\n"
        "    return scale * ((text, reference, tool_calls) == ('It is 7', '7.0', []))\n"
        "b = lambda *given: given == ('7', {'id': 0, 'n': 0, 'reference': '7.0'})\n",
        "<think>x</think>It is 7");
    write_json("task/items.jsonl", "{'id':0,'n':0,'reference':'7.0'}\n");
    g_autoptr(json_t) summary = shell_json(RUN);
    ck_assert(score_of(summary, "a") == 2 && score_of(summary, "b") == 1);
}
END_TEST

START_TEST(a_function_that_cannot_be_called_is_refused) {
    static const struct {
        const char *source, *message;
    } rows[] = {
        {"import absent_package\n", "ModuleNotFoundError"},
        {"def grade(:\n", "SyntaxError"},
        {"def other(output): pass\n", "has no function named grade"},
        {"def grade(output, expected): pass\n", "name it reference"},
        {"def grade(output, item, rubric): pass\n", "nothing can fill its parameter rubric"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        write_task(MINE, rows[i].source, "a");
        assert_fails(RUN "--trust-scorers", STATUS_BAD_INPUT, rows[i].message);
    }
    write_task("scorers: {mine: {python: grade.py}}\n", "", "a");
    assert_fails(RUN, STATUS_BAD_INPUT, "must name a file and a function");
    write_task(MINE, "def grade(output, reference): return 1\n", "a");
    write_json("task/items.jsonl", "{'id':0,'n':0}\n");
    assert_fails(RUN "--trust-scorers", STATUS_BAD_INPUT, "the scorer mine takes `reference`");
    assert_fails(RUN "--python ./absent", STATUS_BAD_INPUT, "is not a program");
}
END_TEST

/* Each key says whether the function could reach something. */
static const char reacher[] = "import os, pathlib\n"
                              "def reads(path):\n"
                              "    try:\n        return bool(open(path).read())\n"
                              "    except OSError:\n        return False\n"
                              "def grade(output):\n"
                              "    here = pathlib.Path(__file__).resolve().parent\n"
                              "    return {'words': reads(here / 'words.txt'), 'env': "
                              "reads('.env'), 'run': reads('results/leaderboard.json'),\n"
                              "            'link': reads('link.txt'), 'outside': reads(output), "
                              "'copy': reads('settings.json'),\n"
                              "            'key': 'OPENAI_API_KEY' in os.environ, 'reason': "
                              "os.environ.get('OPENAI_API_KEY')}\n";

static const enum host hosts[] = {HOST_USER, HOST_USER_WITHOUT_NAMESPACES};

START_TEST(only_a_trusted_scorer_reaches_keys_and_the_users_files) {
    become_host(hosts[_i]);
    g_autofree char *diary = g_canonicalize_filename("diary.txt", NULL);
    write_task(MINE, reacher, diary);
    write_file(diary, "private");
    write_file("task/words.txt", "oak");
    write_file("task/.env", "KEY=1");
    write_file("task/settings.json", "sk-made-up-0123456789abcdef");
    write_file("task/results/leaderboard.json", "{}");
    ck_assert(symlink(diary, "task/link.txt") == 0);
    g_setenv("OPENAI_API_KEY", "sk-made-up-0123456789abcdef", true);
    g_autoptr(json_t) confined = shell_json(RUN), trusted = shell_json(RUN "--trust-scorers");
    g_autofree const char **names = json_keys(json_at(confined, "metrics"));
    ck_assert_int_eq(g_strv_length((char **)names), 7);
    for (const char **name = names; *name; name++) {
        ck_assert_msg(score_of(confined, *name) == g_str_equal(*name, "mine.words"), "%s", *name);
        ck_assert_msg(score_of(trusted, *name) == 1, "%s", *name);
    }
    g_autoptr(outcome) leak = shell("grep -r sk-made-up results");
    ck_assert_int_eq(leak->status, 1);
}
END_TEST

START_TEST(in_the_home_folder_a_file_has_to_be_listed) {
    const char *source = "import helper\ndef grade(output): return len(open('words.txt').read())\n";
    write_task(MINE, source, "a");
    write_file("task/helper.py", "");
    write_file("task/words.txt", "oak");
    assert_fails("HOME=$PWD/task " RUN, STATUS_BAD_INPUT, "add `files: [words.txt]`");
    write_task("scorers: {mine: {python: \"grade.py:grade\", files: words.txt}}\n", source, "a");
    g_autoptr(json_t) summary = shell_json("HOME=$PWD/task " RUN);
    ck_assert(score_of(summary, "mine") == 3);
    write_task("scorers: {mine: {python: \"grade.py:grade\", files: [../m.jsonl]}}\n", source, "a");
    assert_fails(RUN, STATUS_BAD_INPUT, "only --trust-scorers");
}
END_TEST

START_TEST(the_folder_is_readable_however_a_name_is_made) {
    become_host(hosts[_i]);
    write_task(MINE,
               "import glob, os, pathlib, subprocess\n"
               "here = pathlib.Path(__file__).resolve().parent\n"
               "def grade(output):\n"
               "    return {'built': len((here / 'cases' / (output + '.txt')).read_text()),\n"
               "        'exists': os.path.exists(output * 2), 'glob': len(glob.glob('w?')),\n"
               "        'walk': sum(len(names) for _, _, names in os.walk('.')),\n"
               "        'cat': len(subprocess.check_output('cat w?', shell=True))}\n",
               "a");
    static const char *const files[] = {"cases/a.txt", "cases/deep/b.txt", "aa", "w1", "w2", ".no"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_strconcat("task/", files[i], NULL);
        write_file(path, "oak");
    }
    g_autoptr(json_t) summary = shell_json(RUN);
    ck_assert(score_of(summary, "mine.built") == 3 && score_of(summary, "mine.exists") == 1);
    ck_assert(score_of(summary, "mine.glob") == 2 && score_of(summary, "mine.cat") == 6);
    ck_assert(score_of(summary, "mine.walk") == 5 + 3);
}
END_TEST

START_TEST(the_real_paths_of_nltks_data_stay_within_its_folder) {
    write_task(
        MINE,
        "from os.path import realpath\ndef grade(output):\n"
        "    return realpath('nltk_data/corpora/a').startswith(realpath('nltk_data/corpora'))\n",
        "a");
    write_file("task/nltk_data/corpora/a", "oak");
    g_autoptr(json_t) summary = shell_json(RUN);
    ck_assert(score_of(summary, "mine") == 1);
}
END_TEST

START_TEST(runs_whose_scorer_read_other_files_are_kept_apart) {
    write_task(MINE,
               "import glob\ndef grade(output):\n"
               "    return sum(int(open(name).read()) for name in glob.glob(output + '*.txt'))\n",
               "a");
    write_file("task/a1.txt", "1");
    write_file("task/b1.txt", "2");
    g_autoptr(json_t) first = shell_json(RUN "--name first");
    /* Neither another file of outputs nor reading other files is a difference. */
    write_json("task/new.jsonl", "{'id':0,'output':'b'}\n");
    g_autoptr(json_t) board = shell_json("assay run task/t.yaml -q --outputs task/new.jsonl >log "
                                         "&& assay leaderboard --json");
    ck_assert_int_eq(json_array_size(json_at(board, "boards.0.entries")), 2);

    write_file("task/a2.txt", "4");
    g_autoptr(json_t) added = shell_json(RUN "--name added");
    ck_assert(score_of(first, "mine") == 1 && score_of(added, "mine") == 5);
    assert_fails("assay compare t/first t/added", STATUS_BAD_INPUT,
                 "a2.txt, which the scorer of mine reads");
    g_autoptr(json_t) later = shell_json("assay leaderboard --json");
    ck_assert_int_eq(json_array_size(json_at(later, "boards.0.entries")), 1);
    assert_contains(json_text_at(later, "unranked.0.reason"), "before a2.txt changed");

    write_file("task/a1.txt", "3");
    g_autoptr(json_t) edited = shell_json("assay run task/t.yaml --json --outputs t/added");
    ck_assert(score_of(edited, "mine") == 7);
    g_autofree char *compare =
        g_strdup_printf("assay compare %s t/added", json_text_at(added, "run_dir"));
    assert_fails(compare, STATUS_BAD_INPUT, "a1.txt, which the scorer of mine reads");
}
END_TEST

static json_t *signed_files(const char *script) {
    g_autoptr(json_t) listed = json_string("listed");
    sources *found = sources_find(
        &(struct sources_request){"task", script, listed, false, (char *[]){NULL}}, NULL);
    json_t *digests = json_incref(found->digests);
    sources_free(found);
    return digests;
}

START_TEST(the_signature_holds_its_modules_and_listed_files) {
    static const char *const used[] = {"rules/__init__.py", "rules/tone.py", "rules/shared.py",
                                       "late.py", "listed/any.bin"};
    static const char *const unused[] = {"rules/other.py", "second.py", "outputs/m.jsonl",
                                         "notes.txt", "listed/.token"};
    write_task(MINE, "from rules import (\n    tone,\n)\ndef grade(output):\n    import late\n",
               "a");
    for (size_t i = 0; i < G_N_ELEMENTS(used) + G_N_ELEMENTS(unused); i++) {
        g_autofree char *path = g_strconcat(
            "task/", i < G_N_ELEMENTS(used) ? used[i] : unused[i - G_N_ELEMENTS(used)], NULL);
        write_file(path, g_str_has_suffix(path, "tone.py") ? "from . import shared\n" : "");
    }
    g_autoptr(json_t) files = signed_files("grade.py");
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        ck_assert_msg(json_object_get(files, used[i]), "%s", used[i]);
    ck_assert_int_eq(json_object_size(files), G_N_ELEMENTS(used) + 1);
    /* It must not depend on where the project lies. */
    write_file("common/grade.py", "");
    g_autoptr(json_t) shared = signed_files("../common/grade.py");
    ck_assert(json_object_get(shared, "../common/grade.py"));
}
END_TEST

START_TEST(the_example_scores_as_its_outputs_were_written) {
    const char *folder = SOURCE_DIR "/tasks/examples/support";
    g_autoptr(json_t) summary = shell_json(
        "assay run %s/task.yaml --json --outputs %s/outputs/example-chatty.jsonl", folder, folder);
    /* Three are wrapped in words, three break the schema, and two quote no order. */
    ck_assert_double_eq_tol(score_of(summary, "handled.fully"), 4 / 12.0, 1e-12);
    ck_assert_double_eq_tol(score_of(summary, "handled.routed"), 8 / 12.0, 1e-12);
    ck_assert_double_eq_tol(score_of(summary, "valid"), 6 / 12.0, 1e-12);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_sample_of_many_gets_its_own_mark);
    tcase_add_test(tests, what_is_no_score_is_that_samples_error);
    tcase_add_test(tests, the_keys_of_a_dict_are_metrics);
    tcase_add_test(tests, parameters_go_by_name);
    tcase_add_test(tests, a_function_that_cannot_be_called_is_refused);
    tcase_add_loop_test(tests, only_a_trusted_scorer_reaches_keys_and_the_users_files, 0,
                        G_N_ELEMENTS(hosts));
    tcase_add_test(tests, in_the_home_folder_a_file_has_to_be_listed);
    tcase_add_loop_test(tests, the_folder_is_readable_however_a_name_is_made, 0,
                        G_N_ELEMENTS(hosts));
    tcase_add_test(tests, the_real_paths_of_nltks_data_stay_within_its_folder);
    tcase_add_test(tests, runs_whose_scorer_read_other_files_are_kept_apart);
    tcase_add_test(tests, the_signature_holds_its_modules_and_listed_files);
    tcase_add_test(tests, the_example_scores_as_its_outputs_were_written);
}
