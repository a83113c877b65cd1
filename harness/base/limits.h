/* Limits on input, each set above what real data needs. docs/limits.md lists them for users. */
#pragma once

enum {
    LIMIT_ROW_BYTES = 64 << 20,
    LIMIT_DOCUMENT_BYTES = 256 << 20, /* a JSON file that must be parsed whole */
    LIMIT_JSON_VALUES = 10000000,     /* in such a file, or in a row */
    LIMIT_REPLY_BYTES = 64 << 20,
    LIMIT_TASK_BYTES = 4 << 20,
    LIMIT_COLUMNS = 100000,     /* of a table */
    LIMIT_BLANK_ROWS = 2000000, /* one after another; a spreadsheet has about a million rows */
    LIMIT_NESTING = 64,
    LIMIT_YAML_NODES = 200000,     /* with aliases expanded */
    LIMIT_REGEX_STEPS = 100000000, /* characters that a pattern visits in one text */
    LIMIT_SCHEMA_STEPS = 50000000, /* comparisons that a schema makes in one answer */
    LIMIT_JQ_SECONDS = 3,          /* of one expression on one row */
    LIMIT_JQ_BYTES = 512 << 20,
    LIMIT_SAMPLES = 100000,   /* of one item */
    LIMIT_TOKENS = 100000000, /* of a reply or a window */
    LIMIT_CONCURRENCY = 16384,
    LIMIT_SUITE_RUNS = 10000, /* tasks times variants times models, in one command */
    LIMIT_JOBS = 1024,
    LIMIT_CODE_SECONDS = 86400,
    LIMIT_CODE_MEMORY_MB = 1 << 24,
    LIMIT_CODE_OUTPUT_BYTES = 2 << 20,
    LIMIT_CODE_SUPPORT_BYTES = 32 << 20,
    LIMIT_CODE_SUPPORT_FILES = 1000,
    LIMIT_CASE_BYTES = 256 << 20, /* of one case in a text that lists them */
    LIMIT_UNPACKED_MB = 2048,     /* of all the cases in a packed text */
};
