/* The scorer `ifeval`: whether an answer follows each of its item's instructions. */
#include "score/checks/instructions.h"
#include "score/scorer.h"

/* Goes into the signatures. Raise it when a check's verdicts change. */
enum { RULES_VERSION = 1 };

static const struct key_spec keys[] = {{"instructions", KEY_TEXT}, {"arguments", KEY_TEXT}, {0}};

enum { PARTS = 4 };

static const struct scorer_part part_table[PARTS + 1] = {{"prompt_strict", PART_FLAG},
                                                         {"instruction_strict", PART_FLAGS},
                                                         {"prompt_loose", PART_FLAG},
                                                         {"instruction_loose", PART_FLAGS}};

/* The paths of an item's two lists; borrowed from the task. */
struct fields {
    const char *instructions, *arguments;
};

static bool check_section(const struct scorer_spec *spec, const task *source G_GNUC_UNUSED,
                          GError **error) {
    return json_is_object(spec->section.content) ||
           section_fail(&spec->section, "", error, "'ifeval' must be a mapping, such as {}");
}

/* The item's instructions, in the arena; NULL on an error. */
static struct instruction *read_instructions(const struct fields *self, const struct item *item,
                                             arena *memory, size_t *count, GError **error) {
    const value *ids = value_at(item->row.record, self->instructions);
    const value *arguments = value_at(item->row.record, self->arguments);
    *count = value_length(ids);
    struct instruction *list = arena_new(memory, struct instruction, *count);
    bool sound = *count > 0 ||
                 bad_input(error, "`%s` must list one instruction or more", self->instructions);
    if (sound && value_length(arguments) != *count)
        sound = bad_input(error, "`%s` must list the arguments of each of its %zu instruction%s",
                          self->arguments, *count, PLURAL(*count));
    for (size_t i = 0; sound && i < *count; i++)
        sound = instruction_read(&ids->members[i], &arguments->members[i], memory, &list[i], error);
    if (sound)
        return list;
    g_prefix_error(error, "item %s: ", item_name(item, memory));
    place_locate(item->row.place, error);
    return NULL;
}

struct survey {
    struct fields fields;
    arena memory;
};

static bool check_item(void *context, const struct item *item, GError **error) {
    struct survey *survey = context;
    arena_empty(&survey->memory);
    return read_instructions(&survey->fields, item, &survey->memory, &(size_t){0}, error);
}

static void *open_ifeval(const struct scorer_spec *spec, bool untouched G_GNUC_UNUSED,
                         struct scorer_context *context, GError **error) {
    const char *instructions = json_text_at(spec->section.content, "instructions");
    const char *arguments = json_text_at(spec->section.content, "arguments");
    struct survey survey = {
        {instructions ? instructions : "instruction_id_list", arguments ? arguments : "kwargs"}};
    bool sound = items_each(context->set, check_item, &survey, error);
    arena_release(&survey.memory);
    return sound ? g_memdup2(&survey.fields, sizeof survey.fields) : NULL;
}

static json_t *describe(const void *state) {
    const struct fields *self = state;
    return json_pack("{si ss ss}", "rules", RULES_VERSION, "instructions", self->instructions,
                     "arguments", self->arguments);
}

static const char *mean(const struct scorer_spec *spec G_GNUC_UNUSED) {
    return "success_rate";
}

static const struct scorer_part *parts(const struct scorer_spec *spec G_GNUC_UNUSED) {
    return part_table;
}

/* A mark's parts, from how far each instruction was followed. */
static const value *make_parts(const enum following *verdicts, size_t count, arena *memory) {
    static const enum following levels[] = {FOLLOWED_STRICTLY, FOLLOWED_LOOSELY};
    const char **names = arena_new(memory, const char *, PARTS);
    for (size_t i = 0; i < PARTS; i++)
        names[i] = part_table[i].key;
    value *members = arena_new(memory, value, PARTS);
    for (size_t level = 0; level < G_N_ELEMENTS(levels); level++) {
        value *flags = arena_new(memory, value, count), *whole = &members[2 * level];
        *whole = value_true;
        for (size_t i = 0; i < count; i++) {
            flags[i] = verdicts[i] >= levels[level] ? value_true : value_false;
            whole->flag &= flags[i].flag;
        }
        members[2 * level + 1] = (value){VALUE_LIST, (guint32)count, .members = flags};
    }
    return value_new(memory, (value){VALUE_MAP, PARTS, .members = members, .keys = names});
}

static const value *forfeit(const void *state, const struct item *item, arena *memory) {
    const struct fields *self = state;
    size_t count = value_length(value_at(item->row.record, self->instructions));
    return make_parts(arena_new0(memory, enum following, count), count, memory);
}

/* A server that sends reasoning apart may leave the blank lines after it at the head of the answer,
 * where they would count as a paragraph. */
static tm_text text_to_check(const struct marking *marked, arena *memory) {
    tm_text text = value_spell(memory, marked->answer ? marked->answer : &value_empty_text);
    if (!marked->sample->transcript.reply->fields[FIELD_REASONING])
        return text;
    return text_between(after_white_space(text), text_end(text));
}

static bool score(void *state, const struct marking *batch, size_t count, arena *memory,
                  GError **error) {
    g_auto(arena) scratch = {0};
    g_autoptr(GString) why = g_string_new(NULL), detail = g_string_new(NULL);
    for (const struct marking *each = batch; each < batch + count; each++) {
        arena_empty(&scratch);
        size_t asked = 0;
        const struct instruction *instructions =
            read_instructions(state, each->sample->item, &scratch, &asked, error);
        if (!instructions)
            return false;
        struct checked_reply reply = {text_to_check(each, &scratch), &scratch};
        enum following *verdicts = arena_new(&scratch, enum following, asked);
        g_string_truncate(detail, 0);
        for (size_t i = 0; i < asked; i++) {
            verdicts[i] = instruction_check(&instructions[i], &reply, g_string_truncate(why, 0));
            if (verdicts[i] != FOLLOWED_STRICTLY)
                g_string_append_printf(detail, "%s%s: %s%s", detail->len ? "\n" : "",
                                       instructions[i].id, why->str,
                                       verdicts[i] == FOLLOWED_LOOSELY ? " (passes loosely)" : "");
        }
        each->mark->parts = make_parts(verdicts, asked, memory);
        each->mark->value = &each->mark->parts->members[0];
        each->mark->detail = detail->len ? arena_copy(memory, detail->str, detail->len) : NULL;
    }
    return true;
}

const struct scorer_kind ifeval_scorer = {
    .name = "ifeval",
    .keys = keys,
    .role = TM_VERDICT,
    .uses_task_extractor = true,
    .is_quick = true,
    .check_section = check_section,
    .open = open_ifeval,
    .describe = describe,
    .mean = mean,
    .parts = parts,
    .score = score,
    .forfeit = forfeit,
    .close = g_free,
};
