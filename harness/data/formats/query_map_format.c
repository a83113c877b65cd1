/*
 * {query: {document: number}}, as ranx saves runs and judgements, and BEIR and pytrec_eval hold
 * them. MTEB's predictions are {mteb_model_meta, subset: {split: such a map}}. A run may be far
 * larger than a JSON object that is parsed whole, so it is read a query at a time.
 */
#include "base/json_text.h"
#include "data/formats/json_format.h"
#include "data/formats/rankings.h"
#include "data/texts.h"

#include <math.h>

#define MTEB_KEY "mteb_model_meta"

enum { MTEB_LEVELS = 2 }; /* above the queries */

/* ---- Telling it from other JSON ------------------------------------------------------------- */

/* Passes over `mark` and the space around it, if it is there. */
static bool pass_mark(tm_text *rest, char mark) {
    *rest = text_trimmed(*rest);
    if (!rest->size || *rest->data != mark)
        return false;
    *rest = text_trimmed((tm_text){rest->data + 1, rest->size - 1});
    return true;
}

/* Takes an object's next member from the head, which may end within it: then *rest is left empty.
 * Returns its key, or NULL when there is no more. */
static const char *next_member(tm_text *rest, tm_text *member, arena *memory) {
    if (!pass_mark(rest, '{') && !pass_mark(rest, ','))
        return NULL;
    tm_text key = {rest->data, json_text_extent(*rest)};
    *rest = (tm_text){key.data + key.size, rest->size - key.size};
    if (!pass_mark(rest, ':') || !rest->size)
        return NULL;
    size_t size = json_text_extent(*rest);
    *member = (tm_text){rest->data, size ? size : rest->size};
    *rest = (tm_text){member->data + member->size, rest->size - member->size};
    return value_text(json_text_parse(memory, key, (struct place){0}, NULL));
}

static bool is_mteb(const row_file *self) {
    g_auto(arena) memory = {0};
    tm_text head = {self->input.data, self->input.size}, member;
    return g_strcmp0(next_member(&head, &member, &memory), MTEB_KEY) == 0;
}

/* Records and pandas' columns are maps too, but have a field's name among their keys. */
static bool recognise_query_map(const row_file *self) {
    if (!may_rank(self) || self->facts.request.side == SIDE_BOTH)
        return false;
    if (is_mteb(self))
        return true;
    g_auto(arena) memory = {0};
    const struct field_names *names = &self->facts.request.names;
    tm_text head = {self->input.data, self->input.size}, documents, number;
    size_t most = 0; /* documents of one query */
    for (const char *query; (query = next_member(&head, &documents, &memory));) {
        if (*documents.data != '{' || fields_named(query, names))
            return false;
        size_t count = 0;
        for (const char *name; (name = next_member(&documents, &number, &memory)); count++) {
            if (most)
                continue;
            /* The first of pandas' columns may fill the head, and its index starts at 0. */
            if (strchr("\"[{", *number.data) ||
                (!count && (fields_named(name, names) & TELLING_FIELDS ||
                            (!head.size && g_str_equal(name, "0")))))
                return false;
        }
        most = MAX(most, count);
    }
    /* Without -m, {id: {name: number}} is a prediction under a name of its own. */
    return most >= (surely_ranks(self) ? 1 : 2);
}

/* ---- Reading -------------------------------------------------------------------------------- */

struct reading {
    row_file *file;
    const char *wanted; /* MTEB's "subset.split", where the user names one */
    GPtrArray *splits;  /* the names of those seen */
    arena memory;       /* for one query */
};

static const value *take_value(struct reading *self, GError **error) {
    struct input *input = &self->file->input;
    size_t size = 0;
    if (!json_skip_space(input, error) || !json_find_extent(input, LIMIT_ROW_BYTES, &size, error))
        return NULL;
    const value *taken =
        json_text_parse(&self->memory, (tm_text){input->data, size}, input_place(input), error);
    input_skip(input, size);
    return taken;
}

/* Moves to the next character, which must be one of `marks`. */
static bool find_mark(struct input *input, const char *marks, GError **error) {
    if (!json_skip_space(input, error))
        return false;
    if (!input->size)
        return fail_at(input_place(input), error,
                       "broken JSON: the object never closes; is the file cut short?");
    return (*input->data && strchr(marks, *input->data)) ||
           fail_at(input_place(input), error,
                   "'%c' expected, in JSON of the form {QUERY: {DOCUMENT: NUMBER}}", *marks);
}

static bool read_query(struct reading *self, const char *id, GError **error) {
    struct place place = input_place(&self->file->input);
    const value *documents = take_value(self, error);
    if (!documents)
        return false;
    if (documents->kind != VALUE_MAP)
        return fail_at(place, error, "the query '%s' does not map documents to numbers", id);
    /* A query with no judgements is unjudged, but one that found nothing has been answered. */
    if (documents->size || is_run(self->file))
        rankings_choose_query(self->file->state, (tm_text){id, strlen(id)}, place.line);
    for (size_t i = 0; i < documents->size; i++) {
        const char *name = documents->keys[i];
        double number = value_number(&documents->members[i]);
        if (isnan(number))
            return fail_at(place, error, "the document '%s' of the query '%s' has no number", name,
                           id);
        rankings_add(self->file->state, (tm_text){name, strlen(name)}, number);
    }
    return true;
}

/* Reads an object that lies `levels` above the queries, at a path that may be NULL. */
static bool read_object(struct reading *self, int levels, const char *path, GError **error) {
    struct input *input = &self->file->input;
    bool keeps = levels || !path || !self->wanted || g_str_equal(path, self->wanted);
    if (path && !levels)
        g_ptr_array_add(self->splits, g_strdup(path));
    if (!find_mark(input, "{", error))
        return false;
    do {
        input_skip(input, 1);
        if (!find_mark(input, "\"}", error))
            return false;
        if (*input->data == '}')
            break;
        arena_empty(&self->memory);
        const value *key = take_value(self, error);
        if (!key || !find_mark(input, ":", error))
            return false;
        input_skip(input, 1);
        bool sound = false;
        if (!keeps || (levels && g_str_equal(key->text, MTEB_KEY))) {
            sound = take_value(self, error) != NULL;
        } else if (levels) {
            g_autofree char *inner =
                g_strconcat(path ? path : "", path ? "." : "", key->text, NULL);
            sound = read_object(self, levels - 1, inner, error);
        } else {
            sound = read_query(self, key->text, error);
        }
        if (!sound || !find_mark(input, ",}", error))
            return false;
    } while (*input->data == ',');
    input_skip(input, 1);
    return true;
}

static bool open_query_map(row_file *file, GError **error) {
    int levels = is_mteb(file) ? MTEB_LEVELS : 0;
    g_autoptr(GPtrArray) splits = g_ptr_array_new_with_free_func(g_free);
    struct reading reading = {file, levels ? file->facts.request.names.paths[TM_RETRIEVED] : NULL,
                              splits};
    file->state = rankings_new(file, reading.wanted);
    file->held = true;
    bool sound = true;
    while (sound && file->input.size)
        sound = read_object(&reading, levels, NULL, error) && json_skip_space(&file->input, error);
    arena_release(&reading.memory);
    if (!sound || (!reading.wanted && splits->len < 2) ||
        (reading.wanted &&
         g_ptr_array_find_with_equal_func(splits, reading.wanted, g_str_equal, NULL)))
        return sound;
    g_ptr_array_add(splits, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)splits->pdata);
    return bad_input(error, "%s holds the runs %s; choose one with --retrieved-field", file->name,
                     names);
}

const struct format query_map_format = {
    .recognise = recognise_query_map,
    .open = open_query_map,
    RANKINGS_FORMAT,
};
