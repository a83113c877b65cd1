/* Per-item statistics as tables, and back. Tables come from files, so nothing in them is trusted.
 */
#include "engine/evaluator.h"

#include <math.h>
#include <string.h>

static const char VARIANT[] = "variant";
static const char PASSAGES[] = "passages";

struct table_builder {
    size_t count;
    const char **names;
    tm_column *columns;
};

static void add_column(struct table_builder *table, const char *name, tm_column column) {
    table->names[table->count] = name;
    table->columns[table->count++] = column;
}

/* The loss of each passage, of the documents that are cut. With none, there is no column. */
static void add_passages(const tm_documents *documents, tm_arena *arena,
                         struct table_builder *table) {
    size_t *offsets = tm_arena_zeroed(arena, documents->count + 1, sizeof *offsets);
    double *losses = tm_arena_alloc(arena, documents->count, TM_MAX_PASSAGES * sizeof *losses);
    if (arena->failed)
        return;
    for (size_t i = 0; i < documents->count; i++) {
        const tm_cut *cut = &documents->list[i].cut;
        size_t count = cut->passages > 1 ? cut->passages : 0;
        memcpy(losses + offsets[i], cut->losses, count * sizeof *losses);
        offsets[i + 1] = offsets[i] + count;
    }
    if (offsets[documents->count])
        add_column(table, PASSAGES, (tm_column){NULL, losses, offsets});
}

static void add_additive(const tm_scorer *scorer, size_t items, tm_arena *arena,
                         struct table_builder *table) {
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    for (size_t i = 0; i < descriptor->width; i++)
        add_column(table, descriptor->stat_names[i],
                   (tm_column){.numbers = scorer->columns[i].data});
    if (scorer->documents)
        add_passages(scorer->documents, arena, table);
    if (!scorer->team->family->choose)
        return;
    double *variants = tm_arena_alloc(arena, items, sizeof *variants);
    for (size_t i = 0; variants && i < items; i++)
        variants[i] = scorer->metric.variant;
    add_column(table, VARIANT, (tm_column){.numbers = variants});
}

static const size_t *record_offsets(const tm_store *store, size_t width, tm_arena *arena) {
    if (store->entries * width == store->records)
        return NULL;
    size_t *offsets = tm_arena_alloc(arena, store->records + 1, sizeof *offsets);
    for (size_t i = 0; offsets && i <= store->records; i++)
        offsets[i] = tm_record_start(store->ends.data, i) * width;
    return offsets;
}

static void add_pooled(const tm_store *store, tm_arena *arena, struct table_builder *table) {
    const tm_pool *pool = &store->whole;
    const size_t *offsets = record_offsets(store, 1, arena);
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++) {
        if (!pool->labels[kind])
            continue;
        const tm_label *labels = kind == TM_COHORT ? pool->cohorts : pool->classes;
        tm_text *texts = tm_arena_alloc(arena, pool->size, sizeof *texts);
        for (size_t i = 0; texts && i < pool->size; i++)
            texts[i] = labels[pool->labels[kind][i]].name;
        add_column(table, tm_store_columns[kind], (tm_column){texts, NULL, offsets});
    }
    if (pool->width)
        add_column(table, tm_store_columns[TM_LABEL_KINDS],
                   (tm_column){NULL, pool->numbers, record_offsets(store, pool->width, arena)});
}

bool tm_tabulate_stats(tm_evaluator *evaluator) {
    tm_arena *arena = &evaluator->arena;
    for (size_t i = 0; i < evaluator->scorer_count; i++) {
        tm_scorer *scorer = &evaluator->scorers[i];
        if (tm_is_pooled(scorer) && scorer->team->members[0] != i) {
            scorer->stats = evaluator->scorers[scorer->team->members[0]].stats;
            continue;
        }
        size_t most = scorer->metric.descriptor->width + TM_COUNT(tm_store_columns);
        struct table_builder table = {0, tm_arena_alloc(arena, most, sizeof *table.names),
                                      tm_arena_alloc(arena, most, sizeof *table.columns)};
        if (arena->failed)
            return false;
        if (tm_is_pooled(scorer))
            add_pooled(scorer->team->store, arena, &table);
        else
            add_additive(scorer, evaluator->items, arena, &table);
        scorer->stats = (tm_table){evaluator->items, table.count, table.names, table.columns};
    }
    return !arena->failed;
}

const tm_table *tm_evaluator_stats(const tm_evaluator *evaluator, size_t metric) {
    bool kept = evaluator->result && evaluator->settings.keep_stats;
    return kept && metric < evaluator->scorer_count ? &evaluator->scorers[metric].stats : NULL;
}

/* A stored table, read a column at a time through a slice, which checks and converts values. */
struct reader {
    tm_chunk *chunk;
    const tm_instance *metric;
    const tm_table *table;
    tm_slice slice;
};

static const tm_column *find_column(const tm_table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->names[i], name) == 0)
            return &table->columns[i];
    return NULL;
}

static bool damaged(struct reader *reader, const char *column) {
    if (reader->chunk->arena.failed)
        return tm_out_of_memory(&reader->chunk->error);
    return tm_fail(&reader->chunk->error, TM_ERROR_INPUT,
                   "the stored statistics of %s are damaged: '%s' is missing or malformed",
                   reader->metric->name, column);
}

static bool bind(tm_slice *slice, tm_chunk *chunk, tm_role role, const tm_column *column) {
    tm_column columns[TM_ROLE_COUNT];
    columns[role] = *column;
    *slice = (tm_slice){.rows = chunk->items, .arena = &chunk->arena, .error = &chunk->error};
    return tm_slice_bind(slice, columns, TM_ROLE(role));
}

static bool open_column(struct reader *reader, const char *name) {
    const tm_column *column = find_column(reader->table, name);
    return column && reader->table->rows == reader->chunk->items &&
           bind(&reader->slice, reader->chunk, TM_SCORE, column);
}

static const double *read_numbers(struct reader *reader, const char *name) {
    const double *numbers =
        open_column(reader, name) ? tm_slice_numbers(&reader->slice, TM_SCORE) : NULL;
    if (!numbers)
        damaged(reader, name);
    return numbers;
}

static bool read_variant(struct reader *reader, tm_instance *metric, bool is_first,
                         unsigned *seen) {
    const double *variants = read_numbers(reader, VARIANT);
    if (!variants)
        return false;
    for (size_t i = 0; i < reader->chunk->items; i++) {
        if (!(variants[i] >= 0 && variants[i] < TM_MAX_VARIANTS))
            return damaged(reader, VARIANT);
        *seen |= 1U << (unsigned)variants[i];
    }
    if (is_first)
        metric->variant = (unsigned)variants[0];
    if (*seen != 1U << metric->variant && !tm_measured_metric(metric).chooses_by_row)
        return tm_fail(&reader->chunk->error, TM_ERROR_INPUT,
                       "the parts were scored with unlike settings for %s, each chosen to suit its "
                       "own data; name the tokenizer and score them again",
                       metric->name);
    return true;
}

static double *read_additive(struct reader *reader) {
    const tm_descriptor *descriptor = reader->metric->descriptor;
    size_t items = reader->chunk->items;
    double *stats = tm_arena_alloc(&reader->chunk->arena, items, descriptor->width * sizeof *stats);
    for (size_t i = 0; i < descriptor->width; i++) {
        const double *column = read_numbers(reader, descriptor->stat_names[i]);
        if (!stats || !column)
            return NULL;
        for (size_t item = 0; item < items; item++)
            stats[item * descriptor->width + i] = column[item];
    }
    return stats;
}

/* A table without the column is of documents that were not cut. */
static bool read_passages(struct reader *reader) {
    tm_chunk *chunk = reader->chunk;
    chunk->cuts = tm_arena_alloc(&chunk->arena, chunk->items, sizeof *chunk->cuts);
    bool has_column = find_column(reader->table, PASSAGES);
    const double *losses = has_column && open_column(reader, PASSAGES)
                               ? tm_slice_number_lists(&reader->slice, TM_SCORE)
                               : NULL;
    if (!chunk->cuts || (has_column && !losses))
        return damaged(reader, PASSAGES);
    for (size_t item = 0; item < chunk->items; item++) {
        size_t count = losses ? tm_row_size(&reader->slice, TM_SCORE, item) : 0;
        if (count > TM_MAX_PASSAGES || (count & (count - 1)))
            return damaged(reader, PASSAGES);
        chunk->cuts[item] = (tm_cut){.passages = count ? count : 1};
        if (count)
            memcpy(chunk->cuts[item].losses, losses + tm_row_start(&reader->slice, TM_SCORE, item),
                   count * sizeof *losses);
    }
    return true;
}

/* Whether the open column has `width` values for each entry of each item. */
static bool lines_up(const struct reader *reader, const tm_entries *entries, size_t width) {
    for (size_t item = 0; item <= reader->chunk->items; item++)
        if (tm_row_start(&reader->slice, TM_SCORE, item) !=
            (entries->starts ? entries->starts[item] : item) * width)
            return false;
    return true;
}

/* The first column that is read says which entries are whose. */
static bool read_labels(struct reader *reader, int kind, tm_entries *entries) {
    tm_slice *slice = &reader->slice;
    const tm_text *texts =
        open_column(reader, tm_store_columns[kind]) ? tm_slice_text_lists(slice, TM_SCORE) : NULL;
    if (!texts)
        return false;
    if (entries->size == 0) {
        for (size_t item = 0; item < slice->rows; item++)
            if (tm_row_size(slice, TM_SCORE, item) == 0)
                return false;
        entries->starts = slice->columns[TM_SCORE].offsets;
        entries->size = tm_row_start(slice, TM_SCORE, slice->rows);
    }
    if (!lines_up(reader, entries, 1))
        return false;
    entries->labels[kind] = tm_slice_spell(slice, texts, entries->size, &entries->spellings);
    return entries->labels[kind];
}

static bool read_pooled(struct reader *reader, const tm_pooling *pooling, tm_entries *entries) {
    *entries = (tm_entries){0};
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++) {
        const char *name = tm_store_columns[kind];
        bool wanted = (pooling->labels & TM_LABEL(kind)) || find_column(reader->table, name);
        if (wanted && !read_labels(reader, kind, entries))
            return damaged(reader, name);
    }
    if (pooling->width == 0)
        return true;
    const char *name = tm_store_columns[TM_LABEL_KINDS];
    if (!open_column(reader, name))
        return damaged(reader, name);
    entries->numbers = tm_slice_number_lists(&reader->slice, TM_SCORE);
    entries->width =
        pooling->width == TM_ANY_WIDTH
            ? tm_row_start(&reader->slice, TM_SCORE, reader->slice.rows) / entries->size
            : pooling->width;
    return (entries->numbers && entries->width && lines_up(reader, entries, entries->width)) ||
           damaged(reader, name);
}

static bool read_table(tm_evaluator *evaluator, size_t index, const tm_table *table) {
    tm_scorer *scorer = &evaluator->scorers[index];
    const tm_team *team = scorer->team;
    tm_chunk *chunk = &evaluator->chunk;
    struct reader reader = {chunk, &scorer->metric, table};
    if (team->store)
        return team->members[0] != index || read_pooled(&reader, team->family->pooling,
                                                        &chunk->entries[team - evaluator->teams]);
    chunk->stats[index] = read_additive(&reader);
    if (!chunk->stats[index])
        return chunk->arena.failed && tm_out_of_memory(&chunk->error);
    if (tm_weighs_documents(&scorer->metric) && chunk->items <= TM_FEW_DOCUMENTS &&
        !read_passages(&reader))
        return false;
    return !team->family->choose || read_variant(&reader, &scorer->metric, evaluator->must_choose,
                                                 &chunk->variants[team - evaluator->teams]);
}

static bool read_chunk(tm_evaluator *evaluator, const tm_table *stats, const tm_column *groups) {
    tm_chunk *chunk = &evaluator->chunk;
    if (!tm_chunk_begin(evaluator, chunk, stats[0].rows))
        return false;
    if (chunk->items == 0)
        return true;
    for (size_t i = 0; i < evaluator->scorer_count; i++)
        if (!read_table(evaluator, i, &stats[i]))
            return false;
    evaluator->must_choose = false;
    tm_slice slice;
    if (groups && bind(&slice, chunk, TM_GROUP, groups))
        chunk->groups = tm_slice_labels(&slice, TM_GROUP, &chunk->group_spellings);
    return !groups || chunk->groups;
}

bool tm_evaluator_add_stats(tm_evaluator *evaluator, const tm_table *stats, const tm_column *groups,
                            tm_error *error) {
    return tm_check_open(evaluator, error) &&
           tm_commit_own_chunk(evaluator, read_chunk(evaluator, stats, groups), error);
}
