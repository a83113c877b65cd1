#include "score/judge/judge_model.h"

#include "model/cost/spending.h"
#include "model/endpoint/scorer_endpoint.h"
#include "model/request_digest.h"

#include <math.h>

bool judge_model_open(judge_model *self, const struct section *section,
                      const struct server_options *servers, size_t max_tokens, GError **error) {
    /* The judge shares the model's pacing, and none of its sampling. */
    struct generation generation = {
        .max_tokens = max_tokens, .reasoning_tokens = NAN, .top_p = NAN, .seed = NAN};
    self->target = scorer_endpoint(section, servers, NULL, &self->memory, error);
    if (!self->target || !spending_check(self->target, true, error) ||
        !sampling_init(&self->sampling, &generation, self->target, error))
        return false;
    self->generator = generator_for(self->target, &self->sampling, false);
    g_autoptr(json_t) description = endpoint_describe(self->target);
    self->address = value_from_json(&self->memory, json_at(description, "url"));
    /* A higher max_tokens only mends the verdicts that were cut off, so the others still stand. */
    self->settings = endpoint_digest(self->target, NULL);
    return true;
}

void judge_model_close(judge_model *self) {
    sampling_clear(&self->sampling);
    endpoint_free(self->target);
    arena_release(&self->memory);
}

struct judge_request judge_model_request(const judge_model *self, const char *system,
                                         const char *content, arena *memory) {
    g_autoptr(json_t) messages = json_pack("[{ss ss}]", "role", "user", "content", content);
    const char *text =
        arena_printf(memory, "%s%s%s\n\n", system ? system : "", system ? "\n\n" : "", content);
    struct prompt prompt = {system, value_from_json(memory, messages),
                            value_new_text(memory, text, strlen(text))};
    const value *sent =
        self->target->dialect->continues_text ? prompt.text : messages_with_system(&prompt, memory);
    return (struct judge_request){prompt, sent, request_digest(self->settings, sent, NULL)};
}
