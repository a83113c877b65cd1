/*
 * Times the library's C interface for the benchmarks:
 *
 *     time-library PREDICTIONS REFERENCES METRIC...
 *
 * The files hold NUL-terminated texts. It prints the seconds that one evaluator took, from its
 * creation to its result, and then each metric's value.
 */
#include "textmetrics.h"

#include <glib.h>
#include <stdio.h>

struct texts {
    char *bytes;
    GArray *texts;
};

static void texts_clear(struct texts *self) {
    g_free(self->bytes);
    g_array_unref(self->texts);
}

static struct texts read_texts(const char *path) {
    struct texts self = {.texts = g_array_new(false, false, sizeof(tm_text))};
    size_t size = 0;
    if (!g_file_get_contents(path, &self.bytes, &size, NULL))
        g_error("cannot read %s", path);
    for (size_t start = 0; start < size;) {
        tm_text text = {self.bytes + start, strlen(self.bytes + start)};
        g_array_append_val(self.texts, text);
        start += text.size + 1;
    }
    return self;
}

static void time_metrics(const char *const *metrics, size_t count, const tm_batch *batch) {
    tm_settings settings = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE),
                            .compat = true};
    tm_error error;
    gint64 start = g_get_monotonic_time();
    tm_evaluator *evaluator = tm_evaluator_new(metrics, count, &settings, &error);
    bool added = evaluator && tm_evaluator_add(evaluator, batch, &error);
    const tm_result *result = added ? tm_evaluator_finish(evaluator, &error) : NULL;
    if (!result)
        g_error("%s", error.message);
    printf("%f\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    for (size_t i = 0; i < count; i++)
        printf("%.17g\n", result->scores[i].value);
    tm_evaluator_free(evaluator);
}

int main(int argc, char **argv) {
    if (argc < 4)
        g_error("usage: time-library PREDICTIONS REFERENCES METRIC...");
    struct texts predictions = read_texts(argv[1]), references = read_texts(argv[2]);
    g_assert(predictions.texts->len == references.texts->len);
    tm_batch batch = {.items = predictions.texts->len};
    batch.columns[TM_PREDICTION].texts = (const tm_text *)predictions.texts->data;
    batch.columns[TM_REFERENCE].texts = (const tm_text *)references.texts->data;
    time_metrics((const char *const *)argv + 3, (size_t)argc - 3, &batch);
    texts_clear(&predictions);
    texts_clear(&references);
    return EXIT_SUCCESS;
}
