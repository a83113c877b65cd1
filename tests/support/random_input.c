#include "support/evaluation.h"

const char *const random_metrics[RANDOM_KINDS] = {
    "accuracy pass@1 success_rate f1_macro precision_weighted kappa mcc entropy gini "
    "information_gain flip_rate",
    "f1 precision fpr equalized_odds demographic_parity roc_auc pr_auc pr_auc_trapezoid log_loss "
    "hinge minimax_loss toxicity",
    "mae rmse l2 r2 pearson_r2 emd prediction_bias",
    "map ndcg@3 mrr recall@2",
    "roc_auc pr_auc log_loss accuracy@2",
    "silhouette davies_bouldin inertia sparsity",
    "perplexity bits_per_byte word_perplexity",
    "rouge1 rougeL bleu chrf wer corpus_distinct2",
};

static json_t *pick_word(GRand *random, int words) {
    static const char *const spellings[] = {"cat", "Dog", "ÉLAN", " 7.0", "bird", "CAT", "élan"};
    return json_string(spellings[g_rand_int_range(random, 0, words)]);
}

static json_t *pick_numbers(GRand *random, int count, double low, double high) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_real(g_rand_double_range(random, low, high)));
    return list;
}

static json_t *pick_sentence(GRand *random) {
    g_autoptr(GString) text = g_string_new("so");
    for (int words = g_rand_int_range(random, 4, 14); words > 0; words--)
        g_string_append_printf(text, " w%d", g_rand_int_range(random, 0, 4));
    return json_string(text->str);
}

static json_t *pick_documents(GRand *random, int most) {
    json_t *documents = json_object();
    for (int i = g_rand_int_range(random, 0, most); i > 0; i--) {
        json_t *grade = json_real(g_rand_int_range(random, 0, 4));
        json_object_set_new(documents, (char[]){(char)g_rand_int_range(random, 'a', 'k'), 0},
                            grade);
    }
    return documents;
}

/* `truth` is the same for all the samples of an item. No call has two draws among its arguments,
 * whose order depends on the processor. */
static json_t *pick_row(size_t kind, GRand *random, double truth) {
    double noise = g_rand_double(random);
    json_t *first = NULL;
    switch (kind) {
    case 0: {
        int pair = g_rand_int_range(random, 0, 100);
        first = pick_word(random, truth > 0.5 ? 2 : 7);
        return json_pack("{so so si}", "prediction", pick_word(random, noise < truth ? 2 : 7),
                         "reference", first, "pair", pair);
    }
    case 1:
        return json_pack("{si si sf}", "prediction", truth + noise > 1, "reference", truth > 0.6,
                         "score", (int)(20 * (truth + 2 * noise) + 1) / 64.0);
    case 2:
        return json_pack("{sf sf}", "prediction", 1e6 + truth + noise, "reference", 1e6 + truth);
    case 3:
        first = pick_documents(random, 6);
        return json_pack("{so so}", "retrieved", pick_documents(random, 12), "relevant", first);
    case 4:
        return json_pack("{so si}", "score", pick_numbers(random, 3, 0.1, 0.6), "reference",
                         (int)(3 * truth));
    case 5:
        return json_pack("{so si}", "vector", pick_numbers(random, 5, 0, 1 + truth), "prediction",
                         (int)(4 * truth));
    case 6:
        first = pick_sentence(random);
        return json_pack("{so so}", "logprobs", pick_numbers(random, 1 + (int)(9 * truth), -4, 0),
                         "text", first);
    default:
        first = pick_sentence(random);
        return json_pack("{so so}", "prediction", pick_sentence(random), "reference", first);
    }
}

json_t *random_input(size_t index, size_t items, size_t most_samples, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    json_t *input = json_object();
    for (size_t item = 0; item < items; item++) {
        int samples = g_rand_int_range(random, 1, (int)most_samples + 1);
        double truth = g_rand_double(random);
        int group = (int)(2 * truth + g_rand_double(random));
        add_cell(input, "samples", json_integer(samples));
        for (int sample = 0; sample < samples; sample++) {
            g_autoptr(json_t) row = pick_row(index, random, truth);
            const char *role;
            json_t *cell;
            json_object_foreach (row, role, cell)
                add_cell(input, role, json_incref(cell));
            add_cell(input, "group", json_integer(group));
        }
    }
    return input;
}
