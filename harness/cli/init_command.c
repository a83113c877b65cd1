#include "base/file.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "starter_task.h"
#include "task/task.h"

struct init_options {
    const char *from;
};

static const struct option_spec init_option_specs[] = {
    {"from", 0, OPTION_TEXT, offsetof(struct init_options, from), "TASK",
     "start from a copy of a built-in task or suite"},
    {0},
};

static const struct option_group groups[] = {{"Options", init_option_specs, 0}, {0}};

static bool run_init(void *context, const GPtrArray *words, GError **error) {
    const struct init_options *options = context;
    const char *path = words->len > 0 ? words->pdata[0] : "task.yaml";
    const char *text = options->from ? task_builtin_text(options->from) : starter_task[0].text;
    g_auto(GStrv) builtin = task_builtin_names();
    if (words->len > 1)
        return bad_input(error, "init writes one file; name one");
    if (!text)
        return fail_unknown(error, "task", options->from, (const char *const *)builtin);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return bad_input(error, "%s exists already; name another file", path);
    if (!file_replace(path, text, strlen(text), error))
        return false;
    g_autoptr(json_t) lines = json_object();
    g_autoptr(json_t) keys = options->from ? task_peek(options->from, lines, NULL) : NULL;
    if (!g_str_equal(path, "-"))
        say("Wrote %s. Edit it, then: assay run %s %s\n", path, path,
            is_suite(keys) ? "--base-url URL --model NAME" : "--outputs FILE");
    return true;
}

const struct command init_command = {
    .name = "init",
    .summary = "write a commented task file to start from",
    .usage = "init [FILE]",
    .description = "Writes a task file (default: task.yaml) that explains each key. It never "
                   "replaces a file.",
    .examples = "assay init support.yaml\nassay init my-gsm8k.yaml --from gsm8k",
    .groups = groups,
    .options_size = sizeof(struct init_options),
    .run = run_init,
};
