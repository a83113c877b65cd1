#include "model/batch_id.h"

#include <glib.h>
#include <string.h>

enum { HASH_DIGITS = 8 };

char *batch_id_new(const char *id, size_t item, size_t sample) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id, -1);
    return g_strdup_printf("assay-%zu-%zu-%.*s", item, sample, HASH_DIGITS, hash);
}

bool batch_id_parse(const char *text, size_t *item, size_t *sample) {
    if (!g_str_has_prefix(text, "assay-"))
        return false;
    g_auto(GStrv) parts = g_strsplit(text, "-", 5);
    guint64 position, repeat;
    if (g_strv_length(parts) != 4 || strlen(parts[3]) != HASH_DIGITS ||
        !g_ascii_string_to_unsigned(parts[1], 10, 0, G_MAXUINT32, &position, NULL) ||
        !g_ascii_string_to_unsigned(parts[2], 10, 0, G_MAXUINT32, &repeat, NULL))
        return false;
    *item = position;
    *sample = repeat;
    return true;
}
