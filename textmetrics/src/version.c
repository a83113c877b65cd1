#include "textmetrics.h"

const char *tm_version(void) {
    return TM_VERSION;
}
