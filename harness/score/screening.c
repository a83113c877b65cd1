#include "score/screening.h"

#include "score/columns.h"

#include <pthread.h>

/* No text this short is past a metric's limit. */
enum { SAFE_BYTES = 100000 };

struct screen {
    const scheme *rules;
    statistics *meters;
    bool all_words;
    pthread_mutex_t lock; /* an evaluator serves one thread at a time */
    gint *takes_words; /* for each meter: it has taken a text that is no number, so it takes any */
};

screen *screen_new(const scheme *rules, statistics *meters, bool all_words) {
    screen *self = g_new0(screen, 1);
    *self = (screen){rules, meters, all_words, .takes_words = g_new0(gint, meters->meters->len)};
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

void screen_free(screen *self) {
    statistics_free(self->meters);
    pthread_mutex_destroy(&self->lock);
    g_free(self->takes_words);
    g_free(self);
}

static bool is_number(const value *text) {
    char *end = NULL;
    double number = g_ascii_strtod(text->text, &end);
    return text->size > 0 && end == text->text + text->size && number - number == 0;
}

/* Returns whether the meter took the sample. It need not fail for the answer's sake. */
static bool try_alone(screen *self, size_t meter, const struct binding *bound, struct marked *chunk,
                      struct sample *sample) {
    tm_evaluator *evaluator = g_array_index(self->meters->meters, struct meter, meter).evaluator;
    struct scored_samples alone = {&(const struct sample *){sample}, (size_t[]){0, 1}, 1};
    tm_batch batch;
    if (!fill_batch(self->rules, bound, tm_evaluator_roles(evaluator), chunk, &alone, &batch, NULL))
        return false;
    tm_error problem;
    pthread_mutex_lock(&self->lock);
    bool taken = tm_evaluator_score_item(evaluator, &batch, &problem);
    pthread_mutex_unlock(&self->lock);
    if (!taken && problem.status == TM_ERROR_INPUT && problem.role == TM_PREDICTION)
        sample_fail(sample, problem.message, &chunk->chunk.memory);
    return taken || problem.role == TM_ROLE_COUNT || problem.role == TM_VERDICT;
}

void screen_chunk(screen *self, struct marked *chunk) {
    struct sample *samples = chunk->chunk.samples, *end = samples + chunk->chunk.count;
    for (size_t meter = 0; meter < self->meters->meters->len; meter++) {
        const struct meter *each = &g_array_index(self->meters->meters, struct meter, meter);
        if (!(tm_evaluator_roles(each->evaluator) & TM_ROLE(TM_PREDICTION)))
            continue;
        const struct binding *bound = meter_binding(self->rules, self->meters, meter);
        size_t reader = bound->reads;
        const extractor *extract = self->rules->extractors->pdata[reader];
        bool all_words = self->all_words || extract->kind->find;
        bool takes_words = g_atomic_int_get(&self->takes_words[meter]);
        for (struct sample *sample = samples; sample < end; sample++) {
            const value *answer = marked_reading(chunk, reader, sample).answer;
            if (!value_is(answer, VALUE_TEXT) || sample->status >= SAMPLE_ERROR)
                continue;
            bool words =
                !takes_words && (all_words || sample->transcript.sent) && !is_number(answer);
            if (!words && answer->size <= SAFE_BYTES)
                continue;
            if (try_alone(self, meter, bound, chunk, sample) && words) {
                takes_words = true;
                g_atomic_int_set(&self->takes_words[meter], true);
            }
        }
    }
}
