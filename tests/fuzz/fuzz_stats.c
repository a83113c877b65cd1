/* Stored statistics: whatever reads must also compare with itself, and store again. */
#include "fuzz.h"
#include "store/statistics_file.h"
#include "views/compare/compare.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const lists[][3] = {
        {"rouge1", "bleu"}, {"f1_macro", "exact_match"}, {"roc_auc", "mse"}, {"unit", "polite"}};
    g_file_set_contents_full("stats", (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                             0644, NULL);
    const summary run = {.run_dir = ".", .statistics_file = "stats"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(statistics) read = statistics_read(&run, lists[i], true, NULL);
        if (!read)
            continue;
        const struct contender side = {"m", read};
        json_decref(compare_statistics("t", side, side, NULL));
        summary_free(summary_new(read, NULL));
        if (!statistics_write(read, "/dev/null", NULL))
            abort();
    }
    return 0;
}
