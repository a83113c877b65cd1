#include "cli/scoring_options.h"

#include "base/limits.h"
#include "cli/gates.h"
#include "score/open_keys.h"

#define SCORING(member) offsetof(struct scoring_options, member)
const struct option_spec scoring_option_specs[] = {
    {"metrics", 'm', OPTION_TEXT, SCORING(task.metrics), "LIST",
     "metrics, separated by commas; see `assay list metrics`"},
    {"stem", 0, OPTION_FLAG, SCORING(task.settings.stem), NULL,
     "stem ROUGE's words, as NLTK's Porter stemmer does"},
    {"compat", 0, OPTION_FLAG, SCORING(task.settings.compat), NULL,
     "reproduce each metric's reference tool, quirks included"},
    {"extract", 0, OPTION_TEXT, SCORING(task.extract), "NAME",
     "take the answer out of each output; see `assay list extractors`"},
    {"positive", 0, OPTION_TEXT, SCORING(task.settings.positive), "LABEL",
     "the positive class, where it cannot be inferred"},
    {"tokenizer", 0, OPTION_TEXT, SCORING(task.settings.tokenizer), "NAME",
     "BLEU's tokeniser: 13a, intl, zh, char or none (default: by each row's script)"},
    {"lowercase", 0, OPTION_FLAG, SCORING(task.settings.lowercase), NULL,
     "ignore case in BLEU and chrF"},
    {"ter-options", 0, OPTION_TEXT, SCORING(task.settings.ter_options), "LIST",
     "for TER, any of case_sensitive, normalized, no_punct and asian_support"},
    {"min-grade", 0, OPTION_NUMBER, SCORING(task.settings.min_grade), "N",
     "the lowest grade that counts as relevant (default: 1)", .min = 1e-9},
    {"on-error", 0, OPTION_TEXT, SCORING(request.on_error), "wrong|skip",
     "score a sample that has no output as wrong, or leave it out (default: exit 3)"},
    {"limit", 0, OPTION_COUNT, SCORING(request.selection.limit), "N", "use only the first N items",
     .min = 1},
    {"sample", 0, OPTION_COUNT, SCORING(request.selection.slice), "N",
     "use N items at random, the same for every model, spread over the groups", .min = 1},
    {"where", 0, OPTION_TEXT, SCORING(task.where), "JQ",
     "use only the items for which this is true, as in '.level > 3'"},
    {"per-item", 0, OPTION_TEXT, SCORING(per_item), "FILE",
     "write each item's scores as JSON Lines"},
    {"jobs", 'j', OPTION_COUNT, SCORING(request.jobs), "N",
     "threads and sandboxes (default: the usable cores)", .min = 1, .max = LIMIT_JOBS},
    {0},
};

#define FIELD(field) offsetof(struct field_names, paths[field])
const struct option_spec field_option_specs[] = {
    {"id-field", 0, OPTION_TEXT, FIELD(FIELD_ID), "PATH", "the id that joins files (id, task_id)"},
    {"prediction-field", 0, OPTION_TEXT, FIELD(TM_PREDICTION), "PATH",
     "the output (prediction, completion, output, response, solution)"},
    {"reference-field", 0, OPTION_TEXT, FIELD(TM_REFERENCE), "PATH",
     "the right answer (reference, references, target, label, answer)"},
    {"source-field", 0, OPTION_TEXT, FIELD(TM_SOURCE), "PATH",
     "the text that was summarised (article, document, source)"},
    {"score-field", 0, OPTION_TEXT, FIELD(TM_SCORE), "PATH",
     "a score, or each class's probability (score)"},
    {"group-field", 0, OPTION_TEXT, FIELD(TM_GROUP), "PATH",
     "also give every metric for each value of this field"},
    {"pair-field", 0, OPTION_TEXT, FIELD(TM_PAIR), "PATH",
     "a value shared by counterfactual or similar items, for flip_rate"},
    {"verdict-field", 0, OPTION_TEXT, FIELD(TM_VERDICT), "PATH",
     "whether a sample passed, for pass@k (passed)"},
    {"vector-field", 0, OPTION_TEXT, FIELD(TM_VECTOR), "PATH",
     "a point to be clustered (vector, embedding)"},
    {"tool-calls-field", 0, OPTION_TEXT, FIELD(FIELD_TOOL_CALLS), "PATH",
     "the tools that an output calls (tool_calls)"},
    {"text-field", 0, OPTION_TEXT, FIELD(TM_TEXT), "PATH",
     "the text that log-probabilities cover (text)"},
    {"logprobs-field", 0, OPTION_TEXT, FIELD(TM_LOGPROBS), "PATH",
     "each token's natural log-probability (logprobs)"},
    {"choices-field", 0, OPTION_TEXT, FIELD(TM_CHOICES), "PATH", "the choices' texts (choices)"},
    {"loglikelihoods-field", 0, OPTION_TEXT, FIELD(TM_LOGLIKELIHOODS), "PATH",
     "each choice's log-likelihood (loglikelihoods)"},
    {"retrieved-field", 0, OPTION_TEXT, FIELD(TM_RETRIEVED), "PATH",
     "a ranked list, or documents with scores (retrieved)"},
    {"relevant-field", 0, OPTION_TEXT, FIELD(TM_RELEVANT), "PATH",
     "the relevant documents, or their grades (relevant)"},
    {"relevance-field", 0, OPTION_TEXT, FIELD(TM_RELEVANCE), "PATH",
     "the flag or grade at each rank (relevance)"},
    {"finish-reason-field", 0, OPTION_TEXT, FIELD(FIELD_FINISH_REASON), "PATH",
     "\"length\" here marks a truncated output (finish_reason)"},
    {"error-field", 0, OPTION_TEXT, FIELD(FIELD_ERROR), "PATH",
     "text here marks a failed request, which is not scored as a wrong answer"},
    {0},
};

bool check_spares_input(const char *option, const char *path, const char *input, GError **error) {
    return !path || !file_is_same(path, input) ||
           bad_input(error, "%s would replace the input %s; name another file", option, input);
}

json_t *planned_metrics(const GPtrArray *plans) {
    json_t *planned = json_object();
    for (size_t i = 0; i < plans->len; i++) {
        const plan *each = plans->pdata[i];
        json_t *names = json_array();
        for (size_t k = 0; k < each->scheme->bindings->len; k++) {
            const struct binding *bound = scheme_binding(each->scheme, k);
            json_array_append_new(names, json_string(bound->name));
            if (open_keys_may_expand(each->scheme, bound))
                json_array_append_new(names, json_sprintf("%s" PENDING_KEYS, bound->name));
        }
        json_object_set_new(planned, each->task->name, names);
    }
    return planned;
}
