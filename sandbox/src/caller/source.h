#pragma once

#include "common/buffer.h"

/* Appends a program's whole text: with cases as it is, and otherwise with its proof. */
void sb_source_assemble(const struct sb_program *program, const struct sb_proof *proof,
                        const char *secret, struct sb_buffer *text);
