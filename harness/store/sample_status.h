/* How a sample is counted. */
#pragma once

/* Those before SAMPLE_ERROR are the model's doing, and are scored as they stand. */
enum sample_status {
    SAMPLE_OK,
    SAMPLE_EMPTY,
    SAMPLE_TRUNCATED,
    SAMPLE_UNPARSED,
    SAMPLE_ERROR,
    SAMPLE_MISSING,
    SAMPLE_STATUS_COUNT
};

/* Its key in `counts`. */
static inline const char *sample_status_name(enum sample_status status) {
    static const char *const names[] = {"ok", "empty", "truncated", "unparsed", "error", "missing"};
    return names[status];
}
