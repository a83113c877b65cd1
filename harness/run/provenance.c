#include "run/provenance.h"

#include "base/terminal.h"
#include "data/fields.h"
#include "data/texts.h"
#include "task/choices.h"
#include "task/wording.h"

/* The outputs that give one name in the group field. */
struct claim {
    const char *name;
    size_t agreeing, differing;
    struct place place; /* of the first that differs */
    const char *actual; /* the group of that one's item */
    bool is_group;
};

struct survey {
    const task *task;
    const char *group_path; /* NULL where groups are not checked */
    bool checks_order;
    GHashTable *claims;     /* by name */
    struct place reordered; /* the first row with another order of choices, if `order_key` is set */
    const char *order_key;
    bool order_unseen; /* for some item */
    arena memory;
};

/* ---- Groups --------------------------------------------------------------------------------- */

/* Where both files hold the group, or NULL. A field that holds answers says nothing of the item. */
static const char *shared_group_path(const items *set, const row_file *outputs) {
    const struct file_facts *facts = row_file_facts(outputs);
    const char *const *paths = items_facts(set)->paths;
    const char *path = paths[TM_GROUP];
    return path && !facts->bare && field_get(facts->first, path) &&
                   g_strcmp0(path, paths[TM_REFERENCE]) != 0 &&
                   !(fields_named(path, &facts->request.names) & TM_ROLE(TM_PREDICTION))
               ? path
               : NULL;
}

static const char *group_of(const struct survey *self, const struct row *row, arena *memory) {
    const value *group = field_get(row->record, self->group_path);
    return group && group->kind != VALUE_NULL ? id_text(group, memory) : NULL;
}

static void note_groups(struct survey *self, const struct joined *each, arena *memory) {
    const char *actual = group_of(self, &each->item->row, memory);
    for (const struct row *row = each->outputs; actual && row < each->outputs + each->count;
         row++) {
        const char *name = group_of(self, row, memory);
        if (!name || !*name)
            continue;
        struct claim *claim = g_hash_table_lookup(self->claims, name);
        if (!claim) {
            claim = arena_new0(&self->memory, struct claim, 1);
            claim->name = arena_printf(&self->memory, "%s", name);
            g_hash_table_insert(self->claims, (char *)claim->name, claim);
        }
        if (g_str_equal(name, actual)) {
            claim->agreeing++;
        } else if (!claim->differing++) {
            claim->place = row->place;
            claim->actual = arena_printf(&self->memory, "%s", actual);
        }
    }
}

static bool mark_group(void *context, const struct item *item, GError **error G_GNUC_UNUSED) {
    struct survey *self = context;
    g_auto(arena) memory = {0};
    const char *name = group_of(self, &item->row, &memory);
    struct claim *claim = name ? g_hash_table_lookup(self->claims, name) : NULL;
    if (claim)
        claim->is_group = true;
    return true;
}

/* A name counts against the join when it is one of the task's groups, scored or not, and most rows
 * that give it are with items of another. */
static bool check_groups(struct survey *self, items *set, GError **error) {
    g_autoptr(GList) claims = g_hash_table_get_values(self->claims);
    bool in_doubt = false, all_groups = true;
    for (GList *each = claims; each; each = each->next) {
        const struct claim *claim = each->data;
        in_doubt |= claim->differing > claim->agreeing;
    }
    if (!in_doubt)
        return true;
    if (!items_index(set, 0, error) ||
        !items_each(items_unfiltered(set) ? items_unfiltered(set) : set, mark_group, self, error))
        return false;
    const struct claim *first = NULL;
    const char *field = self->task->group_field;
    for (GList *each = claims; each; each = each->next) {
        struct claim *claim = each->data;
        const value *name = value_new_text(&self->memory, claim->name, strlen(claim->name));
        claim->is_group |=
            field && wording_for(self->task, value_with(&self->memory, NULL, field, name),
                                 &self->memory, NULL);
        all_groups &= claim->is_group;
        if (claim->is_group && claim->differing > claim->agreeing &&
            (!first || claim->place.line < first->place.line))
            first = claim;
    }
    /* Numbers that are not all groups are another numbering, such as levels counted from 0. */
    if (!first || (!all_groups && id_as_position(first->name, SIZE_MAX, &(size_t){0})))
        return true;
    return fail_at(first->place, error,
                   "this row's '%s' is '%s', but it is joined to an item of '%s'; choose the items "
                   "that these outputs answer with --where or --data, mend their ids, or remove "
                   "that field if it means something else",
                   self->group_path, first->name, first->actual);
}

/* ---- The order of choices ------------------------------------------------------------------- */

/* A run's log may come from a time when the task did shuffle. */
static bool order_may_differ(const task *source, const row_file *outputs) {
    return source->choices.shuffle ||
           (task_has_choices(source) && value_get(row_file_facts(outputs)->first, "sent"));
}

/* The longest choice that starts a text, as whole words; NULL if none does. */
static const value *leading_choice(const value *choices, const char *text) {
    const value *found = NULL;
    for (const value *each = choices->members; each < choices->members + choices->size; each++) {
        tm_text choice = text_trimmed(text_of(each));
        if (choice.size && strncmp(text, choice.data, choice.size) == 0 &&
            !g_ascii_isalnum(text[choice.size]) && (!found || each->size > found->size))
            found = each;
    }
    return found;
}

/* Notes the choice that follows each letter, as in "B) elm", in a prompt or a conversation. The
 * last mention counts, since examples come first. */
static void read_lettered(const value *prompt, const value *choices, const value **seen) {
    if (prompt->kind >= VALUE_LIST &&
        g_strcmp0(value_text(value_get(prompt, "role")), "assistant") != 0)
        for (size_t i = 0; i < prompt->size; i++)
            read_lettered(&prompt->members[i], choices, seen);
    const char *text = value_text(prompt);
    for (const char *at = text; at && *at; at++) {
        size_t letter = (size_t)(*at - 'A');
        if (letter >= choices->size || (at > text && g_ascii_isalnum(at[-1])) || !at[1] ||
            !strchr(".):]", at[1]))
            continue;
        const value *choice = leading_choice(choices, at + 2 + strspn(at + 2, " \t"));
        seen[letter] = choice ? choice : seen[letter];
    }
}

static void read_listed(const value *list, const value *choices, const value **seen,
                        arena *memory) {
    for (size_t i = 0; value_length(list) == choices->size && i < list->size; i++)
        seen[i] =
            leading_choice(choices, text_trimmed(value_spell(memory, &list->members[i])).data);
}

/* Whether a row shows the order that its model saw. A prompt goes before a list, which may be only
 * a copy of the item's. */
static bool note_order(struct survey *self, const struct row *row, const value *shown,
                       arena *memory) {
    const char *const keys[] = {"sent",    "prompt",   "messages",
                                "input",   "question", "arguments",
                                "choices", "options",  self->task->choices.field};
    for (size_t k = 0; k < G_N_ELEMENTS(keys) && keys[k]; k++) {
        const value *member = field_get(row->record, keys[k]), *seen[MOST_CHOICES] = {0};
        if (!member)
            continue;
        read_listed(member, shown, seen, memory);
        if (!seen[0])
            read_lettered(member, shown, seen);
        bool whole = true, same = true;
        for (size_t i = 0; i < shown->size; i++) {
            whole &= seen[i] != NULL;
            same &= seen[i] && value_equal(seen[i], &shown->members[i]);
        }
        if (whole && !same && !self->order_key) {
            self->reordered = row->place;
            self->order_key = keys[k];
        }
        if (whole)
            return true;
    }
    return false;
}

static void note_orders(struct survey *self, const struct joined *each, arena *memory) {
    const value *shown = choices_of(self->task, each->item->row.record, memory, NULL);
    bool matters = false, is_seen = false;
    for (const struct row *row = each->outputs; shown && row < each->outputs + each->count; row++) {
        /* A choice's text means the same in any order, and the ids of --write-batch are checked
         * against the prompts. */
        const value *batch_id = value_get(row->record, "custom_id");
        if (row->fields[FIELD_ERROR] ||
            choices_readings(shown, row->fields[TM_PREDICTION]) == KEY_AS_TEXT ||
            (batch_id && !g_str_equal(id_text(batch_id, memory), item_name(each->item, memory))))
            continue;
        matters = true;
        is_seen |= note_order(self, row, shown, memory);
    }
    self->order_unseen |= matters && !is_seen;
}

/* ---- The pass ------------------------------------------------------------------------------- */

static bool note_item(void *context, const struct joined *each) {
    struct survey *self = context;
    g_auto(arena) memory = {0};
    if (each->item->position == 0) { /* the join may have started again */
        g_hash_table_remove_all(self->claims);
        self->order_key = NULL;
        self->order_unseen = false;
    }
    if (self->group_path)
        note_groups(self, each, &memory);
    if (self->checks_order)
        note_orders(self, each, &memory);
    return true;
}

bool provenance_matters(const task *source, const items *set, const row_file *outputs) {
    return order_may_differ(source, outputs) || shared_group_path(set, outputs);
}

bool provenance_check(const task *source, items *set, const row_file *outputs, join *files,
                      GError **error) {
    g_autoptr(GHashTable) claims = g_hash_table_new(g_str_hash, g_str_equal);
    struct survey self = {source, shared_group_path(set, outputs),
                          order_may_differ(source, outputs), claims};
    bool sound = join_survey(files, note_item, &self, error);
    join_free(files); /* before more of its items are indexed */
    sound = sound && check_groups(&self, set, error);
    arena_release(&self.memory);
    if (sound && self.order_key)
        return fail_at(self.reordered, error,
                       "this row's '%s' has the choices in another order than the task shows, "
                       "so its answer would be misread; give each answer as its choice's text, or "
                       "score with a task that shows the choices as the model saw them",
                       self.order_key);
    if (sound && self.order_unseen && source->choices.shuffle)
        warn("%s does not show the order in which the model saw the choices, so its answers are "
             "taken to follow the task's own shuffle, which --dry-run prints",
             row_file_facts(outputs)->name);
    return sound;
}
