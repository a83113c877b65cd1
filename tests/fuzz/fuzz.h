/*
 * Each fuzz_NAME.c is a libFuzzer target with its seeds in seeds/NAME/. `./dev fuzz NAME` fuzzes
 * it, and the test fuzz.NAME replays its seeds, so an input that once failed belongs among them.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Runs one input, in a scratch folder, and returns 0. A broken invariant calls abort(). */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
