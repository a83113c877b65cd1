/*
 * A program that drives this one, as the Python package does, may name the writing end of a pipe in
 * ASSAY_CALLER_FD. The error that ends a command then goes there, apart from notes and progress,
 * and the command ends as soon as the reading end is closed, so it never outlives its caller.
 */
#pragma once

#include <stdbool.h>

/* Once, before any other thread starts. */
void caller_attach(void);

bool caller_is_attached(void);

/* Returns false when there is no such caller. */
bool caller_tell(const char *message);
