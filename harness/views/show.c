#include "views/show.h"

#include "base/terminal.h"
#include "store/group_names.h"
#include "store/sample_index.h"
#include "views/display.h"
#include "views/passages.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

/* How much is shown without --limit and --full. */
enum { USUAL_ITEMS = 10, USUAL_SAMPLES = 3 };

/* In characters. The earlier turns of a prompt are mostly examples, which every item repeats. */
enum { USUAL_TEXT = 1200, USUAL_EARLIER_TURN = 240 };

/* ---- One line of samples.jsonl, with its texts cut to `limit` characters --------------------- */

static void print_text(const char *label, const char *whole, size_t limit) {
    g_autofree char *text = shorten(whole, limit);
    g_auto(GStrv) lines = g_strsplit(*g_strchomp(text) ? text : "(empty)", "\n", -1);
    say("  %-10s %s\n", label, lines[0]);
    for (char **line = lines + 1; *line; line++)
        say("%*s%s\n", **line ? 13 : 0, "", *line);
}

static void print_member(const char *label, const value *member, size_t limit) {
    g_autofree char *text = sample_text(member);
    if (text)
        print_text(label, text, limit);
}

/* It frees them. */
static void print_passages(GArray *passages, size_t limit) {
    for (guint i = 0; i < passages->len; i++) {
        const struct passage *each = &g_array_index(passages, struct passage, i);
        print_text(each->label, each->text,
                   each->is_aside && limit < SIZE_MAX ? USUAL_EARLIER_TURN : limit);
    }
    g_array_unref(passages);
}

static void print_references(const value *line, size_t limit) {
    const value references = sample_references(line);
    for (size_t i = 0; i < references.size; i++)
        print_member("reference", &references.members[i], limit);
}

/* What was asked and expected, unless the line `printed` has said the same. A conversation's
 * reference is for its last turn, and comes after that. */
static void print_question(const value *line, const value *printed, size_t limit) {
    const value *choices = value_get(line, "sent_choices");
    g_auto(arena) memory = {0};
    if (!printed || !lines_ask_alike(line, printed))
        print_passages(passages_asked(line, &memory), limit);
    if (!printed || !value_equal(choices, value_get(printed, "sent_choices")))
        print_member("weighed", choices, limit);
    if (!value_get(line, "turns") &&
        (!printed || !value_equal(value_get(line, "reference"), value_get(printed, "reference"))))
        print_references(line, limit);
}

/* Ends a line with an item's scores, or a sample's. A sample has no pass@4 of its own to show. */
static void print_scores(const sample_index *run, const value *scores, bool of_sample) {
    for (size_t i = 0; i < run->run->scores->len; i++) {
        const char *name = summary_score_at(run->run, i)->name, *colon = strrchr(name, ':');
        const tm_metric *metric = tm_metric_find(colon ? colon + 1 : name, NULL);
        const value *score = value_get(scores, name);
        g_autofree char *text = format_score(value_number(score));
        if (score && !(of_sample && metric && metric->counts_samples))
            say("  %s %s", name, text);
    }
    say("\n");
}

/* An item's id, scores, prompt and references, from one of its lines. */
static void print_heading(const sample_index *run, const value *line, size_t limit) {
    g_autofree char *id = sample_text(value_get(line, "id"));
    say("\n== %s", id ? id : "");
    print_scores(run, value_get(line, "scores"), false);
    print_member("group", value_get(line, "group"), limit);
    print_question(line, NULL, limit);
}

/* The parts of the item's score, such as its precision and recall. */
static void print_score_parts(const sample_index *run, const value *scores) {
    if (!run->score || !value_is(scores, VALUE_MAP))
        return;
    g_autofree char *prefix = g_strconcat(run->score->name, "_", NULL);
    g_autoptr(GString) parts = g_string_new(NULL);
    for (size_t i = 0; i < scores->size; i++) {
        const char *name = scores->keys[i];
        g_autofree char *text = format_score(value_number(&scores->members[i]));
        if (g_str_has_prefix(name, prefix) && !summary_score(run->run, name))
            g_string_append_printf(parts, "%s%s %s", parts->len ? ", " : "", name + strlen(prefix),
                                   text);
    }
    if (parts->len > 0)
        print_text("why", parts->str, SIZE_MAX);
}

/* One sample, under the heading made from the line `heading`. A `numbered` one is among several. */
static void print_sample(const sample_index *run, const value *line, const value *heading,
                         bool numbered, size_t limit) {
    const value *marks = value_get(line, "marks");
    g_auto(arena) memory = {0};
    const char *outcome = value_text(value_get(line, "outcome"));
    if (numbered) {
        say("  -- sample %.0f", value_number(value_get(line, "sample")));
        print_scores(run, value_get(line, "sample_scores"), true);
    }
    print_question(line, heading, limit);
    print_passages(passages_between(line, &memory), limit);
    if (value_get(line, "turns"))
        print_references(line, limit);
    print_member("reasoning", value_get(line, "reasoning"), limit);
    print_member("output", sample_output(line), limit);
    print_passages(passages_of_calls(line, &memory), limit);
    print_member("answer", sample_answer(line), limit);
    print_member("choices", value_get(line, "loglikelihoods"), limit);
    if (!g_str_equal(outcome, "scored"))
        print_text("verdict", outcome, limit);

    const value *detail = sample_detail(line);
    if (detail)
        print_member("why", detail, limit);
    else if (!numbered)
        print_score_parts(run, value_get(line, "scores"));
    for (size_t i = 0; value_is(marks, VALUE_MAP) && i < marks->size; i++) {
        g_autofree char *text = format_mark(&marks->members[i], line);
        print_text(marks->keys[i], text, limit);
    }
}

/* In ASCII, so that no text in it can drive a terminal. jansson would round a big integer. */
static void print_json(const value *line) {
    g_autoptr(GString) json = g_string_new(NULL);
    value_append_json(json, line);
    for (const char *at = json->str; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (c < 0x7F)
            (void)putchar(*at);
        else if (c < 0x10000)
            (void)printf("\\u%04X", c);
        else
            (void)printf("\\u%04X\\u%04X", 0xD800 + ((c - 0x10000) >> 10), 0xDC00 + (c & 0x3FF));
    }
    (void)putchar('\n');
}

/* ---- Which items and samples ---------------------------------------------------------------- */

struct show {
    const struct show_request *request;
    sample_index *index;
};

/* A verdict that no sample has is no mistake, but a name that is no verdict is. */
static bool check_verdict(const struct show *self, GError **error) {
    const char *wanted = self->request->verdict;
    if (!wanted)
        return true;
    g_autoptr(json_t) known =
        json_pack("{sn sn sn sn sn}", "passed", "wrong", "failed", "timed_out", "compile_error");
    for (enum sample_status status = SAMPLE_OK + 1; status < SAMPLE_STATUS_COUNT; status++)
        json_object_set_new(known, sample_status_name(status), json_null());
    json_object_update(known, self->index->run->verdicts);
    for (size_t i = 0; !json_object_get(known, wanted) && i < self->index->samples->len; i++)
        json_object_set_new(known, sample_index_outcome(self->index, i), json_null());
    g_autofree const char **names = json_keys(known);
    return json_object_get(known, wanted) || fail_unknown(error, "verdict", wanted, names);
}

static bool is_wanted(const struct show *self, size_t sample) {
    const char *wanted = self->request->verdict;
    const char *outcome = sample_index_outcome(self->index, sample);
    if (wanted && g_str_equal(wanted, "wrong"))
        return !g_str_equal(outcome, "passed") && !g_str_equal(outcome, "scored");
    return !wanted || g_str_equal(wanted, outcome);
}

static size_t wanted_samples(const struct show *self, const struct indexed_item *item) {
    size_t count = 0;
    for (size_t sample = item->first; sample < item->first + item->count; sample++)
        count += is_wanted(self, sample);
    return count;
}

/* Leaves the items of the wanted group, however each spells it. */
static bool keep_group(const struct show *self, GPtrArray *items, GError **error) {
    const summary *run = self->index->run;
    if (json_object_size(run->groups) == 0)
        return bad_input(error, "%s has no groups; a task's `group` names their field",
                         run->run_dir);
    const char *wanted = self->request->group, *key = group_spelt(run->groups, wanted);
    g_autofree const char **names = json_keys(run->groups);
    if (!key)
        return fail_unknown(error, "group", wanted, names);
    g_autoptr(json_t) only = json_pack("{sn}", key);
    g_autoptr(json_t) spellings = json_object(); /* each to whether it is the wanted one */
    g_auto(arena) memory = {0};
    guint kept = 0;
    for (guint i = 0; i < items->len; i++) {
        arena_empty(&memory);
        const char *own = sample_index_group(self->index, items->pdata[i], &memory);
        if (own && !json_object_get(spellings, own))
            json_object_set_new(spellings, own, json_boolean(group_spelt(only, own)));
        if (own && json_is_true(json_object_get(spellings, own)))
            items->pdata[kept++] = items->pdata[i];
    }
    g_ptr_array_set_size(items, (gint)kept);
    return true;
}

/* Worst first, unless the best are asked for. An item with no score counts as the worst. */
static int in_order_shown(const void *left, const void *right, void *context) {
    const struct show *self = context;
    const double a = (*(const struct indexed_item *const *)left)->score;
    const double b = (*(const struct indexed_item *const *)right)->score;
    int order = (bool)isnan(b) - (bool)isnan(a);
    if (!isnan(a) && !isnan(b))
        order = ((a > b) - (a < b)) * (self->index->score->lower_is_better ? -1 : 1);
    return self->request->best ? -order : order;
}

static bool print_item(const struct show *self, const struct indexed_item *item, GError **error) {
    const bool json = self->request->json, full = self->request->full;
    const size_t wanted = wanted_samples(self, item);
    const size_t limit = json || full ? wanted : MIN(wanted, USUAL_SAMPLES);
    const size_t characters = full ? SIZE_MAX : USUAL_TEXT;
    g_auto(arena) for_heading = {0};
    const value *heading = NULL;
    for (size_t sample = item->first, shown = 0; shown < limit; sample++) {
        if (!is_wanted(self, sample))
            continue;
        g_auto(arena) memory = {0};
        const value *line =
            sample_index_line(self->index, sample, heading ? &memory : &for_heading, error);
        if (!line)
            return false;
        if (shown++ == 0) {
            heading = line;
            if (!json)
                print_heading(self->index, line, characters);
        }
        if (json)
            print_json(line);
        else
            print_sample(self->index, line, heading, item->count > 1, characters);
    }
    if (limit < wanted)
        say("  -- and %zu more; --full shows them\n", wanted - limit);
    return true;
}

bool show_items(const summary *run, const struct show_request *request, GError **error) {
    const struct score *wanted = request->metric
                                     ? summary_require_score(run, request->metric, error)
                                     : summary_score_at(run, 0);
    g_autoptr(sample_index) index =
        wanted ? sample_index_read(run, wanted, request->ids, error) : NULL;
    if (!index)
        return false;
    if (request->metric && index->score != wanted)
        return bad_input(error, "%s gives no score to a single item; choose another metric",
                         request->metric);
    if (sample_index_is_pass_or_fail(index))
        sample_index_judge_by_scores(index);
    struct show self = {request, index};
    if (!check_verdict(&self, error))
        return false;

    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < index->items->len; i++)
        if (wanted_samples(&self, sample_index_item(index, i)) > 0)
            g_ptr_array_add(chosen, (void *)sample_index_item(index, i));
    if (request->group && !keep_group(&self, chosen, error))
        return false;
    g_ptr_array_sort_with_data(chosen, in_order_shown, &self);
    const size_t usual = MAX(USUAL_ITEMS, request->ids->len);
    const size_t shown = MIN(chosen->len, request->limit ? request->limit : usual);
    if (!request->json) {
        say("%s / %s: %zu of %u item%s", run->task, run->model, shown, chosen->len,
            PLURAL(chosen->len));
        if (request->group)
            say(" in the group %s", request->group);
        if (request->verdict)
            say(" with the verdict %s", request->verdict);
        static const char *const ends[2][2] = {{"worst", "best"}, {"lowest", "highest"}};
        if (index->score && shown > 1)
            say(", %s %s first", ends[index->score->has_no_direction][request->best],
                index->score->name);
        say("\n");
    }
    for (size_t i = 0; i < shown; i++)
        if (!print_item(&self, chosen->pdata[i], error))
            return false;
    return true;
}
