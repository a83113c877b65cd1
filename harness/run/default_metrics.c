#include "run/default_metrics.h"

#include <math.h>

/* The first row whose fields are all present wins. */
static const struct {
    field_set fields;
    const char *metrics;
} defaults[] = {
    {TM_ROLE(TM_LOGLIKELIHOODS) | TM_ROLE(TM_CHOICES), "accuracy,acc_norm"},
    {TM_ROLE(TM_LOGLIKELIHOODS), "accuracy"},
    {TM_ROLE(TM_RETRIEVED), "ndcg@10,map,mrr,precision@10,recall@10"},
    {TM_ROLE(TM_RELEVANCE), "ndcg@10,map,mrr,precision@10"},
    {TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE), "rouge1,rouge2,rougeL,rougeLsum"},
    {TM_ROLE(TM_LOGPROBS) | TM_ROLE(TM_TEXT), "bits_per_byte,perplexity,word_perplexity"},
    {TM_ROLE(TM_LOGPROBS), "perplexity,cross_entropy"},
    {TM_ROLE(TM_VERDICT), "pass@1"},
    {TM_ROLE(TM_SCORE) | TM_ROLE(TM_REFERENCE), "roc_auc,pr_auc"},
    {TM_ROLE(TM_VECTOR), "silhouette,davies_bouldin"},
    {0, "rouge1,rouge2,rougeL,rougeLsum"},
};

static const char *key_of(const row_file *file, int field) {
    const reader *source = file->reader;
    return source->bare ? BARE_KEY : field_key(source->first, &source->request.names, field);
}

/* The first row's value, or NaN where that is no number. */
static double first_number(const row_file *file, int field) {
    const char *key = key_of(file, field);
    g_autofree char *text = json_to_text(key ? json_at(file->reader->first, key) : NULL);
    char *end = NULL;
    double number = g_ascii_strtod(g_strstrip(text), &end);
    return end > text && !*end && isfinite(number) ? number : NAN;
}

/* NULL unless the predictions and references are labels or numbers. */
static const char *metrics_for_values(const join *files) {
    const row_file *references = files->files[files->leader];
    double prediction = first_number(files->files[0], TM_PREDICTION);
    double reference = first_number(references, TM_REFERENCE);
    bool numbers = !isnan(prediction) && !isnan(reference);
    if (numbers && (prediction != floor(prediction) || reference != floor(reference)))
        return "mae,rmse,r2";
    return numbers || key_names_labels(key_of(references, TM_REFERENCE)) ? "accuracy,f1_macro"
                                                                         : NULL;
}

const char *default_metrics(const join *files) {
    field_set offers = join_offers(files);
    const char *metrics = files->files[0]->metrics;
    if (!metrics && (offers & (LIST_FIELDS | TM_ROLE(TM_PREDICTION))) == TM_ROLE(TM_PREDICTION))
        metrics = metrics_for_values(files);
    for (size_t row = 0; !metrics; row++)
        if ((offers & defaults[row].fields) == defaults[row].fields)
            metrics = defaults[row].metrics;
    return metrics;
}
