#include "model/solver.h"

#include "model/logprobs/likelihoods.h"
#include "model/logprobs/echo.h"
#include "model/logprobs/windows.h"

static json_t *prompt_input(const struct model_job *job, size_t item, GError **error) {
    return prompts_get(job->prompts, item, error);
}

static bool plan_generation(model *self, pass *work, struct output_key key, json_t *prompt,
                            GError **error) {
    struct exchange *exchange = generator_ask(&self->generator, prompt, key, error);
    if (exchange)
        pass_add(work, exchange);
    return exchange;
}

static json_t *generation_requests(const model *self, const json_t *prompt, size_t sample,
                                   GError **error) {
    return json_pack("[o]", generator_request(&self->generator, prompt, sample, error));
}

static json_t *choices_input(const struct model_job *job, size_t item, GError **error) {
    g_autoptr(json_t) prompt = prompts_get(job->prompts, item, error);
    if (prompt && !json_array_size(json_object_get(prompt, "choices"))) {
        bad_input(error, "item %s has no choices", items_id(job->set, item));
        return NULL;
    }
    return g_steal_pointer(&prompt);
}

static bool plan_choices(model *self, pass *work, struct output_key key, json_t *prompt,
                         GError **error G_GNUC_UNUSED) {
    choices_plan(&self->probe, work, key, prompt);
    return true;
}

static json_t *choices_requests(const model *self, const json_t *prompt,
                                size_t sample G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    json_t *requests = choices_join(prompt), *text;
    size_t index;
    json_array_foreach (requests, index, text)
        json_array_set_new(requests, index, echo_request(self->target, text));
    return requests;
}

static json_t *text_input(const struct model_job *job, size_t item, GError **error) {
    g_autoptr(json_t) record = items_record(job->set, item);
    struct row row = {0};
    items_fill_row(job->set, item, record, &row);
    json_t *cell = row.cells[TM_TEXT], *text = NULL;
    if (!cell || json_is_null(cell)) {
        bad_input(error, "%s:%zu: this item has no text", row.item_place.path, row.item_place.line);
    } else {
        g_autoptr(GString) spelt = g_string_new(NULL);
        json_append_text(spelt, cell);
        text = json_stringn_nocheck(spelt->str, spelt->len);
    }
    row_clear(&row);
    return text;
}

static bool plan_text(model *self, pass *work, struct output_key key, json_t *text,
                      GError **error G_GNUC_UNUSED) {
    windows_plan(&self->probe, &self->sampling, work, key, text);
    return true;
}

static json_t *text_requests(const model *self, const json_t *text, size_t sample G_GNUC_UNUSED,
                             GError **error G_GNUC_UNUSED) {
    return json_pack("[o]", echo_request(self->target, text));
}

static const struct kind generation = {
    TM_PREDICTION, true, "", prompt_input, plan_generation, generation_requests,
};
static const struct kind letter = {
    TM_PREDICTION, true, "choice:letter", prompt_input, plan_generation, generation_requests,
};
static const struct kind likelihood = {
    TM_LOGLIKELIHOODS, false, "choice:likelihood", choices_input, plan_choices, choices_requests,
};
static const struct kind perplexity = {
    TM_LOGPROBS, false, NULL, text_input, plan_text, text_requests,
};

const struct kind *kind_of(const task *self, const struct dialect **dialect, GError **error) {
    if (json_object_get(self->spec, "text")) {
        if ((*dialect)->weighs_with) {
            *dialect = dialect_find((*dialect)->weighs_with, error);
            return &perplexity;
        }
        bad_input(error, "--api %s gives no log-probabilities, so it cannot measure perplexity",
                  (*dialect)->name);
        return NULL;
    }
    if (json_object_get(self->spec, "choices"))
        return (*dialect)->continues_text ? &likelihood : &letter;
    return &generation;
}
