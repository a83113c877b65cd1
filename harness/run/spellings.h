/*
 * How a file's references and outputs name choices. "2" may be a choice's text or an index, and "B"
 * a letter or the symbol for boron, so each is decided for the whole file and not row by row.
 * The Python package follows the same rules, in _choices.py.
 */
#pragma once

#include "data/join/join.h"
#include "score/scheme.h"
#include "store/sample.h"

/* For `score`, where no task has items: sets the scheme's `keys` and `stray_key`. */
bool spellings_survey_keys(join *files, scheme *rules, GError **error);

/* After the keys are known: sets the scheme's `answers`, or refuses outputs that count from 1 or
 * that could be read in two ways. */
bool spellings_survey_outputs(join *files, const struct file_facts *outputs, scheme *rules,
                              GError **error);

/* A sample's reply; or a copy, where the output alone would be taken for another choice than the
 * file's way gives. So a stored run is read rightly without its file. */
const struct row *spellings_settle(const scheme *rules, const struct sample *sample, arena *memory);
