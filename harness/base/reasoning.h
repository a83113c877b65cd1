/* A reasoning model's thinking is not its answer. */
#pragma once

#include <textmetrics.h>

/* The part of an output that follows its <think> text; all of it when it has none. A lone closing
 * tag ends thinking too, and a block that never closes leaves no answer. */
tm_text after_reasoning(tm_text output);
