/* A score's signature says how it was computed, in parts: KEY:VALUE|KEY:VALUE. */
#pragma once

/* New: what follows "KEY:", or NULL. */
char *signature_value(const char *signature, const char *key);

/* New: the parts that begin with a match of a regular expression. */
char *signature_parts(const char *signature, const char *pattern);

/* New: all parts but the extractor's. */
char *without_extractor(const char *signature);
