#include "model/generation/sampling.h"

#include "base/limits.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_MAX_TOKENS = 1024, DEFAULT_REASONING_TOKENS = 16384, DEFAULT_WINDOW = 1024 };

static const double VARIED_TEMPERATURE = 0.8;

static const struct key_spec generation_keys[] = {
    {"max_tokens", KEY_COUNT}, {"reasoning_tokens", KEY_COUNT}, {"temperature", KEY_NUMBER},
    {"top_p", KEY_NUMBER},     {"stop", KEY_TEXT | KEY_LIST},   {"n_samples", KEY_COUNT},
    {"window", KEY_COUNT},     {"stride", KEY_COUNT},           {0},
};

static bool check_ranges(const task *self, GError **error) {
    static const struct {
        const char *path;
        int least, most;
    } ranges[] = {
        {"generation.max_tokens", 1, LIMIT_TOKENS},
        {"generation.reasoning_tokens", 0, LIMIT_TOKENS},
        {"generation.top_p", 0, 1},
        {"generation.n_samples", 1, LIMIT_SAMPLES},
        {"generation.window", 1, LIMIT_TOKENS},
        {"generation.stride", 1, LIMIT_TOKENS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        const json_t *value = json_at(self->spec, ranges[i].path);
        double number = json_number_value(value);
        if (json_is_number(value) && (number < ranges[i].least || number > ranges[i].most))
            return task_fail(self, ranges[i].path, error, "%s must be from %d to %d",
                             ranges[i].path, ranges[i].least, ranges[i].most);
    }
    return true;
}

static double number_or(double given, const json_t *section, const char *key, double usual) {
    const json_t *value = json_object_get(section, key);
    if (!isnan(given))
        return given;
    return json_is_number(value) ? json_number_value(value) : usual;
}

static size_t count_or(size_t given, const json_t *section, const char *key, size_t usual) {
    return given ? given : (size_t)number_or(NAN, section, key, (double)usual);
}

char *unescape_option(const char *text) {
    static const char letters[] = "nrt\\", meanings[] = "\n\r\t\\";
    GString *plain = g_string_new(NULL);
    for (; *text; text++) {
        const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
        g_string_append_c(plain, letter ? meanings[letter - letters] : *text);
        text += letter != NULL;
    }
    return g_string_free(plain, FALSE);
}

static bool read_option_stops(json_t *stops, const GPtrArray *given, GError **error) {
    for (guint i = 0; i < given->len; i++) {
        g_autofree char *stop = unescape_option(given->pdata[i]);
        if (*stop && json_array_append_new(stops, json_string(stop)) != 0)
            return bad_input(error, "--stop must be UTF-8 text");
    }
    return true;
}

static bool read_task_stops(json_t *stops, const task *self, GError **error) {
    json_t *given = json_at(self->spec, "generation.stop"), *stop;
    if (json_is_string(given))
        json_array_append(stops, given);
    json_array_extend(stops, given);
    size_t index;
    json_array_foreach (stops, index, stop)
        if (!json_string_length(stop))
            return task_fail(self, "generation.stop", error,
                             "each stop must be text that is not empty; put it in quotes");
    return true;
}

/* A task with a prompt of its own for chat wrote its stops for the other one, and those that end a
 * code completion, such as "\ndef ", would cut a chat answer's code away. */
static bool task_stops_apply(const task *self, const struct dialect *dialect) {
    return dialect->continues_text ||
           !(json_object_get(self->spec, "chat_prompt") || json_object_get(self->spec, "tests"));
}

static bool read_stops(json_t *stops, const task *self, const endpoint *target, GError **error) {
    const GPtrArray *given = target->options->stops;
    if (given && given->len)
        return read_option_stops(stops, given, error);
    return !self || !task_stops_apply(self, target->dialect) || read_task_stops(stops, self, error);
}

static bool check_together(const struct sampling *settings, const endpoint *target,
                           GError **error) {
    if (settings->samples > 1 && settings->temperature == 0 && !target->dialect->templated)
        return bad_input(error,
                         "%zu samples at temperature 0 would all be the same; "
                         "give a --temperature such as 0.8",
                         settings->samples);
    if (settings->stride > settings->window)
        return bad_input(error,
                         "a stride of %zu would skip tokens; it can be at most the window, %zu",
                         settings->stride, settings->window);
    if (settings->seed > floor(settings->seed))
        return bad_input(error, "--seed must be a whole number");
    return true;
}

bool sampling_init(struct sampling *settings, const task *self, const endpoint *target,
                   GError **error) {
    if (self &&
        !(task_check_keys(self, "generation", generation_keys, error) && check_ranges(self, error)))
        return false;
    const struct model_options *options = target->options;
    const json_t *section = self ? json_object_get(self->spec, "generation") : NULL;
    size_t samples = count_or(options->n_samples, section, "n_samples", 1);
    size_t window = count_or(options->window, section, "window", DEFAULT_WINDOW);
    double temperature = number_or(options->temperature, section, "temperature",
                                   samples > 1 ? VARIED_TEMPERATURE : 0);
    *settings = (struct sampling){
        .samples = samples,
        .max_tokens = count_or(options->max_tokens, section, "max_tokens", DEFAULT_MAX_TOKENS),
        .reasoning_tokens = (size_t)number_or(options->reasoning_tokens, section,
                                              "reasoning_tokens", DEFAULT_REASONING_TOKENS),
        .temperature = number_or(NAN, target->extra_body, "temperature", temperature),
        .top_p = number_or(options->top_p, section, "top_p", NAN),
        .seed = options->seed,
        .stops = json_array(),
        .window = window,
        /* The task's stride was chosen for the task's window. */
        .stride = count_or(options->stride, options->window ? NULL : section, "stride", window),
    };
    return read_stops(settings->stops, self, target, error) &&
           check_together(settings, target, error);
}

void sampling_clear(struct sampling *settings) {
    json_decref(settings->stops);
}

json_t *sampling_describe(const struct sampling *settings) {
    json_t *description = json_pack("{sf sI}", "temperature", settings->temperature, "max_tokens",
                                    (json_int_t)settings->max_tokens);
    if (!isnan(settings->top_p))
        json_object_set_new(description, "top_p", json_real(settings->top_p));
    if (!isnan(settings->seed))
        json_object_set_new(description, "seed", json_integer((json_int_t)settings->seed));
    if (settings->reasoning_tokens != DEFAULT_REASONING_TOKENS)
        json_object_set_new(description, "reasoning_tokens",
                            json_integer((json_int_t)settings->reasoning_tokens));
    if (json_array_size(settings->stops))
        json_object_set_new(description, "stop", json_deep_copy(settings->stops));
    return description;
}
