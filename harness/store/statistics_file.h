/*
 * A run's per-item statistics, from which any selection of its items can be scored again without
 * the outputs. The file is JSON Lines, with a line for each measure so that a reader parses only
 * what it needs:
 *
 *     {"format":1,"n":2,"metrics":["rouge1"],"settings":{...}}
 *     {"ids":["a","b"],"groups":["x","y"]}
 *     {"metric":"rouge1","columns":{NAME:{"numbers":[],"texts":[],"offsets":[]}}}
 *
 * Unless every measure is the library's metric of that name under those settings, the first line
 * also has `meters`, the settings of each, and `measures`, a {metric, meter} for each of `metrics`.
 *
 * A column is a tm_column. Numbers read back exactly: NaN is null, infinities "inf" and "-inf".
 * A line can hold millions of values, so it is written and read a piece at a time.
 */
#pragma once

#include "base/value.h"
#include "store/summary.h"

/* The statistics were kept, and are finished. */
bool statistics_write(const statistics *kept, const char *path, GError **error);

/* Some measures of a run, as they are stored. */
typedef struct statistics_file {
    statistics *blank; /* of those measures, with no items; a caller may take it */
    size_t count;      /* of items */
    struct item_tables items;
    arena memory;
} statistics_file;

/* Reads the file that the summary's `run_dir` and `statistics_file` name. `names` ends with NULL.
 * Without `identified`, ids and groups are left unread. */
statistics_file *statistics_file_read(const summary *run, const char *const *names, bool identified,
                                      GError **error);
void statistics_file_free(statistics_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(statistics_file, statistics_file_free)

/* The same, as finished statistics of all the items. */
statistics *statistics_read(const summary *run, const char *const *names, bool identified,
                            GError **error);

/* The same, with signatures that leave out the extractor. How an answer is found goes with its
 * prompt, so a task's variants can be tested in pairs though they differ in that. Whoever calls it
 * has made sure that any other runs agree in it. */
statistics *statistics_read_to_pair(const summary *run, const char *const *names, bool identified,
                                    GError **error);
