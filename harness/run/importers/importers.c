#include "run/importers/importers.h"

const struct importer *const importers[] = {&lm_eval_importer, &batch_importer, NULL};

const char *importer_metrics(const row_file *file) {
    const struct file_facts *facts = row_file_facts(file);
    return facts->importer && facts->importer->metrics ? facts->importer->metrics(facts->first)
                                                       : NULL;
}
