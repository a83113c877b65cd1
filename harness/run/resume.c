#include "run/resume.h"

#include "base/terminal.h"
#include "model/endpoint/endpoint.h"
#include "model/generation/sampling.h"
#include "run/format_1.h"
#include "store/results_folder.h"

#include <unistd.h>

/* ---- Matching replies with requests --------------------------------------------------------- */

struct request_scan {
    const struct live_wish *wish;
    matching *lines;
    GHashTable *by_item; /* positions by the items' digests, for lines that hold no other */
};

static bool match_line(void *context, const struct log_line *line, GError **error G_GNUC_UNUSED) {
    const struct request_scan *scan = context;
    const items *set = scan->wish->plan->set;
    const guint64 *requests = scan->wish->requests;
    size_t position = 0;
    bool has_id = items_find(set, line->id, &position);
    guint64 digest = line->request_digest;
    if (!digest && scan->by_item) {
        const guint64 *elsewhere = g_hash_table_lookup(scan->by_item, &line->item_digest);
        if (has_id && items_digest(set, position) == line->item_digest)
            digest = requests[position];
        else if (elsewhere)
            digest = *elsewhere;
    }
    if (line->key.sample >= model_samples(scan->wish->model))
        digest = 0;
    if (digest && has_id && digest == requests[position])
        matching_put(scan->lines, line, position);
    else
        matching_put_stray(scan->lines, line, digest);
    return true;
}

/* With `asked_alike`, a line with no digest of its request answers the item with its content. */
static matching *match_log(const struct live_wish *wish, output_log *log, bool asked_alike,
                           GError **error) {
    size_t count = items_count(wish->plan->set);
    g_autoptr(matching) lines = matching_new(count);
    g_autoptr(GHashTable) by_item = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree guint64 *item_digests = g_new(guint64, asked_alike ? count : 0);
    for (size_t position = 0; asked_alike && position < count; position++) {
        item_digests[position] = items_digest(wish->plan->set, position);
        if (wish->requests[position])
            g_hash_table_insert(by_item, &item_digests[position],
                                (void *)&wish->requests[position]);
    }
    struct request_scan scan = {wish, lines, asked_alike ? by_item : NULL};
    if (!output_log_scan(log, match_line, &scan, error))
        return NULL;
    matching_follow(lines, wish->requests, true);
    return g_steal_pointer(&lines);
}

matching *match_requests(const struct live_wish *wish, output_log *log, GError **error) {
    return match_log(wish, log, false, error);
}

/* ---- Choosing an earlier live run ----------------------------------------------------------- */

/* An earlier run, locked, with what it holds for this one. */
typedef struct donor {
    const struct earlier_run *run;
    run_folder *folder;
    output_log *log; /* NULL when it was stopped before it had one */
    matching *lines;
    struct turn_check turns;
} donor;

static void donor_free(donor *self) {
    g_clear_pointer(&self->folder, run_folder_free);
    g_clear_pointer(&self->log, output_log_free);
    g_clear_pointer(&self->lines, matching_free);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(donor, donor_free)

static bool asked_alike(const struct live_wish *wish, const json_t *earlier) {
    return is_from_first_release(earlier) &&
           first_release_asked_alike(wish->plan, wish->prompts, wish->record, earlier);
}

static bool asked_the_same(const struct live_wish *wish, const json_t *earlier) {
    return records_agree(wish->record, earlier, "key") ||
           (records_agree(wish->record, earlier, "count") &&
            records_agree(wish->record, earlier, "samples") && asked_alike(wish, earlier));
}

static bool is_scored_otherwise(const json_t *record, const json_t *earlier) {
    return json_at(earlier, "scoring") && !records_agree(record, earlier, "scoring");
}

/* Replaces *best if this run is better. One that another process has is an error only when it asks
 * the same, since both would pay for every reply. */
static bool consider(const struct live_wish *wish, const struct earlier_run *earlier, bool is_same,
                     donor **best, GError **error) {
    g_autoptr(donor) made = g_new0(donor, 1);
    g_autoptr(GError) cause = NULL;
    bool busy = false;
    made->run = earlier;
    made->folder = run_folder_reopen(earlier, &busy, &cause);
    if (!made->folder && busy && !is_same)
        return true;
    if (!made->folder) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    made->log = output_log_open(earlier->path, NULL, LOG_PEEK, NULL);
    made->lines = made->log ? match_log(wish, made->log, asked_alike(wish, earlier->record), error)
                            : matching_new(items_count(wish->plan->set));
    if (!made->lines ||
        !model_check_turns(wish->model, made->log, made->lines->index, &made->turns, error))
        return false;
    made->lines->replies -= made->turns.outdated;
    if (*best ? made->lines->replies > (*best)->lines->replies : made->lines->replies || is_same) {
        g_clear_pointer(best, donor_free);
        *best = g_steal_pointer(&made);
    }
    return true;
}

/* Sets *best, if any run will do, and *nearest to the latest unfinished one. */
static bool find_donor(const struct live_wish *wish, const GArray *runs, donor **best,
                       const struct earlier_run **nearest, GError **error) {
    const json_t *record = wish->record;
    bool resume = wish->plan->request->resume, begun_anew = false;
    /* A function's weights change between calls, and nothing here could show it. */
    if (is_the_caller(json_text_at(record, "endpoint.url")))
        return true;
    for (guint i = 0; i < runs->len; i++) {
        const struct earlier_run *earlier = &g_array_index(runs, struct earlier_run, i);
        const json_t *other = earlier->record;
        if (!json_at(other, "endpoint") || json_at(other, "file") ||
            json_at(other, "rescored_from"))
            continue;
        /* A run that took its baseline's replies would be compared with itself. */
        if (g_strcmp0(json_text_at(record, "against.base_created"),
                      json_text_at(other, "created")) == 0)
            continue;
        bool is_same = asked_the_same(wish, other);
        bool same_address = records_agree(record, other, "endpoint.url");
        bool same_command = json_at(record, "together") && records_agree(record, other, "together");
        if (earlier->complete && !resume && !same_command) {
            if (is_same && same_address && earlier->stopped_early)
                warn("asking the model afresh; --resume goes on with %s, which stopped early",
                     earlier->path);
            else if (is_same && same_address && is_scored_otherwise(record, other))
                warn("asking the model afresh; with --resume the replies of %s are scored, and "
                     "only new scorers run",
                     earlier->path);
            /* That run took what it could from all the earlier ones. */
            if (is_same && same_address)
                break;
            continue;
        }
        if (!*nearest && !earlier->complete)
            *nearest = earlier;
        if ((!same_address && !resume) || !records_agree(record, other, "endpoint.model") ||
            (earlier->complete && is_same && begun_anew))
            continue;
        begun_anew |= is_same;
        if (!consider(wish, earlier, is_same, best, error))
            return false;
    }
    return true;
}

static void name_difference(GString *out, const json_t *record, const json_t *earlier,
                            const char *path, const char *name, bool with_values) {
    if (records_agree(record, earlier, path))
        return;
    g_string_append_printf(out, "%s%s", out->len ? ", " : "", name);
    const json_t *then = json_at(earlier, path), *now = json_at(record, path);
    if (with_values && then && now) {
        g_string_append(out, " (");
        json_append_text(out, then);
        g_string_append(out, " there, ");
        json_append_text(out, now);
        g_string_append(out, " here)");
    }
}

static void warn_of_fresh_start(const struct live_wish *wish, const struct earlier_run *nearest) {
    static const struct {
        const char *path, *name;
        bool with_values;
    } parts[] = {
        {"endpoint.model", "model", true},
        {"endpoint.api", "API", true},
        {"endpoint.headers", "headers"},
        {"endpoint.extra_body", "--extra-body"},
        {"endpoint.body_template", "--body-template"},
        {"endpoint.reply_path", "--reply-path", true},
        {"sampling.temperature", "temperature", true},
        {"sampling.top_p", "top_p", true},
        {"sampling.max_tokens", "max_tokens", true},
        {"sampling.reasoning_tokens", "reasoning_tokens", true},
        {"sampling.seed", "seed", true},
        {"sampling.stop", "stops"},
        {"method", "method", true},
        {"prompt", "prompt"},
    };
    const json_t *record = wish->record, *earlier = nearest->record;
    g_autoptr(GString) differences = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        name_difference(differences, record, earlier, parts[i].path, parts[i].name,
                        parts[i].with_values);
    if (!is_from_first_release(earlier))
        name_difference(differences, record, earlier, "examples", "few-shot examples", false);
    bool otherwise_alike = !differences->len;
    if (!wish->plan->request->resume)
        name_difference(differences, record, earlier, "endpoint.url", "address", true);
    const char *rest =
        is_from_first_release(earlier) ? "first item, few-shot examples or questions" : "questions";
    warn("starting afresh: the unfinished run %s cannot be continued, since it differs in its %s%s",
         nearest->path, differences->len ? differences->str : rest,
         otherwise_alike && differences->len ? "; --resume reuses replies from another address"
                                             : "");
}

/* ---- Taking it over ------------------------------------------------------------------------- */

static bool asks_fewer(const json_t *record, const json_t *earlier, const char *key) {
    return json_number_value(json_at(record, key)) < json_number_value(json_at(earlier, key));
}

/* Writes the donor's lines as this run's log in `folder`. */
static bool relabel(const struct live_wish *wish, const donor *from, const run_folder *folder,
                    GError **error) {
    g_autoptr(new_file) draft = run_folder_draft_outputs(folder, error);
    g_auto(arena) memory = {0};
    size_t samples = model_samples(wish->model);
    for (size_t place = 0; draft && place < from->lines->items * samples; place++) {
        size_t position = place / samples, count = 0;
        arena_empty(&memory);
        const struct log_place *places =
            output_index_places(from->lines->index, position, place % samples, &memory, &count);
        for (size_t i = 0; i < count; i++) {
            struct log_line line;
            if (!output_log_read(from->log, places[i], &memory, &line, error))
                return false;
            line.key.item = position;
            first_release_mend_reply(from->run->record, &line, &memory);
            if (!model_label_line(wish->model, &line, &memory, error) ||
                !output_log_draft_line(draft, &line, error))
                return false;
        }
    }
    /* The first release's samples hold their own texts, and stay true. */
    if (draft && !is_from_first_release(folder->record))
        run_folder_forget_scores(folder);
    return draft && new_file_commit(draft, error);
}

static run_folder *take_over(const struct live_wish *wish, donor *from, GError **error) {
    const struct request *request = wish->plan->request;
    const struct earlier_run *earlier = from->run;
    /* Data that has shrunk is no request for less, and its replies are still reused. */
    bool asks_less = asks_fewer(wish->record, earlier->record, "samples") ||
                     ((request->selection.limit || request->selection.slice) &&
                      asks_fewer(wish->record, earlier->record, "count"));
    if (earlier->complete && request->resume && asks_less) {
        bad_input(error,
                  "--resume extends a run, but %s has more items or samples than this command "
                  "asks for; ask for as many, or score a part of it with --outputs and --limit",
                  earlier->path);
        return NULL;
    }
    const GArray *strays = from->lines->strays; /* replies come before failures */
    bool would_lose =
        from->turns.outdated || (strays->len && !g_array_index(strays, struct stray, 0).failed);
    bool is_as_it_was = !strays->len && !from->turns.changed && !from->lines->followed &&
                        !is_from_first_release(earlier->record);
    g_autoptr(json_t) record = json_copy((json_t *)wish->record);
    if (!json_at(record, "together"))
        json_object_set(record, "together", json_at(earlier->record, "together"));
    g_autoptr(run_folder) folder = would_lose ? run_folder_make(request->results, record, error)
                                              : g_steal_pointer(&from->folder);
    if (!folder)
        return NULL;
    if (carry_verdicts(wish->plan, earlier->path, earlier->record, folder->path, true, error) &&
        (is_as_it_was || relabel(wish, from, folder, error)) &&
        run_folder_continue(folder, record, error))
        return g_steal_pointer(&folder);
    run_folder_discard(folder);
    return NULL;
}

run_folder *resume_live(const struct live_wish *wish, GError **error) {
    const char *results = wish->plan->request->results;
    int lock = earlier_runs_lock(results, wish->record, error);
    if (lock < 0)
        return NULL;
    g_autoptr(GArray) runs = earlier_runs(results, wish->record);
    g_autoptr(donor) best = NULL;
    const struct earlier_run *nearest = NULL;
    run_folder *folder = NULL;
    if (find_donor(wish, runs, &best, &nearest, error)) {
        if (!best && nearest)
            warn_of_fresh_start(wish, nearest);
        folder =
            best ? take_over(wish, best, error) : run_folder_make(results, wish->record, error);
    }
    close(lock);
    return folder;
}

matching *find_reusable(const struct live_wish *wish, char **path) {
    g_autoptr(GArray) runs = earlier_runs(wish->plan->request->results, wish->record);
    g_autoptr(donor) best = NULL;
    const struct earlier_run *nearest = NULL;
    if (!find_donor(wish, runs, &best, &nearest, NULL) || !best)
        return NULL;
    *path = g_strdup(best->run->path);
    return g_steal_pointer(&best->lines);
}

/* ---- Saved outputs -------------------------------------------------------------------------- */

static bool has_verdicts(const char *folder) {
    g_auto(GStrv) judges = run_judges(folder);
    return *judges;
}

bool holds_verdicts(const run_folder *folder) {
    return has_verdicts(folder->path);
}

/* Whether another of the runs that this record's command made was left incomplete. */
static bool command_has_gap(const char *results, const json_t *record) {
    g_autoptr(GPtrArray) folders = run_folders_within(results, NULL);
    for (guint i = 0; folders && i < folders->len; i++) {
        g_autoptr(json_t) other = run_record_read(folders->pdata[i], NULL);
        if (!other || !records_agree(record, other, "command"))
            continue;
        g_autoptr(summary) scored = summary_read(folders->pdata[i], NULL);
        if (scored && !scored->complete)
            return true;
    }
    return false;
}

/* The latest of the runs, but for the one in `own`, which may be NULL. */
static const struct earlier_run *latest_run(const GArray *runs, const char *own) {
    for (guint i = 0; i < runs->len; i++)
        if (g_strcmp0(g_array_index(runs, struct earlier_run, i).path, own) != 0)
            return &g_array_index(runs, struct earlier_run, i);
    return NULL;
}

GPtrArray *runs_with_marks(const plan *self, const run_folder *folder) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (!plan_has_scorers(self))
        return paths;
    const json_t *record = folder->record;
    const char *from = json_text_at(record, "rescored_from");
    g_ptr_array_add(paths, g_strdup(folder->path));
    if (from)
        g_ptr_array_add(paths, g_strdup(from));
    g_autoptr(GArray) runs = earlier_runs(self->request->results, record);
    const struct earlier_run *latest = latest_run(runs, folder->path);
    bool goes_on = from || self->request->resume ||
                   (json_at(record, "file") && latest &&
                    (!latest->complete || is_scored_otherwise(record, latest->record)));
    for (guint i = 0; goes_on && i < runs->len; i++) {
        const char *path = g_array_index(runs, struct earlier_run, i).path;
        if (!g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
            g_ptr_array_add(paths, g_strdup(path));
    }
    return paths;
}

/* Verdicts are found by their requests, so it need not be known that the outputs are the same. */
static const struct earlier_run *find_judged(const struct request *request, const GArray *runs,
                                             const json_t *record) {
    const char *origin = json_at(record, "rescored_from") ? "rescored_from" : "file";
    const struct earlier_run *finished = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const struct earlier_run *earlier = &g_array_index(runs, struct earlier_run, i);
        const json_t *other = earlier->record;
        if (!json_at(other, origin) || !records_agree(record, other, "rescored_from"))
            continue;
        /* A smaller run would finish it, and the rest of its verdicts would go unused. */
        const char *part = json_at(record, "sample") ? "sample" : "limit";
        bool covers =
            !json_at(record, part) || (json_at(other, part) && !asks_fewer(record, other, part));
        if (!earlier->complete && covers && has_verdicts(earlier->path))
            return earlier;
        if (!finished && earlier->complete && records_agree(record, other, "command"))
            finished = earlier;
    }
    if (finished && command_has_gap(request->results, record))
        return finished;
    bool goes_on = runs->len && !json_at(record, "rescored_from") &&
                   (request->resume || is_scored_otherwise(record, latest_run(runs, NULL)->record));
    for (guint i = 0; goes_on && i < runs->len; i++) {
        const struct earlier_run *earlier = &g_array_index(runs, struct earlier_run, i);
        if (earlier->complete && has_verdicts(earlier->path))
            return earlier;
    }
    return NULL;
}

run_folder *resume_saved(const plan *self, const json_t *record, GError **error) {
    const char *results = self->request->results;
    if (!plan_has_judge(self))
        return run_folder_make(results, record, error);
    int lock = earlier_runs_lock(results, record, error);
    if (lock < 0)
        return NULL;
    g_autoptr(GArray) runs = earlier_runs(results, record);
    const struct earlier_run *earlier = find_judged(self->request, runs, record);
    g_autoptr(run_folder) folder = earlier && !earlier->complete
                                       ? run_folder_reopen(earlier, &(bool){false}, error)
                                       : run_folder_make(results, record, error);
    close(lock);
    if (!folder || !earlier)
        return g_steal_pointer(&folder);
    bool read_alike = is_from_first_release(earlier->record) &&
                      first_release_read_alike(self, record, earlier->record);
    if (!carry_verdicts(self, earlier->path, earlier->record, folder->path, read_alike, error) ||
        !run_folder_continue(folder, record, error))
        return NULL;
    return g_steal_pointer(&folder);
}

char **batch_stops(const plan *self, GError **error) {
    const struct dialect *dialect = dialect_find(self->request->servers.model.api, error);
    if (!dialect)
        return NULL;
    g_autoptr(json_t) stops = sampling_stops(&self->task->generation, dialect);
    char **list = g_new0(char *, json_array_size(stops) + 1);
    for (size_t i = 0; i < json_array_size(stops); i++)
        list[i] = json_to_text(json_array_get(stops, i));
    return list;
}
