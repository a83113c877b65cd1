/* Keys, wherever the user put them, and their removal from all that is shown or stored. */
#pragma once

#include "base/json.h"
#include "model/endpoint/endpoint_options.h"

#define HIDDEN "[hidden]"

typedef struct secrets secrets;

secrets *secrets_new(void);
void secrets_free(secrets *self);

/* A credential is hidden everywhere. What is only private, such as a team's name in a header, is
 * left in a model's answer unless it looks like a key. Both take NULL. */
void secrets_add(secrets *self, const char *text);
void secrets_add_private(secrets *self, const char *text);

/* Adds the value of "Name: value", as whichever it is, unless the header is a public one. */
void secrets_add_header(secrets *self, const char *header);
bool is_public_header(const char *header);

/* Whether the argument of --api-key-env is safe to repeat: a common slip is to give the key. */
bool names_variable(const char *text);

/* Adds each string, at any depth of a request's body, whose name is a credential's. */
void secrets_add_from(secrets *self, const json_t *body);

/* Whether a header, parameter or field of this name is likely to hold a key. */
bool names_credential(const char *name);

/* New: a message without the secrets. */
char *secrets_hide(const secrets *self, const char *text);

/* Hides the fields, at any depth, that secrets_add_from would add. */
void secrets_hide_fields(json_t *body);

enum secret_scope { CREDENTIALS, ALL_SECRETS };

/* Removes them from the strings within an object or list, and returns whether there were any. Those
 * that could be words or numbers, such as the EMPTY that local servers take for a key, are left: a
 * model may have written them. */
bool secrets_hide_within(const secrets *self, enum secret_scope scope, json_t *container);

/* New: a list of the arguments, with keys in headers, addresses and bodies hidden. */
json_t *command_without_secrets(int argc, char **argv, const struct server_options *servers);
