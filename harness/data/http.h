/* What every HTTP request has in common, whether it fetches data or asks a model. */
#pragma once

#include <curl/curl.h>

/* New: a handle that gives up connecting after a while, and trusts the authorities that the
 * environment names, or else the system's. */
CURL *http_handle_new(void);

/* Words to add to the reason for a failure: how to mend it, or "". */
const char *http_hint(CURLcode result);
