#include "base/node.h"

static tm_node *append(tm_branch *parent, tm_node contents) {
    tm_node *node = parent->node ? tm_arena_alloc(parent->arena, 1, sizeof *node) : NULL;
    if (!node)
        return NULL;
    *node = contents;
    if (parent->last)
        parent->last->next = node;
    else
        parent->node->first = node;
    parent->last = node;
    return node;
}

tm_branch tm_root_map(tm_arena *arena) {
    tm_node *node = tm_arena_alloc(arena, 1, sizeof *node);
    if (node)
        *node = (tm_node){.kind = TM_NODE_MAP};
    return (tm_branch){arena, node};
}

tm_branch tm_put_map(tm_branch *parent, const char *key) {
    return (tm_branch){parent->arena, append(parent, (tm_node){TM_NODE_MAP, key})};
}

tm_branch tm_put_list(tm_branch *parent, const char *key) {
    return (tm_branch){parent->arena, append(parent, (tm_node){TM_NODE_LIST, key})};
}

void tm_put_number(tm_branch *parent, const char *key, double number) {
    append(parent, (tm_node){TM_NODE_NUMBER, key, number});
}

void tm_put_count(tm_branch *parent, const char *key, double count) {
    append(parent, (tm_node){TM_NODE_COUNT, key, count});
}

void tm_put_text(tm_branch *parent, const char *key, const char *text) {
    append(parent, (tm_node){TM_NODE_TEXT, key, .text = text});
}

void tm_put_numbers(tm_branch *parent, const char *key, const double *numbers, size_t count) {
    tm_branch list = tm_put_list(parent, key);
    for (size_t i = 0; i < count; i++)
        tm_put_number(&list, NULL, numbers[i]);
}
