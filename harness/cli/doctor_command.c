#include "base/json.h"
#include "base/parallel.h"
#include "base/python.h"
#include "base/terminal.h"
#include "cli/command.h"
#include "score/code/toolchain.h"

#include <sandbox.h>
#include <stdio.h>

struct doctor_options {
    bool json;
    const char *python;
};

static json_t *valid_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static json_t *describe_layers(const struct sb_layers *layers) {
    json_t *all = json_object();
    for (enum sb_layer layer = 0; layer < SB_LAYER_COUNT; layer++) {
        json_t *one = json_pack("{sb}", "active", layers->active[layer]);
        if (!layers->active[layer])
            json_object_set_new(one, "reason", valid_text(layers->reason[layer]));
        else if (layer == SB_LAYER_LANDLOCK)
            json_object_set_new(one, "version", json_integer(layers->landlock_abi));
        json_object_set_new(all, sb_layer_name(layer), one);
    }
    return all;
}

static json_t *list_weaknesses(const struct sb_layers *layers) {
    json_t *all = json_array();
    for (const char *text; (text = sb_layers_weakness(layers, json_array_size(all)));)
        json_array_append_new(all, json_string(text));
    return all;
}

struct survey {
    const char *python; /* may be NULL */
    bool usable;
    json_t **languages; /* in the table's order */
};

/* Where no generated code may run, the trials show what --unsafe-no-sandbox would do. */
static void try_language(void *context, size_t index) {
    const struct survey *survey = context;
    struct sb_language language = sb_languages[index];
    if (survey->python && g_str_equal(language.name, "python"))
        language.tool = survey->python;
    struct sb_error cause;
    sb_runner *runner = toolchain_runner_new(&language, !survey->usable, &cause);
    sb_box *box = runner ? toolchain_try(runner, &language, &cause) : NULL;
    survey->languages[index] =
        box ? json_pack("{sbsoso}", "found", true, "tool", valid_text(sb_runner_tool(runner)),
                        "version", valid_text(sb_runner_version(runner)))
            : json_pack("{sbsbso}", "found", false, "broken", runner != NULL, "reason",
                        valid_text(cause.message));
    sb_box_free(box);
    sb_runner_free(runner);
}

static json_t *describe_languages(const char *python, bool usable) {
    size_t count = 0;
    while (sb_languages[count].name)
        count++;
    g_autofree json_t **languages = g_new(json_t *, count);
    parallel_for(count, try_language, &(struct survey){python, usable, languages});
    json_t *all = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(all, sb_languages[i].name, languages[i]);
    return all;
}

/* A row for each member of `group`: its name, whether `flag` holds, and its other values. */
static void print_group(json_t *group, const char *heading, const char *flag) {
    g_autoptr(text_table) table = text_table_new("llll");
    const char *const columns[] = {heading, flag, "version", "detail"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        text_table_add(table, "%s", columns[i]);
    const char *name = NULL;
    json_t *one = NULL;
    json_object_foreach (group, name, one) {
        bool holds = json_is_true(json_object_get(one, flag));
        const json_t *number = json_object_get(one, "version");
        g_autofree char *version = number ? json_to_text(number) : NULL;
        g_autofree char *detail = g_strdup(json_text_at(one, holds ? "tool" : "reason"));
        text_table_add(table, "%s", name);
        text_table_add(table, "%s", holds ? "yes" : "no");
        text_table_add(table, "%s", version ? version : "");
        text_table_add(table, "%s", detail ? g_strdelimit(detail, "\n", ' ') : "");
    }
    text_table_print(table);
    say("\n");
}

/* The first language whose tool is there, and fails a right program; NULL when there is none. */
static const char *find_broken(const json_t *findings) {
    const char *name = NULL;
    json_t *one = NULL;
    json_object_foreach (json_object_get(findings, "languages"), name, one) {
        if (json_is_true(json_object_get(one, "broken")))
            return name;
    }
    return NULL;
}

static void print_findings(const json_t *findings) {
    print_group(json_object_get(findings, "layers"), "layer", "active");
    print_group(json_object_get(findings, "languages"), "language", "found");
    if (!json_is_true(json_object_get(findings, "usable")))
        return;
    const json_t *weaker = json_object_get(findings, "weaker");
    say(json_array_size(weaker) > 0 ? "Generated code can run here. These promises are weaker:\n"
                                    : "Generated code can run here, and every promise holds.\n");
    for (size_t i = 0; i < json_array_size(weaker); i++)
        say("- %s\n", json_string_value(json_array_get(weaker, i)));
}

static void print_json(const json_t *findings) {
    g_autoptr(GString) line = g_string_new(NULL);
    json_append_line(line, findings);
    (void)fputs(line->str, stdout);
}

static bool run_doctor(void *context, const GPtrArray *words, GError **error) {
    const struct doctor_options *options = context;
    if (words->len > 0)
        return bad_input(error, "doctor takes only options, not '%s'", (char *)words->pdata[0]);
    struct sb_layers layers;
    struct sb_error cause;
    if (!sb_layers_probe(NULL, &layers, &cause))
        return fail(error, STATUS_FAILURE, "%s", cause.message);
    bool usable = sb_layers_suffice(&layers, &cause);
    g_autoptr(json_t) findings =
        json_pack("{sisbsososo}", "format", FORMAT, "usable", usable, "layers",
                  describe_layers(&layers), "weaker", list_weaknesses(&layers), "languages",
                  describe_languages(python_chosen(options->python), usable));
    (options->json ? print_json : print_findings)(findings);
    if (!usable)
        return fail(error, STATUS_FAILURE,
                    "%s; code tasks will run here only with --unsafe-no-sandbox", cause.message);
    const char *broken = find_broken(findings);
    return !broken ||
           fail(error, STATUS_FAILURE,
                "a right %s program fails here, so no task in that language can run", broken);
}

static const struct option_spec specs[] = {
    {"python", 0, OPTION_TEXT, offsetof(struct doctor_options, python), "PATH",
     "the Python interpreter to look at (default: $ASSAY_PYTHON, else the one that pip installed "
     "assay in, else python3)"},
    {"json", 0, OPTION_FLAG, offsetof(struct doctor_options, json), NULL, "print one line of JSON"},
    {0},
};

static const struct option_group groups[] = {{"Options", specs, 0}, {0}};

const struct command doctor_command = {
    .name = "doctor",
    .summary = "try the sandbox, and list the languages that it can run",
    .usage = "doctor [--python PATH] [--json]",
    .description = "Runs a program under each layer of the sandbox, says which promises are weaker "
                   "on this host, and\nruns a right program in each language. The exit status is 1 "
                   "when generated code cannot run safely,\nor when such a program fails with a "
                   "tool that is installed.",
    .examples = "assay doctor\nassay doctor --python .venv/bin/python --json",
    .groups = groups,
    .options_size = sizeof(struct doctor_options),
    .run = run_doctor,
};
