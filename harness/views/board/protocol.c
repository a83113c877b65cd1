#include "views/board/protocol.h"

#include "store/run_folder.h"
#include "store/signature.h"
#include "views/display.h"

/* Adds to a list with commas, unless the text is NULL. */
static void add(GString *list, const char *label, const char *text) {
    if (text)
        g_string_append_printf(list, "%s%s%s", list->len ? ", " : "", label, text);
}

static void add_count(GString *list, const char *label, const json_t *count) {
    g_autofree char *text = count ? json_to_text(count) : NULL;
    add(list, label, text);
}

/* Adds KEY=VALUE, where the signature has that key. */
static void add_signed(GString *list, const char *signature, const char *key) {
    g_autofree char *text = signature_value(signature, key), *label = g_strconcat(key, "=", NULL);
    add(list, label, text);
}

/* What follows an option's name, such as "--since=", in a list of arguments; or NULL. */
static const char *option_in(const json_t *arguments, const char *option) {
    size_t i;
    const json_t *each;
    json_array_foreach (arguments, i, each)
        if (json_is_string(each) && g_str_has_prefix(json_string_value(each), option))
            return json_string_value(each) + strlen(option);
    return NULL;
}

/* ---- The items ------------------------------------------------------------------------------ */

/* One that asked for more items than there are has them all. */
static const json_t *slice_size(const summary *run, const json_t *record, const char *key) {
    const json_t *size = json_at(record, key);
    return size && (size_t)json_integer_value(size) <= run->setup.count ? size : NULL;
}

static const char *const filters[] = {"--since=", "--until=", "--where=", "--runnable"};

static const char *slice_of(const summary *run, const json_t *record) {
    if (slice_size(run, record, "limit"))
        return "first";
    if (slice_size(run, record, "sample"))
        return "random";
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (option_in(json_at(record, "rescore"), filters[i]))
            return "filtered";
    return NULL;
}

static void describe_data(GString *out, const summary *run, const json_t *record) {
    const json_t *options = json_at(record, "rescore");
    const char *own = option_in(options, "--data=");
    /* A card is published, so it has no folders, and no address's query. */
    g_autofree char *path = own ? g_strndup(own, strcspn(own, "?")) : NULL;
    g_autofree char *file = path ? g_path_get_basename(path) : NULL;
    add(out, "from ", path && g_str_has_prefix(path, "/dev/") ? "unnamed rows" : file);
    add(out, "release ", json_text_at(record, "data.release"));
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autofree char *label = g_strdelimit(g_strdup(filters[i] + strlen("--")), "=", ' ');
        add(out, label, option_in(options, filters[i]));
    }
    add_count(out, "--limit ", slice_size(run, record, "limit"));
    add_count(out, "--sample ", slice_size(run, record, "sample"));
}

/* ---- Asking --------------------------------------------------------------------------------- */

/* A file does not say how its outputs were made, unless the command line did. */
static json_t *shots_of(const json_t *record) {
    const bool known =
        json_at(record, "endpoint") || option_in(json_at(record, "command"), "--num-fewshot");
    return known ? json_at(record, "prompt.shots") : NULL;
}

static const char *method_of(const summary *run, const json_t *record) {
    const char *signature = summary_score_at(run, 0)->signature;
    g_autofree char *choice = signature_value(signature, "choice");
    if (choice)
        return g_str_equal(choice, "letter") ? "generated choice" : "log-likelihood of each choice";
    if (json_is_true(json_at(record, "listed.weighed")))
        return json_is_true(json_at(record, "listed.generated")) ? "generated and log-likelihood"
                                                                 : "log-likelihood";
    if (g_str_has_prefix(run->task, LM_EVAL_PREFIX))
        return json_at(record, "listed") ? "generated" : NULL;
    const char *method = json_text_at(record, "method");
    if (method && *method)
        return g_str_equal(method, "continuation") ? "log-likelihood of the continuation"
                                                   : "log-likelihood of the text";
    return json_at(record, "endpoint") ? "generated" : NULL;
}

static void describe_asking(GString *out, const summary *run, const json_t *record) {
    static const char *const extras[][2] = {{"prompt.system", "system prompt"},
                                            {"prompt.turns", "several turns"},
                                            {"prompt.tools", "tools"},
                                            {"prompt.schema", "structured output"},
                                            {"prompt.shuffle", "shuffled choices"}};
    if (run->api)
        g_string_append_printf(out, "%s API", run->api);
    else if (json_at(record, "file"))
        g_string_append(out, "saved outputs");
    add(out, "", method_of(run, record));
    for (size_t i = 0; run->api && i < G_N_ELEMENTS(extras); i++)
        add(out, "", json_at(record, extras[i][0]) ? extras[i][1] : NULL);
    add(out, "permuted ", json_text_at(record, "prompt.permute"));
}

static void describe_sampling(GString *out, const summary *run,
                              const json_t *record G_GNUC_UNUSED) {
    size_t samples = 0;
    for (enum sample_status status = 0; status < SAMPLE_STATUS_COUNT; status++)
        samples += run->counts[status];
    if (run->samples > 1 || samples > run->setup.count)
        g_string_append_printf(out, "%.4g samples an item",
                               (double)samples / (double)MAX(run->setup.count, 1));
    g_autofree char *settings = format_settings(run->sampling);
    add(out, "", *settings ? settings : NULL);
    add_signed(out, summary_score_at(run, 0)->signature, "window");
    add_signed(out, summary_score_at(run, 0)->signature, "stride");
}

/* ---- Grading -------------------------------------------------------------------------------- */

/* A ROUGE or a BLEU cannot be reproduced, or set beside a published one, without these. */
static void add_metric_settings(GString *out, const char *signature) {
    static const char *const keys[] = {"stem",  "tok",   "case",     "norm",
                                       "punct", "asian", "positive", "min_grade"};
    g_autoptr(GString) settings = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        add_signed(settings, signature, keys[i]);
    if (strstr(signature, "|text:compat") || strstr(signature, "|compat:yes"))
        add(settings, "", "--compat");
    if (settings->len)
        g_string_append_printf(out, " (%s)", settings->str);
}

static void describe_grading(GString *out, const summary *run, const json_t *record) {
    static const struct {
        const char *key, *words;
        bool names_model;
    } scorers[] = {{"tests", "tests"},
                   {"check", "a check"},
                   {"ifeval", "IFEval's checks"},
                   {"python", "a Python scorer"},
                   {"tool_calls", "tool calls"},
                   {"lm-eval", "lm-evaluation-harness"},
                   {"judge", "a judge", true},
                   {"embedding", "embeddings", true}};
    const struct score *ranking = summary_score_at(run, 0);
    g_autofree char *extractor = signature_value(ranking->signature, "extract");
    if (extractor && !strstr(ranking->signature, "choice:likelihood")) {
        extractor[strcspn(extractor, "-")] = '\0'; /* its edition or digest */
        add(out, "extract: ", extractor);
    }
    /* A server may name a file, so the name that was asked for goes first, where it is the only
     * judge's. */
    g_autofree char *served = describe_served_judges(run->judge_usage);
    const char *asked = option_in(json_at(record, "rescore"), "--judge-model=");
    const char *model = asked && !json_at(run->judge_usage, "served_models.1") ? asked : served;
    for (size_t i = 0; i < G_N_ELEMENTS(scorers); i++) {
        g_autofree char *origin = signature_value(ranking->signature, scorers[i].key);
        add(out, "by ", origin ? scorers[i].words : NULL);
        if (origin && scorers[i].names_model && model)
            g_string_append_printf(out, " (%s)", model);
    }
    if (strstr(out->str, "by "))
        return;
    add(out, "by ", ranking->name);
    add_metric_settings(out, ranking->signature);
}

json_t *protocol_of(const summary *run) {
    static const struct {
        const char *key;
        void (*describe)(GString *out, const summary *run, const json_t *record);
    } parts[] = {{"data", describe_data},
                 {"asked", describe_asking},
                 {"sampling", describe_sampling},
                 {"graded", describe_grading}};
    g_autoptr(json_t) record = run_record_read(run->run_dir, NULL);
    json_t *protocol =
        json_pack("{sO* ss*}", "shots", shots_of(record), "slice", slice_of(run, record));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        parts[i].describe(text, run, record);
        if (text->len)
            json_object_set_new(protocol, parts[i].key, json_string(text->str));
    }
    return protocol;
}

/* ---- Boards --------------------------------------------------------------------------------- */

json_t *board_protocol(const json_t *board, const char *key) {
    size_t i;
    const json_t *entry;
    json_array_foreach (json_at(board, "entries"), i, entry)
        if (json_at(json_at(entry, "protocol"), key))
            return json_at(json_at(entry, "protocol"), key);
    return NULL;
}

char *board_items(const json_t *board) {
    const char *slice = json_string_value(board_protocol(board, "slice"));
    const json_int_t count = json_integer_value(json_at(board, "setup.count"));
    return slice ? g_strdup_printf("%s %lld only", slice, count) : g_strdup_printf("%lld", count);
}

char *board_digests(const json_t *board) {
    const char *examples = json_text_at(board, "setup.examples");
    return g_strdup_printf("items %.8s, prompt %.8s%s%.8s, %s", json_text_at(board, "setup.items"),
                           json_text_at(board, "setup.prompt"), examples ? ", examples " : "",
                           examples ? examples : "", json_text_at(board, "signature"));
}
