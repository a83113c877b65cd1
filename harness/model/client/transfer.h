/* One HTTP request and its reply, on a libcurl handle that is used again and again. */
#pragma once

#include "model/client/fault.h"
#include "model/endpoint/endpoint.h"

#include <curl/curl.h>

typedef struct transfer transfer;

/* `owner` becomes the handle's CURLOPT_PRIVATE. */
transfer *transfer_new(const endpoint *target, void *owner);
void transfer_free(transfer *self);

/* Readies the handle to POST the body, or to GET when that is NULL. */
CURL *transfer_prepare(transfer *self, enum route route, const json_t *body);

/* After a redirect within the same server: readies the handle to repeat the request there. */
CURL *transfer_follow(transfer *self);

/* New: the reply's body, when it is whole, is JSON and carries no error. Else sets the fault. */
json_t *transfer_finish(transfer *self, CURLcode result, struct fault *fault);

/* The seconds that the server asked us to wait, or NaN. */
double transfer_wait_hint(const transfer *self);
