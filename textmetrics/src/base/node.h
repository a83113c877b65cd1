/*
 * Building a tree of tm_nodes in an arena. Running out of memory marks the arena as failed and
 * makes further calls do nothing, so callers check nothing. Keys and texts are borrowed; a key is
 * NULL within a list.
 */
#pragma once

#include "base/tm_arena.h"

/* A map or list that is being filled. A zeroed one discards what it is given. */
typedef struct {
    tm_arena *arena;
    tm_node *node, *last;
} tm_branch;

tm_branch tm_root_map(tm_arena *arena);
tm_branch tm_put_map(tm_branch *parent, const char *key);
tm_branch tm_put_list(tm_branch *parent, const char *key);
void tm_put_number(tm_branch *parent, const char *key, double number);
void tm_put_count(tm_branch *parent, const char *key, double count);
void tm_put_text(tm_branch *parent, const char *key, const char *text);
void tm_put_numbers(tm_branch *parent, const char *key, const double *numbers, size_t count);
