#include "run/replay.h"

#include "base/limits.h"
#include "base/terminal.h"
#include "model/request_digest.h"
#include "run/format_1.h"
#include "run/importers/importers.h"
#include "run/log_source.h"
#include "run/resume.h"
#include "store/checkpoint.h"
#include "store/results_folder.h"
#include "task/question.h"

/* A line with no digest of its question, whose item has changed. */
struct doubt {
    guint64 digest;  /* of the item as it was */
    size_t position; /* of the item that has its id */
    size_t number;
};

/*
 * Finding the item that each stored output answers. An item whose content is unchanged needs no
 * more. For the others, a line from an endpoint has a digest of its question; any other line has at
 * best the prompt that the run's samples show.
 */
typedef struct replay {
    const plan *plan;
    const char *folder;
    char **question_paths;
    bool reads_other_fields; /* than the run's prompt did */
    matching *lines;
    field_set fields;
    bool has_questions; /* its lines do */
    bool shows_part;    /* its samples' prompts leave out a part of the question */
    size_t unchecked;   /* lines whose item has changed, with nothing to show how */
    bool *unchanged;    /* by position: a line has that very item's digest */
    GArray *doubts;     /* struct doubt */
    arena memory;

    /* Made when the first changed item is met. */
    guint64 *questions, *item_digests; /* today's, by position */
    GHashTable *present;               /* those item digests */
    guint64 *contents; /* the same less the id; 0 for an item with only an id and a reference */
    GHashTable *shown; /* digests of the samples' prompts, by id */
} replay;

static void replay_clear(replay *self) {
    g_strfreev(self->question_paths);
    g_clear_pointer(&self->lines, matching_free);
    arena_release(&self->memory);
    g_free(self->unchanged);
    g_array_unref(self->doubts);
    g_free(self->contents);
    g_free(self->questions);
    g_free(self->item_digests);
    g_clear_pointer(&self->present, g_hash_table_unref);
    g_clear_pointer(&self->shown, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(replay, replay_clear)

static guint64 prompt_digest(const value *prompt) {
    return value_text(prompt) ? text_digest(prompt->text, prompt->size) : 0;
}

/* Of a saved conversation, from its opening and what follows: the words that are the user's. */
static guint64 conversation_digest(const value *opening, const value *rest, arena *memory) {
    g_autoptr(GString) text = g_string_new(NULL);
    value_append_json(text, opening);
    for (size_t i = 0; i < value_length(rest); i++)
        if (message_is(&rest->members[i], "user"))
            value_append_json(text, message_text(&rest->members[i], memory));
    return text_digest(text->str, text->len);
}

/* What the item's samples would show today, were its outputs from a file. */
static guint64 preview_digest(const task *source, const value *record, arena *memory) {
    struct question now;
    if (!task_converses(source) || !question_of(source, record, memory, &now, NULL))
        return prompt_digest(prompt_preview(source, record, memory));
    const value *rest = NULL;
    for (size_t i = 0; i < value_length(now.conversation.later); i++)
        rest = value_concat(memory, rest, &now.conversation.later->members[i]);
    return conversation_digest(now.conversation.opening, rest, memory);
}

static bool note_item(void *context, const struct item *item, GError **error G_GNUC_UNUSED) {
    replay *self = context;
    arena_empty(&self->memory);
    self->questions[item->position] =
        self->has_questions ? question_digest(self->question_paths, item)
                            : preview_digest(self->plan->task, item->row.record, &self->memory);
    self->item_digests[item->position] = items_digest(self->plan->set, item->position);
    g_hash_table_add(self->present, &self->item_digests[item->position]);
    if (!self->has_questions && item->id && item->row.record->size > 2)
        self->contents[item->position] =
            items_digest_less_id(self->plan->set, item->digest, item->id);
    return true;
}

static bool note_sample(void *context, const struct log_line *line, GError **error G_GNUC_UNUSED) {
    const replay *self = context;
    const value *prompt = value_get(line->content, "prompt");
    guint64 digest = prompt_digest(prompt);
    g_auto(arena) memory = {0};
    /* A conversation that failed may show only some of its turns. */
    if (value_length(prompt) &&
        g_strcmp0(value_text(value_get(line->content, "status")), "error") != 0)
        digest = conversation_digest(prompt, value_get(line->content, "turns"), &memory);
    if (digest)
        g_hash_table_insert(self->shown, g_strdup(line->id), g_memdup2(&digest, sizeof digest));
    return true;
}

static bool gather_evidence(replay *self, bool has_questions, GError **error) {
    size_t count = items_count(self->plan->set);
    self->has_questions = has_questions;
    self->questions = g_new(guint64, count);
    self->item_digests = g_new(guint64, count);
    self->contents = g_new0(guint64, count);
    self->present = g_hash_table_new(g_int64_hash, g_int64_equal);
    self->shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return items_each(self->plan->set, note_item, self, error) &&
           (has_questions || run_samples_scan(self->folder, note_sample, self, error));
}

/* Whether an item still makes the very request that a line holds. A shuffle hides the order of the
 * item's own choices, so its fields may differ, as when a right and a wrong answer change places.
 */
static bool asks_the_same(replay *self, const struct log_line *line, size_t position) {
    const task *source = self->plan->task;
    if (!source->choices.shuffle || self->shows_part || value_get(line->content, "sent_choices"))
        return false;
    struct item item;
    struct question now;
    arena_empty(&self->memory);
    if (!items_read(self->plan->set, position, &self->memory, &item, NULL) ||
        !question_of(source, item.row.record, &self->memory, &now, NULL) ||
        (now.system && json_at(source->prompt_description, "group_prompts")))
        return false;
    const value *sent = value_get(line->content, "sent");
    size_t turns = value_length(sent);
    const value *asked = turns ? value_get(value_member(sent, turns - 1), "content") : sent;
    return asked && value_equal(asked, turns ? now.chat : now.text);
}

static bool match_output(void *context, const struct log_line *line, GError **error) {
    replay *self = context;
    const items *set = self->plan->set;
    size_t position = 0;
    bool has_id = items_find(set, line->id, &position);
    self->fields |= transcript_fields(line->content);
    if (!has_id && items_unfiltered(set) && items_find(items_unfiltered(set), line->id, &position))
        return true; /* its item is one that the filter does not keep */
    bool unchanged = has_id && items_digest(set, position) == line->item_digest;
    if (unchanged)
        self->unchanged[position] = true;
    /* Which field is the text to weigh is not in the record. */
    bool may_differ =
        self->reads_other_fields || (self->plan->task->weighs_text && line->question_digest);
    if (unchanged && !may_differ) {
        matching_put(self->lines, line, position);
        return true;
    }
    if (!self->questions && !gather_evidence(self, line->question_digest, error))
        return false;
    const guint64 *shown = g_hash_table_lookup(self->shown, line->id);
    guint64 question = shown ? *shown : line->question_digest;
    /* A prompt may not show all that tells two items apart, so it cannot vouch for a position. */
    bool has_moved = !unchanged && !self->has_questions &&
                     !(items_fields(set) & TM_ROLE(FIELD_ID)) &&
                     g_hash_table_contains(self->present, &line->item_digest);
    bool fits = has_id && !has_moved;
    if (fits && question && self->questions[position]) {
        fits = question == self->questions[position] || asks_the_same(self, line, position);
        self->unchecked += fits && self->shows_part && !self->has_questions;
    } else if (fits && line->item_digest) {
        fits = !self->plan->task->weighs_text;
        self->unchecked++;
    }
    if (fits && !unchanged && !self->has_questions && items_fields(set) & TM_ROLE(FIELD_ID)) {
        struct doubt doubt = {line->item_digest, position, line->number};
        g_array_append_val(self->doubts, doubt);
    }
    if (fits)
        matching_put(self->lines, line, position);
    else
        matching_put_stray(self->lines, line, question);
    return true;
}

/* Refuses a line whose item is, but for its id, just what one other item has become. That may be
 * a renumbering or an exchange of references, so it is not followed. */
static bool check_doubts(const replay *self, const output_log *log, GError **error) {
    const items *set = self->plan->set;
    /* The one changed item with a content, or NULL. */
    g_autoptr(GHashTable) holders = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t position = 0; self->doubts->len && position < items_count(set); position++) {
        guint64 *content = &self->contents[position];
        bool tells =
            *content && !self->unchanged[position] && !g_hash_table_contains(holders, content);
        g_hash_table_insert(holders, content, tells ? content : NULL);
    }
    for (guint i = 0; i < self->doubts->len; i++) {
        const struct doubt *doubt = &g_array_index(self->doubts, struct doubt, i);
        guint64 content = items_digest_less_id(set, doubt->digest, items_id(set, doubt->position));
        const guint64 *holder = g_hash_table_lookup(holders, &content);
        if (!holder) /* the items may have had no ids then */
            holder = g_hash_table_lookup(holders, &doubt->digest);
        if (holder && holder != &self->contents[doubt->position])
            return fail_at((struct place){output_log_path(log), doubt->number}, error,
                           "what was item %s in this run now has the id %s, and no prompt tells "
                           "the items apart; give --data the items with their earlier ids",
                           items_id(set, doubt->position),
                           items_id(set, (size_t)(holder - self->contents)));
    }
    return true;
}

/* New: a template, or a list of them, without the names in its placeholders. */
static char *wording_of(const json_t *templates) {
    g_autofree char *text = json_to_text(templates);
    g_autoptr(GRegex) placeholder = g_regex_new("{{[^{}]*}}", 0, 0, NULL);
    return g_regex_replace_literal(placeholder, text, -1, 0, "{{}}", 0, NULL);
}

/* A model's replies answer the task's prompt only if that is still worded as it was. It may name
 * other fields, as when a column is renamed; those must then hold the same. */
static bool check_prompt(replay *self, const json_t *earlier, GError **error) {
    static const char *const keys[] = {"prompt",      "chat_prompt", "choices",   "group_prompts",
                                       "choice_line", "shuffle",     "separator", "continuation",
                                       "messages",    "turns",       "tools",     "tool_choice",
                                       "schema"};
    const task *source = self->plan->task;
    g_autoptr(json_t) record = json_deep_copy(earlier);
    json_t *then = json_object_get(record, "prompt");
    bool both_ask = json_at(earlier, "endpoint") && task_asks(source);
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && both_ask; i++) {
        if (records_agree(then, source->prompt_description, keys[i]))
            continue;
        json_t *now = json_object_get(source->prompt_description, keys[i]);
        g_autofree char *old_wording = wording_of(json_object_get(then, keys[i]));
        g_autofree char *new_wording = wording_of(now);
        if (!g_str_equal(old_wording, new_wording))
            return bad_input(error,
                             "the task's `%s` has changed since %s, so its outputs answer other "
                             "questions; restore it from that run's record, or ask the model again",
                             keys[i], self->folder);
        json_object_set(then, keys[i], now);
        self->reads_other_fields = true;
    }
    self->question_paths = question_paths(record);
    const char *system = json_text_at(record, "prompt.system");
    self->shows_part = json_at(earlier, "endpoint") && ((system && strstr(system, "{{")) ||
                                                        json_at(record, "endpoint.body_template") ||
                                                        json_at(record, "prompt.fewshot.same"));
    return true;
}

/* Outputs go by the order in which the choices were shown, wherever they came from. That depends on
 * the fields that the prompt reads, so with other fields the prompts must be compared. */
static bool check_shuffle(replay *self, const json_t *earlier, GError **error) {
    const task *source = self->plan->task;
    if (!task_has_choices(source))
        return true;
    if (source->choices.shuffle != json_is_true(json_at(earlier, "prompt.shuffle")))
        return bad_input(error,
                         "the task's `shuffle` has changed since %s, so its outputs go by another "
                         "order of the choices; restore it from that run's record",
                         self->folder);
    if (source->choices.shuffle && !json_at(earlier, "endpoint")) {
        g_autoptr(json_t) today = json_pack("{sO}", "prompt", source->prompt_description);
        g_auto(GStrv) now = question_paths(today);
        self->reads_other_fields =
            !g_strv_equal((const char **)now, (const char **)self->question_paths);
    }
    return true;
}

/* An output that has no item is of one that was dropped, or else of one that has changed. */
static bool check_strays(const replay *self, const GArray *chosen, const output_log *log,
                         GError **error) {
    const GArray *strays = self->lines->strays;
    if (!strays->len)
        return true;
    /* Without questions, an output may be with the item that took a dropped one's place. The line
     * of that item is then the one left over. */
    bool all_answered = self->has_questions || !self->unchecked;
    for (guint i = 0; i < strays->len && all_answered && !self->has_questions; i++)
        all_answered = !g_hash_table_contains(self->present,
                                              &g_array_index(strays, struct stray, i).item_digest);
    for (guint i = 0; i < chosen->len && all_answered; i++)
        all_answered =
            output_index_item(self->lines->index, g_array_index(chosen, size_t, i)).samples;
    const struct stray *first = &g_array_index(strays, struct stray, 0);
    if (all_answered) {
        warn("%s: outputs whose questions are no longer among the items are left out, the first "
             "being that of item %s",
             self->folder, first->id);
        return true;
    }
    const items *set = self->plan->set;
    struct place place = {output_log_path(log), first->number};
    size_t position = 0;
    if (!items_find(set, first->id, &position))
        return fail_at(place, error,
                       "no item has the id '%s'; is this run of another task or other data?",
                       first->id);
    if (!self->plan->task->weighs_text && (!first->digest || !self->questions[position] ||
                                           first->digest == self->questions[position]))
        return fail_at(place, error,
                       "item %s has moved since this run, and the items have no ids to join by; "
                       "give --data the items in their earlier order",
                       first->id);
    return fail_at(place, error,
                   "the question of item %s has changed since this run, so its output answers "
                   "another; give --data the earlier items, or ask the model again",
                   first->id);
}

/* The fields that a file holds. */
static field_set fields_in_file(const plan *self, const char *path) {
    struct read_request request = {path, SIDE_OUTPUTS, self->task->output_fields, ALL_FIELDS,
                                   .importers = importers};
    g_autoptr(row_file) file = row_file_open(&request, NULL);
    return file ? row_file_facts(file)->offered : 0;
}

/* A run keeps only the fields of a file that its metrics read. Other metrics may have a use for the
 * rest, and fall back on something else without them, as roc_auc does on the predicted labels. */
static bool check_fields_kept(const replay *self, const json_t *earlier, GError **error) {
    const plan *planned = self->plan;
    const char *path = json_text_at(earlier, "file");
    field_set lacking = plan_output_fields(planned) & ~self->fields & ~items_fields(planned->set) &
                        ~OPTIONAL_FIELDS & ~TM_ROLE(FIELD_ID);
    if (!path || !lacking)
        return true;
    const json_t *names = json_object_get(earlier, "unread");
    field_set unread = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        for (size_t i = 0; i < json_array_size(names); i++)
            if (g_strcmp0(json_string_value(json_array_get(names, i)), field_name(field)) == 0)
                unread |= TM_ROLE(field);
    /* Release 0.1.0 did not list them. */
    if (!names && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        unread = fields_in_file(planned, path);
    else if (!names && lacking & TM_ROLE(TM_SCORE))
        warn("%s holds no scores; if %s had any, give --outputs that file itself", self->folder,
             path);
    return !(lacking & unread) ||
           bad_input(error,
                     "these metrics read the field '%s', which %s had no use for and did not keep; "
                     "give --outputs the file itself, %s",
                     field_name(first_field(lacking & unread)), self->folder, path);
}

static size_t count_at(const json_t *record, const char *path) {
    return (size_t)MAX(json_integer_value(json_at(record, path)), 0);
}

/* The earlier run's items, unless the command line chooses others. */
static struct selection inherit_selection(const plan *self, const json_t *earlier) {
    struct selection selection = self->request->selection;
    if (!selection.limit && !selection.slice) {
        selection.limit = count_at(earlier, "limit");
        selection.slice = count_at(earlier, "sample");
    }
    if (!selection.shard.count)
        selection.shard =
            (struct shard){count_at(earlier, "shard.index"), count_at(earlier, "shard.count")};
    return selection;
}

static size_t fewest_samples(output_index *index, const GArray *chosen) {
    size_t fewest = 0;
    for (guint i = 0; i < chosen->len; i++) {
        size_t samples = output_index_item(index, g_array_index(chosen, size_t, i)).samples;
        if (samples > 0 && (fewest == 0 || samples < fewest))
            fewest = samples;
    }
    return fewest;
}

/* New: a run whose record tells how the earlier one came by its outputs, with that one's verdicts.
 */
static run *start_run(const plan *self, struct selection selection, const char *from,
                      const json_t *earlier, const char *name, GError **error) {
    static const char *const inherited[] = {"prompt",        "file",     "endpoint",
                                            "sampling",      "samples",  "method",
                                            "served_models", "examples", "unread"};
    g_autoptr(json_t) record =
        run_record_new(self, selection, name ? name : json_text_at(earlier, "model"), error);
    if (!record)
        return NULL;
    if (json_at(record, "step") && json_at(earlier, "step") &&
        !records_agree(record, earlier, "step")) {
        bad_input(error,
                  "%s holds the outputs of step %lld, so they cannot be those of step %s; "
                  "leave out --step",
                  from, json_integer_value(json_at(earlier, "step")), self->request->step);
        return NULL;
    }
    record_set_step(record, json_at(earlier, "step"));
    json_copy_keys(record, earlier, inherited, G_N_ELEMENTS(inherited));
    g_autofree char *shown = g_utf8_make_valid(from, -1);
    json_object_set_new(record, "rescored_from", json_string(shown));
    if (run_is_private(from))
        json_object_set_new(record, "private", json_true());
    if (records_agree(record, earlier, "model"))
        json_object_set_new(record, "as_of", run_as_of(from, earlier));
    run_folder *folder = resume_saved(self, record, error);
    if (!folder)
        return NULL;
    g_autoptr(json_t) examples = run_examples_read(from);
    g_autoptr(run) made = run_new(self, selection, folder, examples, error);
    if (!made || (!holds_verdicts(folder) &&
                  !carry_verdicts(self, from, earlier, folder->path, false, error)))
        return NULL;
    return g_steal_pointer(&made);
}

run *replay_run(const plan *self, const char *earlier, const char *name, struct items_sum *sum,
                GError **error) {
    g_autofree char *from = run_resolve(self->request->results, earlier, LATEST_COMPLETE, error);
    g_autoptr(json_t) record = from ? run_record_read(from, error) : NULL;
    if (!record || !items_index(self->set, 0, error))
        return NULL;
    struct selection selection = inherit_selection(self, record);
    g_autoptr(GArray) chosen = plan_select(self, selection, error);
    g_autoptr(output_log) log = chosen ? output_log_open(from, NULL, LOG_READ, error) : NULL;
    if (!log)
        return NULL;

    g_auto(replay) scan = {self, from, .lines = matching_new(items_count(self->set)),
                           .unchanged = g_new0(bool, items_count(self->set)),
                           .doubts = g_array_new(false, false, sizeof(struct doubt))};
    if (!check_prompt(&scan, record, error) || !check_shuffle(&scan, record, error) ||
        !output_log_scan(log, match_output, &scan, error) || !check_doubts(&scan, log, error) ||
        !check_fields_kept(&scan, record, error))
        return NULL;
    matching_follow(scan.lines, scan.questions, scan.has_questions);
    size_t samples = MIN(count_at(record, "samples"), LIMIT_SAMPLES);
    size_t fewest = samples ? samples : fewest_samples(scan.lines->index, chosen);
    if (!check_strays(&scan, chosen, log, error) || !plan_check(self, scan.fields, fewest, error))
        return NULL;
    bool followed_blindly = scan.lines->followed && scan.shows_part && !scan.has_questions;
    if ((scan.unchecked || followed_blindly) && json_at(record, "endpoint"))
        warn("items have changed since %s, which does not show all that it asked; its outputs are "
             "joined by what it does show, so be sure that the questions are the same",
             from);

    g_autoptr(run) made = start_run(self, selection, from, record, name, error);
    g_autoptr(new_file) copy = made ? run_folder_draft_outputs(made->folder, error) : NULL;
    if (!copy)
        return NULL;
    struct log_source outputs = {.plan = self,
                                 .chosen = chosen,
                                 .log = log,
                                 .record = record,
                                 .index = scan.lines->index,
                                 .samples = samples,
                                 .file = json_text_at(made->folder->record, "file"),
                                 .copy = copy};
    if (!run_score(made, log_source_start(&outputs, scan.fields), fewest, false, error) ||
        !new_file_commit(copy, error))
        return NULL;
    *sum = plan_sum_items(self, selection);
    return g_steal_pointer(&made);
}
