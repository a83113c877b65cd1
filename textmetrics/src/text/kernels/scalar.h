/* The recurrence on plain 64-bit words. */
#pragma once

#include "base/inline.h"

#include <stdint.h>

typedef uint64_t lanes;
#define KERNEL TM_INLINE
#include "text/kernels/recurrence.h"
