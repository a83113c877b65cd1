/* For the suites that run code tasks through the command line. */
#pragma once

#include "support/test.h"

/* Writes outputs.jsonl: each text, up to a NULL, is a sample of the item "a". */
void write_outputs(const char *const *texts);

/* New: the lines of a JSON Lines file, which may be gzipped, as a list. */
json_t *read_json_lines(const char *path);

/* New: the lines of samples.jsonl, once `assay run` has succeeded with these arguments. */
json_t *run_samples(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Runs task.yaml on the texts, and asserts their verdicts, which are separated by spaces. */
void assert_verdicts(const char *options, const char *const *texts, const char *verdicts);

#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Keeps what toolchains build once in the build folder, for all tests. */
void share_toolchain_cache(void);
