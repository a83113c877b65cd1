/* The most that the library takes. Input past a limit is a TM_ERROR_INPUT. See docs/limits.md. */
#pragma once

enum {
    TM_MAX_GROUPS = 20000,            /* printing takes about 2 kB for each metric of each group */
    TM_MAX_CLASSES = 100000,          /* accuracy keeps no classes, and has no limit */
    TM_MAX_TEXT_CHARACTERS = 1000000, /* exact_match and contains have no limit */
    TM_MAX_TEXT_WORDS = 100000, /* for rougeLsum and ROUGE-S, which are the slowest on long texts */
    TM_MAX_JOBS = 1024          /* more are not refused, but not started either */
};

/* Time grows with the square of these. They are macros so that a fixed message can quote them. */
#define TM_MAX_SILHOUETTE_POINTS 200000
#define TM_MAX_CLUSTERS 20000 /* for davies_bouldin */

#define TM_QUOTE(limit) TM_QUOTE_DIGITS(limit)
#define TM_QUOTE_DIGITS(digits) #digits
