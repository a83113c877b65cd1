/* Tasks for the fake model, and `assay run` against a fake server. */
#pragma once

#include "support/fake_model.h"
#include "support/test.h"

/* Writes sums.yaml, whose item i, from 0, asks "i + 1" after `padding` words. The fake model gets
 * three in four right. `more` is added to the file. */
void write_sums(size_t count, size_t padding, const char *more);

/* Writes t.yaml, with these keys and exact_match, and its i.jsonl as write_json does. */
void write_matching_task(const char *rows, const char *keys);

/* New: the command that runs a task against the server, as model "m". */
char *fake_command(const fake_server *server, const char *task, const char *options);

/* New: the summary of that command, which must succeed. */
json_t *fake_run(const fake_server *server, const char *task, const char *options);

/* Asserts that it fails, as assert_fails does. */
void fake_run_fails(const fake_server *server, const char *task, const char *options, int status,
                    const char *message);

/* How many requests the server has had since they were last counted or taken, other than the
 * question whether it is llama-server. */
size_t fake_request_count(fake_server *server);

/* New: a list of the lines of every log of outputs in the results folder. */
json_t *stored_outputs(void);

/* Asserts that the value at a path equals some JSON, which is written with ' for ". */
void assert_json_at(const json_t *value, const char *path, const char *expected);

/* New: JSON that is written with ' for ". */
json_t *quoted_json(const char *text);
