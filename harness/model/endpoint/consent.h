/* Which of the user's keys may go to an address that a shared file, a task or a suite, names. */
#pragma once

#include "model/endpoint/address.h"

/* The path counts too, since one gateway may serve many people's accounts. */
bool same_address(const char *url, const char *other);

/* Whether a gateway could take a field of this --extra-body, which may be NULL, for an address to
 * pass the request on to, key and all. Any header could be taken so. */
bool body_could_reroute(const char *body);

/* The variable whose key goes to this address unasked: its provider's, if that is set; or NULL. */
const char *providers_variable(const char *url, const struct dialect *dialect);

/* Whether --allow-key has this pair. */
bool key_is_allowed(const char *variable, const char *url, const GPtrArray *allowed);

/* Sets the error that asks for that pair. `sender` is "task" or "suite". */
bool fail_unallowed_key(const char *sender, const char *variable, const char *url, GError **error);
