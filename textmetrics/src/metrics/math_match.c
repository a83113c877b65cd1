/* Whether an output's final answer is the reference, as mathematics. */
#include "metrics/families.h"

#include "base/utf8.h"
#include "maths/answer.h"
#include "maths/final_answer.h"

#include <stdlib.h>

static tm_maths *workspace_of(tm_slice *slice) {
    if (!*slice->scratch && !(*slice->scratch = calloc(1, sizeof(tm_maths))))
        tm_slice_out_of_memory(slice);
    return *slice->scratch;
}

static void free_workspace(void *scratch) {
    tm_maths_release(scratch);
    free(scratch);
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    (void)count;
    const tm_text *outputs = tm_slice_texts(slice, TM_PREDICTION);
    const tm_text *references = outputs ? tm_slice_references(slice) : NULL;
    tm_maths *maths = references ? workspace_of(slice) : NULL;
    for (size_t row = 0; maths && row < slice->rows; row++) {
        size_t end = tm_row_start(slice, TM_REFERENCE, row + 1);
        bool right = false;
        tm_arena_empty(&maths->arena);
        for (size_t i = tm_row_start(slice, TM_REFERENCE, row); i < end && !right; i++) {
            tm_math_answer reference = {tm_reference_answer(references[i])};
            tm_math_answer answer = tm_read_math_output(maths, outputs[row], &reference);
            right = tm_same_math_answer(maths, &answer, &reference);
        }
        if (maths->arena.failed)
            return tm_slice_out_of_memory(slice);
        requests->stats[row] = right;
    }
    return maths;
}

struct ballot {
    tm_math_answer answer;
    size_t row;
};

static int shortest_first(const void *left, const void *right) {
    tm_text a = ((const struct ballot *)left)->answer.text,
            b = ((const struct ballot *)right)->answer.text;
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size) : tm_text_order(a, b);
}

/* Each answer is compared with the first of every kind seen so far. 25% equals both 25 and 0.25, so
 * the kinds depend on which comes first: sorting keeps the samples' own order out of it. */
static bool sort_answers(tm_slice *slice, size_t first_row, size_t count, uint32_t *kinds) {
    const tm_text *outputs = tm_slice_texts(slice, TM_PREDICTION) + first_row;
    tm_maths *maths = *slice->scratch;
    tm_arena_empty(&maths->arena);
    size_t at = tm_row_start(slice, TM_REFERENCE, first_row);
    tm_math_answer reference = {0};
    if (tm_row_size(slice, TM_REFERENCE, first_row) > 0)
        reference.text = tm_reference_answer(tm_slice_references(slice)[at]);
    struct ballot *ballots = tm_arena_alloc(&maths->arena, count, sizeof *ballots);
    if (!ballots)
        return tm_slice_out_of_memory(slice);
    for (size_t i = 0; i < count; i++)
        ballots[i] = (struct ballot){tm_read_math_output(maths, outputs[i], &reference), i};
    qsort(ballots, count, sizeof *ballots, shortest_first);
    /* The first of each kind moves to the front. */
    for (uint32_t i = 0, known = 0; i < count; i++) {
        tm_math_answer *answer = &ballots[i].answer;
        uint32_t kind = tm_math_answer_votes(maths, answer, &reference) ? 0 : TM_NO_ID;
        while (kind < known && !tm_same_math_answer(maths, answer, &ballots[kind].answer) &&
               !tm_same_math_answer(maths, &ballots[kind].answer, answer))
            kind++;
        kinds[ballots[i].row] = kind;
        if (kind == known)
            ballots[known++].answer = *answer;
    }
    return !maths->arena.failed || tm_slice_out_of_memory(slice);
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    (void)metric;
    tm_sign(signature, "rules", "1");
}

static const tm_descriptor metrics[] = {
    {{"math_match", "answer",
      "Share of outputs whose final answer equals a reference as mathematics",
      "an output and its references", "0 to 1", .roles = TM_PREDICTION_AND_REFERENCE,
      .passes_or_fails = true},
     .high = 1,
     .worst = TM_WORST_ZEROS,
     TM_STATS("right"),
     .sign = sign},
};

const tm_family tm_math_family = {metrics, TM_COUNT(metrics), measure, free_workspace,
                                  .sort_answers = sort_answers};
