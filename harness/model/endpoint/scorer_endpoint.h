/*
 * The endpoint of a scorer: what its section of the task says, over the --judge- options.
 *
 * A task file may be a stranger's. So an address that only the task names gets nothing that the
 * user gave for another, and a key goes where the task says only under --allow-key. A provider's
 * usual key still goes to that provider.
 */
#pragma once

#include "model/endpoint/endpoint.h"
#include "task/section.h"

/* Rows for a scorer's table of keys. They are named as the options are. */
#define ENDPOINT_KEYS                                                                              \
    {"model", KEY_TEXT}, {"base_url", KEY_TEXT}, {"api", KEY_TEXT}, {"api_key_env", KEY_TEXT},     \
        {"header", KEY_TEXT | KEY_LIST}, {"extra_body", KEY_MAP}, {"input_price", KEY_NUMBER},     \
        {"cached_input_price", KEY_NUMBER}, {                                                      \
        "output_price", KEY_NUMBER                                                                 \
    }

bool is_endpoint_key(const char *key);

/* For a scorer's check_section. It refuses a key that is written in the task, since the task's
 * file is stored with every run. */
bool scorer_endpoint_check(const struct section *section, GError **error);

/* New. `dialect` is NULL for the one that `api` names. It borrows the arena's memory, the section
 * and the options. Fails when neither the section nor the options name a model and a server. */
endpoint *scorer_endpoint(const struct section *section, const struct server_options *servers,
                          const struct dialect *dialect, arena *memory, GError **error);

/* Whether an option, such as "judge-api" or "allow-key", has a bearing on that endpoint. */
bool scorer_endpoint_heeds(const struct section *section, const struct server_options *servers,
                           const char *option);
