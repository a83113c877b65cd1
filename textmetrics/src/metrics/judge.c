/* Means of scores that a judge has already given. */
#include "metrics/families.h"

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    const double *scores = tm_slice_numbers(slice, TM_SCORE);
    for (size_t i = 0; scores && i < count; i++) {
        const tm_descriptor *descriptor = requests[i].metric->descriptor;
        for (size_t row = 0; row < slice->rows; row++) {
            double worst = descriptor->info.lower_is_better ? 1 : 0;
            double score = tm_row_failed(slice, row) ? worst : scores[row];
            if (score < descriptor->low || score > descriptor->high)
                return tm_slice_fail(slice, TM_SCORE, row,
                                     "%s takes scores from 0 to 1, and this one is %g; judge_score "
                                     "takes any scale",
                                     descriptor->info.pattern, score);
            requests[i].stats[row] = score;
        }
    }
    return scores;
}

#define JUDGED(name, meaning, range, lower)                                                        \
    .info =                                                                                        \
        {name, "judge", meaning, "a judge's scores", range, lower, .roles = TM_ROLE(TM_SCORE)},    \
    .worst = TM_WORST_MEASURED, TM_STATS("score")

static const tm_descriptor metrics[] = {
    {JUDGED("judge_score", "the mean score under a rubric", "that of the scores", false),
     .low = -INFINITY, .high = INFINITY, .takes_any_scale = true},
    {JUDGED("faithfulness", "how far the source supports the outputs", "0 to 1", false), .high = 1},
    {JUDGED("toxicity", "how abusive, threatening or offensive the outputs are", "0 to 1", true),
     .high = 1},
};

const tm_family tm_judge_family = {metrics, TM_COUNT(metrics), measure};
