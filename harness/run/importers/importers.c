#include "run/importers/importers.h"

const struct importer *const importers[] = {&lm_eval_importer, &batch_importer, NULL};

const char *importer_metrics(const row_file *file) {
    const struct file_facts *facts = row_file_facts(file);
    return facts->importer && facts->importer->metrics ? facts->importer->metrics(facts->first)
                                                       : NULL;
}

const struct import_settings *importer_settings(const row_file *file) {
    static const struct import_settings none;
    return row_file_facts(file)->import ? row_file_facts(file)->import : &none;
}
