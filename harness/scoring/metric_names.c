#include "scoring/metric_names.h"

char **metric_names_parse(const char *list, GError **error) {
    g_auto(GStrv) words = g_strsplit_set(list, ", \n", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++) {
        tm_error problem;
        if (!**word || g_ptr_array_find_with_equal_func(names, *word, g_str_equal, NULL))
            continue;
        if (!tm_metric_find(*word, &problem)) {
            bad_input(error, "%s", problem.message);
            return NULL;
        }
        g_ptr_array_add(names, g_strdup(*word));
    }
    if (names->len == 0) {
        bad_input(error, "the list of metrics is empty; `assay list metrics` shows them");
        return NULL;
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&names), false);
}

field_set metric_names_fields(char *const *names) {
    field_set fields = TM_ROLE(FIELD_ID) | TM_ROLE(FIELD_FINISH_REASON) | TM_ROLE(FIELD_ERROR);
    tm_error problem;
    for (; *names; names++)
        fields |= tm_metric_find(*names, &problem)->roles;
    return fields;
}

size_t metric_names_over_samples(char *const *names) {
    size_t count = 0;
    tm_error problem;
    for (; *names; names++)
        count += tm_metric_find(*names, &problem)->counts_samples;
    return count;
}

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

char **metric_names_default(field_set fields) {
    size_t row = 0;
    while ((fields & defaults[row].fields) != defaults[row].fields)
        row++;
    return g_strsplit(defaults[row].metrics, ",", -1);
}
