/* Stored runs whose every item's score is known, for the commands that read results. */
#pragma once

#include "support/test.h"

/* Writes the task NAME.yaml. Item i has the id "q<i>", the answer "yes" and the group "even" or
 * "odd". Its metrics are exact_match and levenshtein. */
void write_quiz(const char *name, size_t count);

/* Writes outputs, a mark for each item: '1' is "yes", '0' is "no", 'e' is empty, 't' is truncated,
 * and '-' has none. */
void write_answers(const char *path, const char *marks);

/* New: the summary of a run of those answers, which must succeed. */
json_t *run_quiz(const char *name, const char *model, const char *marks, const char *options);

/* The same, for when only the stored run matters. */
void store_quiz(const char *name, const char *model, const char *marks, const char *options);

/* Gives the quiz NAME.yaml one few-shot example, which asks about this number. Another call changes
 * the example and nothing else. */
void write_quiz_example(const char *name, int number);

/* Stores a live run of a quiz, on a server that says "yes" to all and names itself `served`. */
void ask_quiz(const char *name, const char *model, const char *served, const char *options);

/* Writes the task code.yaml, of two items with the scorers `unit` and `strict`, and the outputs
 * code.jsonl, with two samples of each item. `unit` passes three samples and `strict` one. */
void write_code_quiz(void);

/* Asserts that a command exits with status 0. */
#define assert_succeeds(command) assert_fails(command, 0, "")

/* Asserts a value's JSON, written with ' for ". */
void assert_json(const json_t *value, const char *expected);
