#include "run/grading.h"

#include "base/interrupt.h"
#include "base/json_text.h"
#include "base/limits.h"
#include "base/line_link.h"
#include "base/parallel.h"
#include "data/fields.h"
#include "run/endings.h"
#include "run/saved_turns.h"
#include "score/chunk_lines.h"
#include "score/meters.h"
#include "score/open_keys.h"
#include "store/sample_line.h"

#include <glib/gstdio.h>
#include <math.h>

/* Less input than this is graded sooner than a thread starts. */
enum { SHARE_BYTES = 32 << 10 };

/* The lines that one thread grades, and what it does so with. */
struct desk {
    const struct arrival *lines;
    size_t count;
    struct marked marked;
    statistics *meters; /* made when first needed */
    size_t reward_column;
    int reward_sign; /* 0 until that column is known */
    GString *answers;
    size_t errors;
    bool scorer_failed;
};

typedef struct grading {
    const plan *plan;
    struct read_request reading;
    field_set fields;
    bool awaits_keys; /* no marks have yet shown which keys a scorer gives */
    struct endings endings;
    struct desk *desks;
    size_t desk_count;
} grading;

static void grading_clear(grading *self) {
    for (struct desk *desk = self->desks; desk < self->desks + self->desk_count; desk++) {
        arena_release(&desk->marked.chunk.memory);
        g_clear_pointer(&desk->meters, statistics_free);
        g_string_free(desk->answers, TRUE);
    }
    g_free(self->desks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(grading, grading_clear)

/* ---- One line ------------------------------------------------------------------------------- */

struct entry {
    const value *id;       /* as it was given; may be NULL */
    struct sample *sample; /* NULL when the line could not be read */
    bool is_brief;         /* it asks for no more than the scores */
    GError *error;
};

/* An item's samples tend to come together, so `previous`, which may be NULL, saves reading it. */
static const struct item *find_item(const items *set, const value *id, const struct item *previous,
                                    struct place place, arena *memory, GError **error) {
    struct item *item = arena_new(memory, struct item, 1);
    size_t position = 0;
    if (!value_is_number(id) && !value_text(id))
        fail_at(place, error, "expected an item's id and an output, as in %s",
                "{\"id\": \"q1\", \"output\": \"...\"}");
    else if (!items_find(set, id_text(id, memory), &position))
        fail_at(place, error, "no item has the id '%.200s'; the first has '%s'",
                id_text(id, memory), items_id(set, 0));
    else if (previous && previous->position == position)
        return previous;
    else if (items_read(set, position, memory, item, error))
        return item;
    return NULL;
}

static bool read_line(grading *self, struct arrival line, struct entry *entry,
                      struct chunk *chunk) {
    arena *memory = &chunk->memory;
    struct sample *sample = &chunk->samples[chunk->count];
    GError **error = &entry->error;
    const task *source = self->plan->task;
    struct place place = {self->reading.path, line.number};
    if (!line.text.data)
        return fail_at(place, error, "this line is over the limit of %d MiB",
                       LIMIT_ROW_BYTES >> 20);
    const value *record = json_text_parse(memory, line.text, place, error);
    if (!record)
        return false;
    entry->id = value_is(record, VALUE_MAP) ? field_get_usual(record, FIELD_ID) : NULL;
    entry->is_brief = value_equal(value_get(record, "brief"), &value_true);
    const struct item *previous = chunk->count ? sample[-1].item : NULL;
    const struct item *item = find_item(self->plan->set, entry->id, previous, place, memory, error);
    struct rows rows;
    if (!item || !row_read_alone(&self->reading, record, place, memory, &rows, error))
        return false;
    struct joined given = {.item = item, .outputs = rows.list, .count = rows.count};
    if (given.count != 1)
        return fail_at(place, error, "this line has %zu outputs; give each a line of its own",
                       given.count);
    if (task_converses(source) && !saved_turns_settle(source, &given, memory, error))
        return false;
    *sample = (struct sample){item, .transcript = transcript_of_row(given.outputs, 1, 0, memory)};
    sample->transcript.reply = endings_read(&self->endings, sample->transcript.reply, memory);
    sample->number = chunk->count++; /* a judge tells an item's samples apart by this */
    entry->sample = sample;
    return true;
}

static statistics *meters_for(const grading *self, GError **error) {
    return meters_new(self->plan->scheme, (struct meter_request){self->fields, 1, .jobs = 1}, NULL,
                      error);
}

static bool measure(const grading *self, struct desk *desk, const struct sample *sample,
                    tm_table *scores, GError **error) {
    const scheme *rules = self->plan->scheme;
    if (sample->status >= SAMPLE_ERROR)
        return fail(error, STATUS_INCOMPLETE, "%s", sample->error);
    if (!desk->meters && !(desk->meters = meters_for(self, error)))
        return false;
    struct scored_samples alone = {&sample, (size_t[]){0, 1}, 1};
    for (size_t i = 0; i < desk->meters->meters->len; i++) {
        tm_evaluator *evaluator = statistics_meter(desk->meters, i)->evaluator;
        tm_batch batch;
        if (!fill_batch(rules, meter_binding(rules, desk->meters, i), tm_evaluator_roles(evaluator),
                        &desk->marked, &alone, &batch, error))
            return false;
        tm_error problem;
        const tm_table *table = tm_evaluator_score_item(evaluator, &batch, &problem);
        if (!table)
            return fail_metric(error, &problem);
        gather_columns(desk->meters, i, table, scores, &desk->marked.chunk.memory);
    }
    return scores->count > 0 ||
           bad_input(error, "none of the metrics gives a score to a single output; choose with -m");
}

/* The first metric that scores a single output, signed so that more is better. */
static double reward_of(struct desk *desk, const tm_table *scores) {
    for (size_t i = 0; !desk->reward_sign && i < desk->meters->measures->len; i++) {
        const struct measure *each = statistics_measure(desk->meters, i);
        for (size_t column = 0; column < scores->count; column++) {
            if (g_str_equal(scores->names[column], each->name)) {
                desk->reward_column = column;
                desk->reward_sign = json_is_true(measure_prefers_lower(each)) ? -1 : 1;
            }
        }
    }
    /* Adding 0 turns -0 into 0. */
    return desk->reward_sign
               ? desk->reward_sign * scores->columns[desk->reward_column].numbers[0] + 0.0
               : NAN;
}

static void answer(const grading *self, struct desk *desk, struct entry *entry) {
    const scheme *rules = self->plan->scheme;
    tm_table scores = {0};
    if (entry->error || !measure(self, desk, entry->sample, &scores, &entry->error)) {
        grade_error_append(desk->answers, entry->id, entry->error->message);
        desk->errors++;
        return;
    }
    struct mark why = rules->scorers->len ? entry->sample->marks[0] : (struct mark){0};
    if (!why.detail && !entry->is_brief)
        why.detail = explain_maths(rules, &desk->marked, entry->sample);
    grade_line_append(desk->answers, entry->id, entry->sample, entry->is_brief ? NULL : &why,
                      (struct item_scores){&scores}, reward_of(desk, &scores));
}

/* ---- Lines that came together --------------------------------------------------------------- */

static bool mark(grading *self, struct desk *desk, GError **error) {
    scheme *rules = self->plan->scheme;
    struct chunk *chunk = &desk->marked.chunk;
    if (!mark_chunk(rules, self->fields, NULL, &desk->marked, error))
        return false;
    for (size_t i = 0; self->awaits_keys && i < chunk->count; i++) {
        if (chunk->samples[i].status < SAMPLE_ERROR) {
            open_keys_settle(rules, chunk);
            self->awaits_keys = false;
        }
    }
    open_keys_check(rules, chunk);
    return true;
}

static void grade_lines(grading *self, struct desk *desk, const struct arrival *lines,
                        size_t count) {
    struct chunk *chunk = &desk->marked.chunk;
    arena_empty(&chunk->memory);
    struct entry *entries = arena_new0(&chunk->memory, struct entry, count);
    chunk->samples = arena_new(&chunk->memory, struct sample, count);
    chunk->count = 0;
    for (size_t i = 0; i < count; i++)
        read_line(self, lines[i], &entries[i], chunk);
    GError *error = NULL;
    bool marked = mark(self, desk, &error);
    desk->scorer_failed |= !marked;
    if (!marked && count == 1)
        entries->error = g_steal_pointer(&error);
    g_clear_error(&error);
    for (size_t i = 0; i < count; i++) {
        if (marked || count == 1)
            answer(self, desk, &entries[i]);
        g_clear_error(&entries[i].error);
    }
    /* What would end a run may be the fault of one item, which must not fail the others. */
    for (size_t i = 0; !marked && count > 1 && i < count; i++)
        grade_lines(self, desk, &lines[i], 1);
}

static void work_at_desk(void *context, size_t index) {
    grading *self = context;
    struct desk *desk = &self->desks[index];
    g_string_truncate(desk->answers, 0);
    grade_lines(self, desk, desk->lines, desk->count);
}

/* Returns how many desks have a share. */
static size_t share_out(grading *self, const GArray *arrivals) {
    const struct arrival *lines = (const struct arrival *)arrivals->data;
    size_t bytes = 0, count = arrivals->len;
    for (size_t i = 0; i < count; i++)
        bytes += lines[i].text.size;
    size_t used = CLAMP(bytes / SHARE_BYTES, 1, MIN(self->desk_count, count));
    for (size_t i = 0; i < used; i++) {
        self->desks[i].lines = lines + count * i / used;
        self->desks[i].count = count * (i + 1) / used - count * i / used;
    }
    return used;
}

/* ---- The whole input ------------------------------------------------------------------------ */

/* Scorers that ask an endpoint keep a log in a run's folder. This one is removed as soon as they
 * have opened their logs, so that nothing is left however the program ends. */
static bool begin_scorers(const plan *self, GError **error) {
    if (!plan_has_judge(self))
        return true;
    g_autofree char *path = g_dir_make_tmp("assay-XXXXXX", error);
    if (!path)
        return false;
    bool begun = scheme_begin_scorers(self->scheme, &(run_folder){path}, error);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        (void)g_remove(file);
    }
    (void)g_rmdir(path);
    return begun;
}

static grading grading_of(const plan *self) {
    /* Slow scorers spread a batch over their own sandboxes or requests. */
    size_t desks = plan_is_slow(self) ? 1 : MIN(self->context.jobs, tm_usable_cores());
    /* Where a ranking is wanted, a list of texts is one output. */
    field_set wanted = TM_ROLE(TM_PREDICTION) | (self->scheme->fields & TM_ROLE(TM_RETRIEVED));
    grading made = {self,
                    {"stdin", SIDE_OUTPUTS, .wanted = wanted, .calls = task_reads_calls(self->task),
                     .turns = task_has_turns(self->task)},
                    items_fields(self->set) | TM_ROLE(TM_PREDICTION),
                    open_keys_are_pending(self->scheme),
                    .desks = g_new0(struct desk, desks),
                    desks};
    for (size_t i = 0; i < desks; i++)
        made.desks[i].answers = g_string_new(NULL);
    return made;
}

bool grade_input(const plan *self, GError **error) {
    if (self->task->weighs_text || task_weighs_target(self->task))
        return bad_input(error, "%s reads log-probabilities, so it has no outputs to grade",
                         self->task->name);
    if (!items_index(self->set, 0, error) || !plan_check(self, TM_ROLE(TM_PREDICTION), 1, error) ||
        !plan_prepare_scorers(self, error) || !begin_scorers(self, error))
        return false;
    g_auto(grading) work = grading_of(self);
    g_autoptr(line_link) link = line_link_new();
    size_t most = plan_is_slow(self) ? SLOW_CHUNK_SAMPLES : CHUNK_SAMPLES * work.desk_count;
    size_t bytes = plan_is_slow(self) ? SLOW_CHUNK_BYTES : CHUNK_BYTES * work.desk_count;
    size_t lines = 0, errors = 0;
    while (!interrupt_came()) {
        const GArray *arrivals = line_link_receive(link, most, bytes, error);
        if (!arrivals)
            return false;
        if (arrivals->len == 0)
            break;
        /* A judge that has given up on its server gets a new start with each batch. */
        if (work.desks->scorer_failed && !begin_scorers(self, error))
            return false;
        work.desks->scorer_failed = false;
        size_t used = share_out(&work, arrivals);
        parallel_for(used, work_at_desk, &work);
        for (size_t i = 0; i < used; i++)
            if (!line_link_send(link, work.desks[i].answers, error))
                return false;
        lines += arrivals->len;
    }
    endings_report(&work.endings);
    for (size_t i = 0; i < work.desk_count; i++)
        errors += work.desks[i].errors;
    return errors == 0 || fail(error, STATUS_INCOMPLETE, "%zu of %zu line%s got an error", errors,
                               lines, PLURAL(lines));
}
