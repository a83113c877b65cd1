/* Whether an output's final answer is the reference, as mathematics. */
#include "metrics/families.h"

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

/* Each answer is compared with the first of every kind seen so far. */
static bool sort_answers(tm_slice *slice, size_t first_row, size_t count, uint32_t *kinds) {
    const tm_text *outputs = tm_slice_texts(slice, TM_PREDICTION) + first_row;
    tm_maths *maths = *slice->scratch;
    tm_arena_empty(&maths->arena);
    size_t at = tm_row_start(slice, TM_REFERENCE, first_row);
    tm_math_answer reference = {0};
    if (tm_row_size(slice, TM_REFERENCE, first_row) > 0)
        reference.text = tm_reference_answer(tm_slice_references(slice)[at]);
    tm_math_answer *seen = tm_arena_alloc(&maths->arena, count, sizeof *seen);
    for (uint32_t i = 0, known = 0; seen && i < count; i++) {
        tm_math_answer *answer = &seen[known];
        *answer = tm_read_math_output(maths, outputs[i], &reference);
        uint32_t kind = 0;
        while (kind < known && !tm_same_math_answer(maths, answer, &seen[kind]) &&
               !tm_same_math_answer(maths, &seen[kind], answer))
            kind++;
        kinds[i] = answer->text.size ? kind : TM_NO_ID;
        known += kinds[i] == known;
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
