#include "views/report/item_choice.h"

#include "base/terminal.h"
#include "views/report/page.h"
#include "store/summary.h"

#include <math.h>

enum { MOST_ITEMS = 2000, MOST_REFERENCES = 16, TEXT_CHARACTERS = 6000, USUAL_SAMPLES = 2 };

/* NaN when the run has no score for the item by the board's metric. */
static double item_score(const struct board_samples *board, size_t run, size_t item) {
    const samples *own = board->runs[run];
    const bool alike = own && g_strcmp0(own->metric, board->first->metric) == 0;
    return alike && item < own->items->len ? samples_item(own, item)->score : NAN;
}

/* ---- One item ------------------------------------------------------------------------------- */

static json_t *text_json(const json_t *cell) {
    g_autofree char *whole = sample_text(cell);
    g_autofree char *text = whole ? shorten(whole, TEXT_CHARACTERS) : NULL;
    return text ? json_string(text) : NULL;
}

static json_t *sample_json(const samples *run, size_t index) {
    g_autoptr(json_t) line = samples_get(run, index, NULL);
    const json_t *output = json_at(line, json_at(line, "output") ? "output" : "loglikelihoods");
    return json_pack("{sO sO so* so* so*}", "sample", json_at(line, "sample"), "outcome",
                     json_at(line, "outcome"), "output", text_json(output), "answer",
                     text_json(json_at(line, "answer")), "detail",
                     text_json(json_at(line, "detail")));
}

/* The first few samples, and the first that ended in each other way. */
static json_t *output_json(const struct board_samples *board, size_t run, size_t index) {
    const samples *own = board->runs[run];
    if (!own || index >= own->items->len)
        return json_null();
    const struct sample_item *item = samples_item(own, index);
    json_t *shown = json_array();
    for (size_t line = item->first; line < item->first + item->count; line++)
        if (json_array_size(shown) < USUAL_SAMPLES ||
            !json_list_find(shown, "outcome", own->outcomes->pdata[line]))
            json_array_append_new(shown, sample_json(own, line));
    return json_pack("{so sI so}", "score", json_finite(item_score(board, run, index)), "count",
                     (json_int_t)item->count, "samples", shown);
}

static json_t *item_json(const struct board_samples *board, size_t index) {
    g_autoptr(json_t) line =
        samples_get(board->first, samples_item(board->first, index)->first, NULL);
    g_autoptr(json_t) cells = sample_references(line);
    json_t *references = json_array(), *outputs = json_array();
    for (size_t i = 0; i < MIN(json_array_size(cells), MOST_REFERENCES); i++)
        json_array_append_new(references, text_json(json_array_get(cells, i)));
    for (size_t run = 0; run < board->count; run++)
        json_array_append_new(outputs, output_json(board, run, index));
    return json_pack("{ss so* so so}", "id", board->first->ids->pdata[index], "prompt",
                     text_json(json_at(line, "prompt")), "references", references, "outputs",
                     outputs);
}

/* ---- Which items ---------------------------------------------------------------------------- */

enum reason { DISAGREEMENT, DIFFICULTY, SPREAD, REASON_COUNT };

struct candidate {
    size_t item;
    double claims[REASON_COUNT]; /* the greater, the sooner it is taken */
};

static struct candidate weigh(const struct board_samples *board, size_t item, double direction) {
    double sum = 0, squares = 0, count = 0;
    for (size_t run = 0; run < board->count; run++) {
        const double score = item_score(board, run, item);
        if (isfinite(score)) {
            sum += score;
            squares += score * score;
            count++;
        }
    }
    const double mean = sum / fmax(count, 1);
    /* Multiples of the golden ratio fall evenly, however few of them are taken. */
    const double spread = fmod((double)item * 0.6180339887498949, 1);
    return (struct candidate){item,
                              {squares / fmax(count, 1) - mean * mean, -direction * mean, spread}};
}

static int strongest_first(const void *left, const void *right, void *reason) {
    const double a = ((const struct candidate *)left)->claims[GPOINTER_TO_INT(reason)];
    const double b = ((const struct candidate *)right)->claims[GPOINTER_TO_INT(reason)];
    return (a < b) - (a > b);
}

/* New: every item, once for each reason, in the order of taking. */
static size_t *taking_order(const struct board_samples *board) {
    const size_t total = board->first->items->len;
    const double direction = board->first->metric ? metric_direction(board->first->metric) : 1;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (size_t item = 0; item < total; item++) {
        const struct candidate candidate = weigh(board, item, direction);
        g_array_append_val(candidates, candidate);
    }
    size_t *order = g_new(size_t, total * REASON_COUNT);
    for (int reason = REASON_COUNT; reason-- > 0;) {
        g_array_sort_with_data(candidates, strongest_first, GINT_TO_POINTER(reason));
        for (size_t i = 0; i < total; i++)
            order[i * REASON_COUNT + reason] = g_array_index(candidates, struct candidate, i).item;
    }
    return order;
}

json_t *select_items(const struct board_samples *board, size_t budget) {
    const size_t total = board->first->items->len;
    g_autofree size_t *order = taking_order(board);
    g_autofree json_t **taken = g_new0(json_t *, total);
    for (size_t i = 0, count = 0, spent = 0; i < total * REASON_COUNT && count < MOST_ITEMS; i++) {
        if (taken[order[i]])
            continue;
        g_autoptr(json_t) item = item_json(board, order[i]);
        spent += report_page_cost(item);
        if (spent > budget)
            break;
        taken[order[i]] = g_steal_pointer(&item);
        count++;
    }
    json_t *list = json_array();
    for (size_t item = 0; item < total; item++)
        if (taken[item])
            json_array_append_new(list, taken[item]);
    return list;
}
