#include "metric.h"

#include <math.h>
#include <string.h>

static void append(tm_signature *signature, const char *part) {
    size_t size = (size_t)tm_excerpt_size((tm_text){part, strlen(part)});
    if (signature->size + size >= sizeof signature->text)
        return;
    memcpy(signature->text + signature->size, part, size);
    signature->size += size;
    signature->text[signature->size] = '\0';
}

void tm_sign(tm_signature *signature, const char *key, const char *value) {
    if (signature->size)
        append(signature, "|");
    append(signature, key);
    append(signature, ":");
    append(signature, value);
}

double tm_ratio(const tm_instance *metric, const double *sums, double items) {
    (void)metric, (void)items;
    return sums[1] > 0 ? sums[0] / sums[1] : NAN;
}
