/* Samples in, a summary out: the part of the pipeline that every command shares. */
#pragma once

#include "score/scheme.h"
#include "score/source.h"

typedef struct scored {
    summary *summary; /* while it is not complete, its scores cover the whole items only */
    statistics *statistics;
    char *gap; /* when incomplete: what is lacking and what to do */
} scored;

void scored_free(scored *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scored, scored_free)
