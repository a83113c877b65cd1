/* Stored statistics: whatever reads must also compare with itself, and store again. */
#include "fuzz.h"
#include "views/compare/compare.h"
#include "store/statistics_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const lists[][3] = {
        {"rouge1", "bleu"}, {"f1_macro", "exact_match"}, {"roc_auc", "mse"}};
    g_file_set_contents_full("stats", (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                             0644, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(scores) read = stats_read("stats", lists[i], true, NULL);
        if (!read)
            continue;
        json_object_set_new(read->summary, "model", json_string("m"));
        json_decref(compare_scores(read, read, NULL));
        if (!stats_write("/dev/null", read, NULL))
            abort();
    }
    return 0;
}
