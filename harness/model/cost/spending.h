/*
 * --max-cost: what the command has spent, on every endpoint and thread. Replies that are reused
 * cost nothing.
 *
 * A request's cost is known only from its reply. So one goes beside others only while the limit
 * covers the most that all of them could cost; near the limit they go one at a time, for as long as
 * it covers the dearest so far.
 */
#pragma once

#include "model/cost/price.h"

/* Refuses a limit for an endpoint whose prices are not known. */
bool spending_check(const endpoint *target, bool has_output, GError **error);

/* What is set aside for one request. Zeroed, it holds nothing. */
struct reservation {
    bool is_held;
    double cost, input_tokens;
    double most_output_tokens; /* NaN with no limit */
};

enum leave { LEAVE_GIVEN, LEAVE_LATER, LEAVE_REFUSED };

/* Whether a request may be sent. With no limit it always may. */
enum leave spending_reserve(const endpoint *target, enum route route, const json_t *body,
                            struct reservation *held);

/* Replaces a reservation by what the reply cost. `reply` is NULL for a request that failed. */
void spending_settle(const endpoint *target, struct reservation *held, const json_t *reply);

/* New: why a request was refused. */
char *spending_refusal(const endpoint *target);
