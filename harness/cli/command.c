#include "cli/command.h"

#include "base/caller.h"
#include "cli/help.h"

#include <getopt.h>
#include <math.h>
#include <textmetrics.h>

/* getopt_long's codes for a plain word, and for the first long option. */
enum { PLAIN_WORD = 1, FIRST_OPTION = 256 };

static bool holds_list(const struct option_value *slot) {
    return slot->spec->kind == OPTION_EACH || slot->spec->kind == OPTION_LIST;
}

static void clear_slot(void *element) {
    struct option_value *slot = element;
    if (holds_list(slot))
        g_ptr_array_unref(*(GPtrArray **)slot->value);
}

GArray *options_prepare(const struct option_group *groups, void *options) {
    GArray *slots = g_array_new(false, false, sizeof(struct option_value));
    g_array_set_clear_func(slots, clear_slot);
    for (const struct option_group *group = groups; group && group->title; group++) {
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            struct option_value slot = {spec, (char *)options + group->offset + spec->offset};
            if (holds_list(&slot))
                *(GPtrArray **)slot.value = g_ptr_array_new();
            if (spec->kind == OPTION_NUMBER)
                *(double *)slot.value = NAN;
            g_array_append_val(slots, slot);
        }
    }
    return slots;
}

static bool store_number(const struct option_value *slot, const char *text, GError **error) {
    const struct option_spec *spec = slot->spec;
    bool whole = spec->kind == OPTION_COUNT;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    double max = spec->max != 0 ? spec->max : 0x1p53;
    if (end == text || *end || !(number >= spec->min && number <= max) ||
        (whole && number != floor(number))) {
        g_autofree char *upper = spec->max != 0 ? g_strdup_printf("to %.15g", max) : g_strdup("up");
        return bad_input(error, "--%s takes a %s from %.15g %s, not '%s'", spec->name,
                         whole ? "whole number" : "number", spec->min, upper, text);
    }
    if (whole)
        *(size_t *)slot->value = (size_t)number;
    else
        *(double *)slot->value = number;
    return true;
}

bool option_store(const struct option_value *slot, char *text, GError **error) {
    if (text && !g_utf8_validate(text, -1, NULL))
        return bad_input(error, "the value of --%s is not UTF-8", slot->spec->name);
    switch (slot->spec->kind) {
    case OPTION_FLAG:
        /* These let a script pass every option as --name=value, without knowing its kind. */
        *(bool *)slot->value = !text || g_str_equal(text, "true");
        return *(bool *)slot->value || g_str_equal(text, "false") ||
               bad_input(error, "--%s takes no value but true or false", slot->spec->name);
    case OPTION_TEXT:
        /* Keeping only the last of two values would drop one that the user meant. */
        if (*(const char **)slot->value && g_strcmp0(*(const char **)slot->value, text) != 0)
            return bad_input(error, "--%s takes one value, but was given twice", slot->spec->name);
        *(const char **)slot->value = text;
        return true;
    case OPTION_EACH:
    case OPTION_LIST:
        g_ptr_array_add(*(GPtrArray **)slot->value, text);
        return true;
    default:
        return store_number(slot, text, error);
    }
}

static const struct option_value *slot_for(const GArray *slots, int code) {
    for (size_t i = 0; i < slots->len; i++) {
        const struct option_value *slot = &g_array_index(slots, struct option_value, i);
        if (code == FIRST_OPTION + (int)i || (code != 0 && code == slot->spec->letter))
            return slot;
    }
    return NULL;
}

static bool reject_option(const GArray *slots, const char *word, GError **error) {
    const struct option_value *slot = slot_for(slots, optopt);
    if (slot)
        return bad_input(error, "--%s needs a value", slot->spec->name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < slots->len; i++)
        g_ptr_array_add(
            names,
            g_strconcat("--", g_array_index(slots, struct option_value, i).spec->name, NULL));
    g_ptr_array_add(names, g_strdup("--help"));
    /* The value is left out of the message: it may be a key. */
    g_autofree char *name =
        optopt ? g_strdup_printf("-%c", optopt) : g_strndup(word, strcspn(word, "="));
    size_t nearest = tm_nearest_name(name, (const char *const *)names->pdata, names->len);
    if (nearest == names->len)
        return bad_input(error, "unknown option '%s'; --help lists them", name);
    return bad_input(error, "unknown option '%s'; did you mean '%s'?", name,
                     (const char *)names->pdata[nearest]);
}

/* New: getopt_long's table. `letters` receives its short options. */
static struct option *getopt_table(const GArray *slots, GString *letters) {
    struct option *table = g_new0(struct option, slots->len + 2);
    for (size_t i = 0; i < slots->len; i++) {
        const struct option_spec *spec = g_array_index(slots, struct option_value, i).spec;
        bool has_value = spec->kind != OPTION_FLAG;
        table[i] = (struct option){spec->name, has_value ? required_argument : optional_argument,
                                   NULL, FIRST_OPTION + (int)i};
        if (spec->letter)
            g_string_append_printf(letters, "%c%s", spec->letter, has_value ? ":" : "");
    }
    table[slots->len] = (struct option){"help", no_argument, NULL, 'h'};
    return table;
}

/* At a keyboard an option may be shortened, or given again to replace a number. From a program the
 * first is a misspelt keyword, and the second a list of which only the last would count. */
static bool check_keyword(const struct option_value *slot, const char *word, GError **error) {
    const char *name = slot->spec->name;
    int size = (int)strcspn(word, "=");
    if (g_str_has_prefix(word, "--") && word[size] && (size_t)size != strlen(name) + 2)
        return bad_input(error, "unknown option '%.*s'; did you mean '--%s'?", size, word, name);
    return holds_list(slot) || !option_is_given(slot) ||
           bad_input(error, "--%s takes one value, but was given twice", name);
}

static bool parse(const GArray *slots, int argc, char **argv, GPtrArray *words, bool *wants_help,
                  GError **error) {
    g_autoptr(GString) letters = g_string_new("-:h");
    g_autofree struct option *table = getopt_table(slots, letters);
    GPtrArray *owner = words;
    for (int code; (code = getopt_long(argc, argv, letters->str, table, NULL)) != -1;) {
        const struct option_value *slot = slot_for(slots, code);
        if (code == PLAIN_WORD)
            g_ptr_array_add(owner, optarg);
        else if (code == 'h')
            *wants_help = true;
        else if (!slot)
            return reject_option(slots, argv[optind - 1], error);
        else if ((!caller_is_attached() || check_keyword(slot, argv[optind - 1], error)) &&
                 option_store(slot, optarg, error))
            owner = slot->spec->kind == OPTION_LIST ? *(GPtrArray **)slot->value : words;
        else
            return false;
    }
    while (optind < argc)
        g_ptr_array_add(words, argv[optind++]);
    return true;
}

bool command_run(const struct command *command, int argc, char **argv, GError **error) {
    g_autofree char *options = g_malloc0(command->options_size + 1);
    g_autoptr(GArray) slots = options_prepare(command->groups, options);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool wants_help = false;
    if (!parse(slots, argc, argv, words, &wants_help, error))
        return false;
    if (wants_help)
        help_print_command(command);
    if (command->note_arguments)
        command->note_arguments(options, argc, argv);
    return wants_help || command->run(options, words, error);
}

bool option_is_given(const struct option_value *slot) {
    switch (slot->spec->kind) {
    case OPTION_FLAG:
        return *(bool *)slot->value;
    case OPTION_TEXT:
        return *(const char **)slot->value;
    case OPTION_COUNT:
        return *(size_t *)slot->value;
    case OPTION_NUMBER:
        return !isnan(*(double *)slot->value);
    default:
        return (*(GPtrArray **)slot->value)->len;
    }
}

struct option_value option_find(const struct option_group *groups, void *options,
                                const char *name) {
    for (const struct option_group *group = groups; group->title; group++)
        for (const struct option_spec *spec = group->specs; spec->name; spec++)
            if (g_str_equal(spec->name, name))
                return (struct option_value){spec, (char *)options + group->offset + spec->offset};
    return (struct option_value){0};
}

GArray *options_given(const struct option_group *groups, void *options) {
    GArray *given = g_array_new(false, false, sizeof(struct option_value));
    for (const struct option_group *group = groups; group->title; group++) {
        for (const struct option_spec *spec = group->specs; spec->name; spec++) {
            struct option_value slot = {spec, (char *)options + group->offset + spec->offset};
            if (option_is_given(&slot))
                g_array_append_val(given, slot);
        }
    }
    return given;
}

void option_append_arguments(GPtrArray *arguments, struct option_value option) {
    const char *name = option.spec->name;
    const GPtrArray *list = holds_list(&option) ? *(GPtrArray **)option.value : NULL;
    for (size_t i = 0; list && i < list->len; i++)
        g_ptr_array_add(arguments, g_strdup_printf("--%s=%s", name, (char *)list->pdata[i]));
    if (option.spec->kind == OPTION_FLAG)
        g_ptr_array_add(arguments, g_strdup_printf("--%s", name));
    else if (option.spec->kind == OPTION_TEXT)
        g_ptr_array_add(arguments, g_strdup_printf("--%s=%s", name, *(char **)option.value));
    else if (option.spec->kind == OPTION_COUNT)
        g_ptr_array_add(arguments, g_strdup_printf("--%s=%zu", name, *(size_t *)option.value));
    else if (option.spec->kind == OPTION_NUMBER)
        g_ptr_array_add(arguments, g_strdup_printf("--%s=%.15g", name, *(double *)option.value));
}
