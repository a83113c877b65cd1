/* Requests that are written out and not sent: --dry-run and --write-batch. */
#include "base/file.h"
#include "base/terminal.h"
#include "data/row_file.h"
#include "model/batch_id.h"
#include "model/batch_result.h"
#include "model/cost/price.h"
#include "model/turns.h"

enum { RESULTS_AT_ONCE = 256, RESULT_BYTES_AT_ONCE = 1 << 20 };

typedef bool sample_visitor(model *self, const struct inquiry *inquiry, size_t sample,
                            void *context, GError **error);

static bool each_sample(model *self, sample_visitor *visit, void *context, GError **error) {
    for (guint i = 0; i < self->job.chosen->len; i++) {
        struct inquiry inquiry;
        arena_empty(&self->memory);
        if (!model_pose(self, g_array_index(self->job.chosen, size_t, i), &inquiry, &self->memory,
                        error))
            return false;
        for (size_t sample = 0; sample < model_samples(self); sample++)
            if (!visit(self, &inquiry, sample, context, error))
                return false;
    }
    return true;
}

/* ---- A dry run ------------------------------------------------------------------------------ */

struct dry_run {
    output_index *stored;
    struct demand *total;
    json_t *serving; /* the latest requests; one with `n` serves the samples that follow it too */
    bool is_counted; /* they have been, for one of their samples */
};

/* Each later turn sends all that came before it again. */
static void count_later_turns(const value *later, double input, double limit,
                              struct demand *total) {
    for (size_t turn = 1; turn <= value_length(later); turn++) {
        g_autoptr(json_t) messages = value_to_json(value_member(later, turn - 1));
        input += estimate_tokens(messages);
        total->requests++;
        total->input_tokens += input;
        total->most_output_tokens += limit;
        total->most_reread_tokens += (double)turn * limit;
    }
}

static void count_sample(const model *source, const struct inquiry *inquiry, struct dry_run *self) {
    size_t index;
    const json_t *body;
    json_array_foreach (self->serving, index, body) {
        double input = estimate_tokens(body), limit = output_limit(source->target, body);
        self->total->requests += !self->is_counted;
        self->total->input_tokens += self->is_counted ? 0 : input;
        self->total->most_output_tokens += limit;
        count_later_turns(inquiry->prompt.later, input, limit, self->total);
    }
    self->total->samples++;
    self->is_counted = true;
}

static bool print_requests(model *source, const struct inquiry *inquiry, size_t sample,
                           void *context, GError **error) {
    struct dry_run *self = context;
    g_autoptr(json_t) requests = source->solver->preview(source, inquiry, sample, error);
    if (!requests)
        return false;
    size_t index;
    const json_t *body;
    json_array_foreach (requests, index, body) {
        g_autoptr(json_t) request = endpoint_show_request(source->target, body);
        g_autofree char *line = json_dumps(request, JSON_COMPACT | JSON_REAL_PRECISION(15));
        say("%s\n", line);
    }
    if (sample == 0 || json_array_size(requests)) {
        json_decref(self->serving);
        self->serving = g_steal_pointer(&requests);
        self->is_counted = false;
    }
    size_t item = inquiry->item.position, replies = 0;
    if (self->stored && output_index_sample(self->stored, item, sample) == OUTPUT_STORED)
        output_index_places(self->stored, item, sample, &source->memory, &replies);
    else
        count_sample(source, inquiry, self);
    self->total->reused += replies;
    return true;
}

bool model_print_requests(model *self, output_index *stored, struct demand *total, GError **error) {
    if (!self->solver->generates && !self->job.quiet)
        warn("a real run first probes the server, and may then cut these into windows or tokens");
    if (task_has_turns(self->job.task) && !self->job.quiet)
        warn("these are the first turns; each later one also holds the model's replies");
    *total = (struct demand){0};
    struct dry_run work = {stored, total};
    bool printed = each_sample(self, print_requests, &work, error);
    json_decref(work.serving);
    return printed;
}

/* ---- A batch -------------------------------------------------------------------------------- */

struct batch {
    const batch_origin *origin;
    json_t *answered; /* the fields of the replies to earlier batches, by their ids */
    new_file *file;
    bool one_document;
    size_t requests, bytes;
    size_t used; /* of those replies */
};

static bool read_results(const model *self, const char *path, json_t *answered, GError **error) {
    g_autoptr(row_file) file = row_file_open(&(struct read_request){path, SIDE_OUTPUTS}, error);
    g_auto(arena) memory = {0};
    for (struct cut cut = {.count = 1}; file && cut.count; arena_empty(&memory)) {
        if (!row_file_cut(file, &memory, RESULTS_AT_ONCE, RESULT_BYTES_AT_ONCE, false, &cut, error))
            return false;
        for (const struct raw_record *raw = cut.records; raw < cut.records + cut.count; raw++) {
            const value *record = row_file_parse(file, raw, &memory, error);
            if (!record)
                return false;
            const char *id = batch_result_id(record);
            if (!id)
                return fail_at(row_file_place(file, raw->line), error,
                               "this is not a result of a batch, which is what --after takes");
            g_autoptr(json_t) fields = batch_result_fields(record, self->sampling.stops, true);
            if (!json_object_get(fields, "error") && !json_object_get(answered, id))
                json_object_set(answered, id, fields);
        }
    }
    return file;
}

/* Writes the sample's first turn that has no reply yet, if it has such a turn. */
static bool write_request(model *source, const struct inquiry *inquiry, size_t sample,
                          void *context, GError **error) {
    struct batch *self = context;
    arena *memory = &source->memory;
    struct inquiry next = *inquiry;
    const value *replies = NULL;
    g_autofree char *id = batch_id_new(self->origin, &inquiry->item, sample, NULL);
    for (const json_t *fields; (fields = json_object_get(self->answered, id));) {
        const value *reply = value_from_json(memory, fields);
        self->used++;
        if (!turns_advance(&next.prompt, value_length(replies), reply, memory))
            return true;
        replies = value_concat(memory, replies, value_new_list(memory, reply, 1));
        g_free(id);
        id = batch_id_new(self->origin, &inquiry->item, sample, replies);
    }
    g_autoptr(json_t) requests = source->solver->preview(source, &next, sample, error);
    if (!requests)
        return false;
    const struct dialect *dialect = source->target->dialect;
    g_autoptr(json_t) line = dialect->batch_line(dialect, id, json_array_get(requests, 0));
    g_autoptr(GString) text = g_string_new(self->one_document && self->requests ? "," : "");
    json_append_line(text, line);
    self->requests++;
    self->bytes += text->len;
    return new_file_write(self->file, text->str, text->len, error);
}

static void report_batch(const model *source, const struct batch *self, const char *path) {
    const struct dialect *dialect = source->target->dialect;
    g_autoptr(json_t) left_out = generator_left_out(&source->generator);
    g_autofree char *names = json_to_text(left_out);
    if (*names)
        warn("left out of the batch, because the model would refuse or misuse them: %s",
             g_strdelimit(names, "\n", ' '));
    if (self->requests > dialect->batch_requests || self->bytes > dialect->batch_bytes)
        warn("the provider takes at most %zu requests or %zu MB at once; send %s in parts and join "
             "the results",
             dialect->batch_requests, dialect->batch_bytes / 1000000, path);
    if (source->job.quiet)
        return;
    if (!self->requests)
        warn("every request is answered; join the files of results, and give them to --outputs");
    else if (task_has_turns(source->job.task))
        warn("wrote %zu requests to %s, one turn of each conversation; give all the results so far "
             "to --after to write the next turns",
             self->requests, path);
    else
        warn("wrote %zu requests to %s; give the provider's results to --outputs", self->requests,
             path);
}

bool model_write_batch(model *self, const char *path, const GPtrArray *after, GError **error) {
    const struct dialect *dialect = self->target->dialect;
    if (!dialect->batch_line || !self->solver->generates)
        return bad_input(error, "--write-batch needs a task that generates text, and --api chat, "
                                "completions, responses or anthropic");
    if (!model_requests(self, error))
        return false;
    g_autoptr(json_t) answered = json_object();
    for (guint i = 0; i < after->len; i++)
        if (!read_results(self, after->pdata[i], answered, error))
            return false;
    g_autoptr(new_file) file = new_file_open(path, error);
    if (!file)
        return false;
    self->generator = generator_for(self->target, &self->sampling, true);
    self->generator.marks = self->marks;
    g_autoptr(batch_origin) origin = batch_origin_new(self->job.task->prompt_description);
    struct batch batch = {origin, answered, file,
                          dialect->batch_list && g_str_has_suffix(path, ".json")};
    g_autofree char *opening =
        batch.one_document ? g_strdup_printf("{\"%s\":[\n", dialect->batch_list) : g_strdup("");
    const char *closing = batch.one_document ? "]}\n" : "";
    if (!new_file_write(file, opening, strlen(opening), error) ||
        !each_sample(self, write_request, &batch, error))
        return false;
    if (batch.used < json_object_size(answered))
        return bad_input(error,
                         "%zu of the results answer no request of this command; give --after the "
                         "results of every earlier batch, with the task, items and options that "
                         "wrote them",
                         json_object_size(answered) - batch.used);
    if (!new_file_write(file, closing, strlen(closing), error) || !new_file_commit(file, error))
        return false;
    report_batch(self, &batch, path);
    return true;
}
