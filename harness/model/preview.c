/* Requests that are written out and not sent: --dry-run and --write-batch. */
#include "base/file.h"
#include "base/terminal.h"
#include "model/batch_id.h"
#include "model/solver.h"

struct batch {
    const model *source;
    const items *set;
    new_file *file;
    bool one_document;
    size_t requests, bytes;
};

typedef bool (*request_sink)(void *context, struct output_key key, json_t *body, GError **error);

static bool each_request_of(const model *self, const json_t *input, struct output_key key,
                            request_sink sink, void *context, GError **error) {
    g_autoptr(json_t) requests = self->kind->requests(self, input, key.sample, error);
    json_t *body;
    json_array_foreach (requests, key.request, body)
        if (!sink(context, key, body, error))
            return false;
    return requests;
}

static bool each_request(const model *self, const struct model_job *job, request_sink sink,
                         void *context, GError **error) {
    for (guint place = 0; place < job->chosen->len; place++) {
        struct output_key key = {.item = g_array_index(job->chosen, size_t, place)};
        g_autoptr(json_t) input = self->kind->input(job, key.item, error);
        if (!input)
            return false;
        for (; key.sample < model_samples(self); key.sample++)
            if (!each_request_of(self, input, key, sink, context, error))
                return false;
    }
    return true;
}

static bool print_request(void *target, struct output_key key G_GNUC_UNUSED, json_t *body,
                          GError **error G_GNUC_UNUSED) {
    g_autoptr(json_t) request = endpoint_show_request(target, body);
    g_autofree char *line = json_dumps(request, JSON_COMPACT | JSON_REAL_PRECISION(15));
    say("%s\n", line);
    return true;
}

bool model_print_requests(model *self, const struct model_job *job, GError **error) {
    if (!self->kind->generates && !job->quiet)
        warn("a real run first probes the server, and may then cut these into windows or tokens");
    return each_request(self, job, print_request, self->target, error);
}

static bool write_request(void *context, struct output_key key, json_t *body, GError **error) {
    struct batch *self = context;
    const struct dialect *dialect = self->source->target->dialect;
    g_autofree char *id = batch_id_new(items_id(self->set, key.item), key.item, key.sample);
    g_autoptr(json_t) line = dialect->batch_line(dialect, id, body);
    g_autoptr(GString) text = g_string_new(self->one_document && self->requests ? "," : "");
    json_append_line(text, line);
    self->requests++;
    self->bytes += text->len;
    return new_file_write(self->file, text->str, text->len, error);
}

static bool write_all(struct batch *self, const struct model_job *job, GError **error) {
    if (!self->one_document)
        return each_request(self->source, job, write_request, self, error);
    g_autoptr(GString) opening = g_string_new(NULL);
    g_string_printf(opening, "{\"%s\":[\n", self->source->target->dialect->batch_list);
    return new_file_write(self->file, opening->str, opening->len, error) &&
           each_request(self->source, job, write_request, self, error) &&
           new_file_write(self->file, "]}\n", 3, error);
}

static void report_batch(const struct batch *self, const char *path, bool quiet) {
    const struct dialect *dialect = self->source->target->dialect;
    g_autoptr(json_t) left_out = generator_left_out(&self->source->generator);
    g_autofree char *names = json_to_text(left_out);
    if (*names)
        warn("left out of the batch, because the model would refuse or misuse them: %s",
             g_strdelimit(names, "\n", ' '));
    if (self->requests > dialect->batch_requests || self->bytes > dialect->batch_bytes)
        warn("the provider takes at most %zu requests or %zu MB at once; send %s in parts and join "
             "the results",
             dialect->batch_requests, dialect->batch_bytes / 1000000, path);
    if (!quiet)
        warn("wrote %zu requests to %s; give the provider's results to --outputs", self->requests,
             path);
}

bool model_write_batch(model *self, const struct model_job *job, const char *path, GError **error) {
    const struct dialect *dialect = self->target->dialect;
    if (!dialect->batch_line || !self->kind->generates)
        return bad_input(error, "--write-batch needs a task that generates text, and --api chat, "
                                "completions or anthropic");
    g_autoptr(new_file) file = new_file_open(path, error);
    model batched = *self;
    batched.generator = generator_for(self->target, &self->sampling, true);
    struct batch batch = {&batched, job->set, file,
                          dialect->batch_list && g_str_has_suffix(path, ".json")};
    if (!file || !write_all(&batch, job, error) || !new_file_commit(file, error))
        return false;
    report_batch(&batch, path, job->quiet);
    return true;
}
