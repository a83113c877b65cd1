#include "store/outdated.h"

#include "store/finish_reason.h"
#include "store/line_file.h"
#include "store/output_log.h"
#include "store/results_folder.h"
#include "store/sample_index.h"
#include "store/statistics_file.h"

#include <math.h>

static bool is_first_format(tm_text line) {
    return spells_id(line_member(line, "format"), "1");
}

bool scored_by_first_release(const summary *run) {
    g_autoptr(line_file) file =
        line_file_open(run->run_dir, SAMPLES_FILE, NEWEST_LINE_FORMAT, NULL);
    return file && is_first_format(line_file_line(file, 0));
}

/* ---- Outputs that are read otherwise today -------------------------------------------------- */

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && *at && strchr(" \t\r\n", *at))
        at++;
    return at;
}

tm_text first_release_answer(tm_text output) {
    static const char *const tags[][2] = {
        {"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}};
    const char *end = output.data + output.size, *start = skip_blanks(output.data, end);
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        const char *open = memmem(start, (size_t)(end - start), tags[i][0], strlen(tags[i][0]));
        const char *close = memmem(start, (size_t)(end - start), tags[i][1], strlen(tags[i][1]));
        if (close && (!open || open == start || open > close)) {
            const char *rest = close + strlen(tags[i][1]), *word = skip_blanks(rest, end);
            const char *newline = memrchr(rest, '\n', (size_t)(word - rest));
            start = newline ? newline + 1 : word;
            return (tm_text){start, (size_t)(end - start)};
        }
        if (open == start)
            return (tm_text){end, 0};
    }
    return output;
}

const value *reply_with_reasoning(const value *content, arena *memory) {
    const value *kept = value_get(content, "prediction"), *cut = value_get(content, "after_stop");
    if (!value_is(kept, VALUE_TEXT))
        return NULL;
    g_autoptr(GString) whole = g_string_new_len(kept->text, kept->size);
    if (value_is(cut, VALUE_TEXT))
        g_string_append_len(whole, cut->text, cut->size);
    return tm_after_reasoning((tm_text){whole->str, whole->len}).size < whole->len
               ? value_new_text(memory, whole->str, whole->len)
               : NULL;
}

/* Stops the scan at a line that is no longer the answer that it was taken for. */
static bool check_reply(void *context, const struct log_line *line, GError **error G_GNUC_UNUSED) {
    char **why = context;
    const value *content = line->content;
    if (line->request_digest || value_get(content, "error"))
        return true;
    g_auto(arena) memory = {0};
    const char *word = finish_reason_word(value_get(content, "finish_reason"));
    if (finish_reason_error(word, value_spell(&memory, value_get(content, "prediction")).size))
        *why = g_strdup_printf("item %s was scored though it ended with '%s'", line->id, word);
    else if (value_get(content, "after_stop") && reply_with_reasoning(content, &memory))
        *why = g_strdup_printf("a stop string cut item %s within its reasoning", line->id);
    return !*why;
}

static bool is_read_otherwise(const value *sample) {
    const value *output = value_get(sample, "output");
    if (!value_is(output, VALUE_TEXT))
        return false;
    const tm_text whole = {output->text, output->size};
    const tm_text then = first_release_answer(whole), now = tm_without_reasoning(whole);
    return then.size != now.size || (now.size && then.data != now.data);
}

/* ---- Texts that are scored otherwise today -------------------------------------------------- */

/* Appends the texts of a reference, or of a list of them. False for any other shape. */
static bool add_references(GArray *texts, const value *given, bool unwrap, arena *memory) {
    const bool is_list = value_is(given, VALUE_LIST);
    for (size_t i = 0; i < (is_list ? given->size : 1); i++) {
        const value *each = is_list ? &given->members[i] : given;
        if (is_list && each->kind == VALUE_NULL)
            continue;
        if (!value_is(each, VALUE_TEXT) && !value_is_number(each))
            return false;
        const tm_text whole = value_spell(memory, each), inner = tm_without_reasoning(whole);
        g_array_append_vals(texts, unwrap && inner.size ? &inner : &whole, 1);
    }
    return true;
}

/* Fills a batch with one item's samples. False unless each has a text, and references for it. */
static bool item_batch(const GPtrArray *samples, bool unwrap, GArray *references, tm_batch *batch,
                       arena *memory) {
    const size_t count = samples->len;
    tm_text *answers = arena_new(memory, tm_text, count);
    tm_text *groups = arena_new(memory, tm_text, count);
    size_t *offsets = arena_new0(memory, size_t, count + 1), *ends = arena_new0(memory, size_t, 2);
    for (size_t i = 0; i < count; i++) {
        const value *line = samples->pdata[i], *found = value_get(line, "answer");
        const value *answer = found ? found : value_get(line, "output");
        /* Beside a verdict, `answer` is the code that was run. */
        if (!value_is(answer, VALUE_TEXT) || value_get(line, "verdict") ||
            g_strcmp0(value_text(value_get(line, "status")), "error") == 0 ||
            !add_references(references, value_get(line, "reference"), unwrap, memory))
            return false;
        answers[i] = (tm_text){answer->text, answer->size};
        groups[i] = value_spell(memory, value_get(line, "group"));
        offsets[i + 1] = references->len;
    }
    ends[1] = count;
    const bool has_lists = value_is(value_get(samples->pdata[0], "reference"), VALUE_LIST);
    *batch = (tm_batch){1, count > 1 ? ends : NULL};
    batch->columns[TM_PREDICTION].texts = answers;
    batch->columns[TM_GROUP].texts = groups;
    batch->columns[TM_REFERENCE] =
        (tm_column){(tm_text *)references->data, .offsets = has_lists ? offsets : NULL};
    return true;
}

/* The first of an item's stored scores that today's metrics (statistics) do not give, or NULL. */
static const char *moved_score(const GPtrArray *metrics, const GPtrArray *samples, bool unwrap,
                               arena *memory) {
    g_autoptr(GArray) references = g_array_sized_new(false, false, sizeof(tm_text), 1);
    tm_batch batch;
    if (!item_batch(samples, unwrap, references, &batch, memory))
        return NULL;
    const value *stored = value_get(samples->pdata[0], "scores");
    for (size_t i = 0; i < metrics->len; i++) {
        const tm_table *today = tm_evaluator_score_item(statistics_evaluator(metrics->pdata[i], 0),
                                                        &batch, &(tm_error){0});
        for (size_t k = 0; today && k < today->count; k++) {
            const double then = value_number(value_get(stored, today->names[k]));
            if (fabs(today->columns[k].numbers[0] - then) > 1e-9 * fmax(1, fabs(then)))
                return today->names[k];
        }
    }
    return NULL;
}

/* New: empty statistics, under the run's settings, for each metric that reads only the texts. */
static GPtrArray *text_metrics(const summary *run, const char *const *names) {
    const tm_roles stored = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE) | TM_ROLE(TM_GROUP);
    GPtrArray *metrics = g_ptr_array_new_with_free_func((GDestroyNotify)statistics_free);
    for (; *names; names++) {
        g_autoptr(statistics_file) file =
            statistics_file_read(run, (const char *[]){*names, NULL}, false, NULL);
        if (file && !(tm_evaluator_roles(statistics_evaluator(file->blank, 0)) & ~stored))
            g_ptr_array_add(metrics, g_steal_pointer(&file->blank));
    }
    return metrics;
}

static char *check_samples(const summary *run, const char *const *names) {
    g_autoptr(line_file) file =
        line_file_open(run->run_dir, SAMPLES_FILE, NEWEST_LINE_FORMAT, NULL);
    g_autoptr(GPtrArray) metrics = text_metrics(run, names);
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    g_auto(arena) memory = {0};
    const char *context = json_text_at(run->settings, "context");
    const char *extractor = context ? strstr(context, "extract:") : NULL;
    const bool keeps_reasoning = extractor && g_str_has_prefix(extractor, "extract:none");
    for (size_t at = 0; file && at < file->size;) {
        const tm_text text = line_file_line(file, at);
        /* A merged run may hold later releases' lines too. */
        const value *line = is_first_format(text) ? line_file_parse(file, at, &memory, NULL) : NULL;
        at += text.size;
        if (!line)
            continue;
        const char *id = value_spell(&memory, value_get(line, "id")).data;
        if (!keeps_reasoning && is_read_otherwise(line))
            return g_strdup_printf("item %s was scored with reasoning, tags or an end token", id);
        g_ptr_array_add(samples, (void *)line);
        const tm_text next = line_member(line_file_line(file, at), "sample");
        if (next.size && !spells_id(next, "0"))
            continue;
        const char *moved = moved_score(metrics, samples, !extractor, &memory);
        if (moved)
            return g_strdup_printf("item %s gets another %s today", id, moved);
        g_ptr_array_set_size(samples, 0);
        arena_empty(&memory);
    }
    return NULL;
}

char *why_outdated(const summary *run, const char *const *names) {
    if (!scored_by_first_release(run))
        return NULL;
    g_autofree char *why = check_samples(run, names);
    g_autoptr(output_log) log = why ? NULL : output_log_open(run->run_dir, NULL, LOG_PEEK, NULL);
    if (log)
        output_log_scan(log, check_reply, &why, NULL);
    return why ? g_strdup_printf("has scores from release 0.1.0 that are out of date: %s", why)
               : NULL;
}

/* ---- Runs that were scored again ------------------------------------------------------------ */

static bool succeeds(const summary *later, const summary *run) {
    if (!later->complete || !finished_later(later, run) || !g_str_equal(later->model, run->model) ||
        !g_str_equal(later->task, run->task) || later->shard.index != run->shard.index ||
        later->shard.count != run->shard.count ||
        !g_str_equal(summary_score_at(later, 0)->name, summary_score_at(run, 0)->name))
        return false;
    /* A trial on some of the items replaces nothing. */
    if (later->as_of)
        return g_str_equal(later->as_of, run->as_of ? run->as_of : run->finished) &&
               later->setup.count >= run->setup.count;
    return !run->shard.count && g_str_equal(later->setup.items, run->setup.items) &&
           g_str_equal(later->setup.prompt, run->setup.prompt) && scored_by_first_release(run) &&
           !scored_by_first_release(later);
}

bool has_successor(const summary *run, const GPtrArray *runs) {
    for (size_t i = 0; i < runs->len; i++)
        if (succeeds(runs->pdata[i], run))
            return true;
    return false;
}
