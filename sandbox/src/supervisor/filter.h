/*
 * Two seccomp filters. The base filter lists what any confined process may call, and is built once.
 * The sample filter adds what depends on one sample: whom it may signal and whether it may fork. It
 * is tiny, because a fork of the warm interpreter loads it for each sample.
 */
#pragma once

#include "common/wire.h"

#include <sys/types.h>

/* Each of these appends BPF instructions to `filter`. */
bool sb_filter_build_base(const struct sb_setup *setup, struct sb_buffer *filter,
                          struct sb_error *error);

/* `self` leads the sample's process group; `parent` started it. */
void sb_filter_build_sample(const struct sb_setup *setup, bool processes, pid_t self, pid_t parent,
                            struct sb_buffer *filter);

bool sb_filter_load(const struct sb_buffer *filter, struct sb_error *error);
