#include "cli/model_options.h"

#include "base/limits.h"
#include "task/task.h"

#define MODEL(member) offsetof(struct server_options, model.member)
#define JUDGE(member) offsetof(struct server_options, judge.member)
#define PACING(member) offsetof(struct server_options, pacing.member)
#define SAMPLING(member) offsetof(struct generation, member)

enum { DAY_SECONDS = 86400 };

const struct option_spec endpoint_option_specs[] = {
    {"base-url", 0, OPTION_TEXT, MODEL(base_url), "URL",
     "the server, such as http://localhost:8000/v1; or - to send requests to standard output and "
     "read replies from standard input"},
    {"model", 0, OPTION_TEXT, MODEL(model), "NAME", "the model's name on that server"},
    {"api", 0, OPTION_TEXT, MODEL(api), "NAME",
     "chat (the default), completions, responses, anthropic or json"},
    {"api-key-env", 0, OPTION_TEXT, MODEL(api_key_env), "VARIABLE",
     "the environment variable with the API key (default, for the provider or localhost: "
     "OPENAI_API_KEY or ANTHROPIC_API_KEY)"},
    {"allow-key", 0, OPTION_EACH, offsetof(struct server_options, allowed_keys), "VARIABLE=URL",
     "let a task's scorer send this key to this server"},
    {"header", 0, OPTION_EACH, MODEL(headers), "'NAME: VALUE'", "an extra HTTP header"},
    {"extra-body", 0, OPTION_TEXT, MODEL(extra_body), "JSON",
     "fields to add to each request (or @FILE); null removes one"},
    {"body-template", 0, OPTION_TEXT, MODEL(body_template), "JSON",
     "for --api json: the request (or @FILE), with {{prompt}} or any {{field}}"},
    {"reply-path", 0, OPTION_TEXT, MODEL(reply_path), "PATH",
     "for --api json: where the output is, such as answer or hits.*.id"},
    {"max-tokens-field", 0, OPTION_TEXT, MODEL(max_tokens_field), "NAME",
     "the server's name for the token limit (default: detected)"},
    {"input-price", 0, OPTION_NUMBER, MODEL(input_price), "PRICE",
     "the price of a million input tokens"},
    {"cached-input-price", 0, OPTION_NUMBER, MODEL(cached_input_price), "PRICE",
     "the price of a million cached input tokens (default: --input-price)"},
    {"output-price", 0, OPTION_NUMBER, MODEL(output_price), "PRICE",
     "the price of a million output tokens"},
    {0},
};

const struct option_spec pacing_option_specs[] = {
    {"stream", 0, OPTION_FLAG, PACING(stream), NULL,
     "stream replies, so that a proxy does not time out on long ones"},
    {"concurrency", 0, OPTION_COUNT, PACING(concurrency), "N", "requests in flight (default: 16)",
     1, LIMIT_CONCURRENCY},
    {"rpm", 0, OPTION_NUMBER, PACING(rpm), "N", "a rate limit, in requests per minute", 0.01},
    {"max-cost", 0, OPTION_NUMBER, PACING(max_cost), "AMOUNT",
     "stop before the command spends more, at the prices given; it can then be resumed", 1e-9},
    {"request-timeout", 0, OPTION_NUMBER, PACING(request_timeout), "SECONDS",
     "the timeout of one attempt (default: 600, plus 1 for each 5 tokens allowed)", 0.001,
     DAY_SECONDS},
    {"max-retries", 0, OPTION_NUMBER, PACING(max_retries), "N",
     "retries of a failed request (default: 10)", 0, 1000},
    {"retry-wait", 0, OPTION_NUMBER, PACING(retry_wait), "SECONDS",
     "the wait before a first retry, which then doubles (default: 0.5)", 0, DAY_SECONDS},
    {"allow-model-change", 0, OPTION_FLAG, PACING(allow_model_change), NULL,
     "continue when replies name different models, as a router's do"},
    {0},
};

const struct option_spec sampling_option_specs[] = {
    {"n-samples", 0, OPTION_COUNT, SAMPLING(samples), "N", "outputs for each item (default: 1)", 1,
     LIMIT_SAMPLES},
    {"temperature", 0, OPTION_NUMBER, SAMPLING(temperature), "T",
     "0 by default, or 0.8 for several samples", 0, 100},
    {"top-p", 0, OPTION_NUMBER, SAMPLING(top_p), "P", "sample from this share of the probability",
     0, 1},
    {"max-tokens", 0, OPTION_COUNT, SAMPLING(max_tokens), "N",
     "the longest answer (default: the task's, or 1024)", 1, LIMIT_TOKENS},
    {"reasoning-tokens", 0, OPTION_NUMBER, SAMPLING(reasoning_tokens), "N",
     "extra tokens for thinking (default: 16384, once a reasoning model is detected)", 0,
     LIMIT_TOKENS},
    {"stop", 0, OPTION_EACH, SAMPLING(stops), "TEXT",
     "end the answer here, in place of the task's stops; \\n is a newline"},
    {"seed", 0, OPTION_NUMBER, SAMPLING(seed), "N",
     "the first sample's seed; the next get N+1 and so on", 0, 1e15},
    {"window", 0, OPTION_COUNT, SAMPLING(window), "TOKENS",
     "for perplexity: the most context that a token gets (default: 1024)", 1, LIMIT_TOKENS},
    {"stride", 0, OPTION_COUNT, SAMPLING(stride), "TOKENS",
     "for perplexity: how far each window moves on (default: the window)", 1, LIMIT_TOKENS},
    {"prefix", 0, OPTION_TEXT, SAMPLING(prefix), "TEXT",
     "for perplexity: unscored text ahead of each item (default: the model's start token)"},
    {0},
};

const struct option_spec judge_option_specs[] = {
    {"judge-model", 0, OPTION_TEXT, JUDGE(model), "NAME", "the model that applies the rubric"},
    {"judge-base-url", 0, OPTION_TEXT, JUDGE(base_url), "URL",
     "its server (default, in a run: that of --base-url, with its key and headers)"},
    {"judge-api", 0, OPTION_TEXT, JUDGE(api), "NAME",
     "chat (the default), completions, responses or anthropic"},
    {"judge-api-key-env", 0, OPTION_TEXT, JUDGE(api_key_env), "VARIABLE",
     "the environment variable with the judge's API key"},
    {"judge-header", 0, OPTION_EACH, JUDGE(headers), "'NAME: VALUE'",
     "an extra HTTP header for the judge"},
    {"judge-extra-body", 0, OPTION_TEXT, JUDGE(extra_body), "JSON",
     "fields to add to the judge's requests"},
    {"judge-input-price", 0, OPTION_NUMBER, JUDGE(input_price), "PRICE",
     "as --input-price, for the judge"},
    {"judge-cached-input-price", 0, OPTION_NUMBER, JUDGE(cached_input_price), "PRICE",
     "as --cached-input-price, for the judge"},
    {"judge-output-price", 0, OPTION_NUMBER, JUDGE(output_price), "PRICE",
     "as --output-price, for the judge"},
    {0},
};
