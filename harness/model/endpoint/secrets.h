/* Keys, wherever the user put them, and their removal from all that is shown or stored. */
#pragma once

#include "base/json.h"

#define HIDDEN "[hidden]"

typedef struct secrets secrets;

secrets *secrets_new(void);
void secrets_free(secrets *self);

void secrets_add(secrets *self, const char *value);

/* Adds each string, at any depth of a request's body, whose name is a credential's. */
void secrets_add_from(secrets *self, const json_t *body);

/* Whether a header, parameter or field of this name is likely to hold a key. */
bool names_credential(const char *name);

/* New: a message without the secrets. */
char *secrets_hide(const secrets *self, const char *text);

/* Hides the fields, at any depth, that secrets_add_from would add. */
void secrets_hide_fields(json_t *body);

/* Removes them from the strings within an object or list. Those that could be words or numbers,
 * such as the EMPTY that local servers take for a key, are left: a model may have written them. */
void secrets_hide_within(const secrets *self, json_t *container);
