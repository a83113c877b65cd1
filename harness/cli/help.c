#include "cli/help.h"

#include "base/terminal.h"

#include <textmetrics.h>

enum { HELP_COLUMN = 30, LINE_WIDTH = 100 };

static const char purpose[] = "score LLM outputs, compare models, and say how sure the numbers are";
static const char exit_statuses[] =
    "0 done, 1 failure, 2 bad usage or input, 3 run incomplete, 4 gate failed";

static void print_lines(const char *prefix, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line || line[1])
            say("%s%s\n", **line ? prefix : "", *line);
}

/* New: "-m, --metrics LIST". */
static char *option_synopsis(const struct option_spec *spec) {
    GString *text = g_string_new(NULL);
    if (spec->letter)
        g_string_append_printf(text, "-%c, ", spec->letter);
    g_string_append_printf(text, "--%s", spec->name);
    if (spec->value)
        g_string_append_printf(text, " %s", spec->value);
    return g_string_free(text, false);
}

static void print_option(const struct option_spec *spec) {
    g_autofree char *synopsis = option_synopsis(spec);
    g_auto(GStrv) words = g_strsplit(spec->help, " ", -1);
    say("  %-*s", HELP_COLUMN - 3, synopsis);
    size_t column = strlen(synopsis) + 3 < HELP_COLUMN ? HELP_COLUMN - 1 : LINE_WIDTH;
    for (char **word = words; *word; word++) {
        if (column + 1 + strlen(*word) > LINE_WIDTH) {
            column = HELP_COLUMN - 1;
            say("\n%*s", (int)column, "");
        }
        say(" %s", *word);
        column += 1 + strlen(*word);
    }
    say("\n");
}

void help_print_command(const struct command *command) {
    say("Usage:\n");
    print_lines("  assay ", command->usage);
    say("\n");
    print_lines("", command->description);
    for (const struct option_group *group = command->groups; group && group->title; group++) {
        say("\n%s:\n", group->title);
        for (const struct option_spec *spec = group->specs; spec->name; spec++)
            print_option(spec);
    }
    say("\nExamples:\n");
    print_lines("  ", command->examples);
}

void help_print_overview(void) {
    say("assay: %s\n\nUsage: assay COMMAND [OPTION...]\n\nCommands:\n", purpose);
    for (const struct command *const *command = commands; *command; command++)
        say("  %-13s%s\n", (*command)->name, (*command)->summary);
    say("\nExamples:\n"
        "  assay score -p summaries.txt -r references.txt\n"
        "  assay run humaneval --outputs samples.jsonl\n"
        "  assay run gsm8k --base-url http://localhost:8080/v1 --model my-model\n"
        "  assay compare gsm8k/old-model gsm8k/my-model\n\n"
        "`assay COMMAND --help` gives a command's options, and `assay --version` the version.\n"
        "Exit status: %s.\n",
        exit_statuses);
}

/* Prints text so that roff takes none of it for a request or an escape. */
static void print_roff(const char *prefix, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_autofree char *guarded = g_strconcat("\\&", prefix, NULL);
    print_lines(guarded, escaped->str);
}

static void print_man_section(const struct command *command) {
    say(".SS assay %s\n.nf\n", command->name);
    print_roff("assay ", command->usage);
    say(".fi\n.PP\n");
    print_roff("", command->description);
    for (const struct option_group *group = command->groups; group && group->title; group++) {
        say(".PP\n.I %s\n", group->title);
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            g_autofree char *synopsis = option_synopsis(spec);
            say(".TP\n");
            print_roff("\\fB", synopsis);
            print_roff("\\fR", spec->help);
        }
    }
    say(".PP\n.I Examples\n.PP\n.nf\n");
    print_roff("", command->examples);
    say(".fi\n");
}

void help_print_man_page(void) {
    say(".TH ASSAY 1 \"\" \"assay %s\"\n.SH NAME\nassay \\- %s\n", tm_version(), purpose);
    say(".SH SYNOPSIS\n.B assay\n.I COMMAND\n[OPTION...]\n.SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        print_man_section(*command);
    say(".SH EXIT STATUS\n%s.\n", exit_statuses);
}

void help_print_completion(void) {
    say("_assay() {\n    local word=${COMP_WORDS[COMP_CWORD]} words\n"
        "    case $COMP_CWORD,${COMP_WORDS[1]},$word in\n    1,*) words='--help --version");
    for (const struct command *const *command = commands; *command; command++)
        say(" %s", (*command)->name);
    say("' ;;\n");
    for (const struct command *const *command = commands; *command; command++) {
        say("    *,%s,-*) words='--help", (*command)->name);
        for (const struct option_group *group = (*command)->groups; group && group->title; group++)
            for (const struct option_spec *spec = group->specs; spec->name; spec++)
                say(" --%s", spec->name);
        say("' ;;\n");
    }
    say("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
        "complete -o default -F _assay assay\n");
}
