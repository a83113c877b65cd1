#include "run/lm_eval/opening.h"

#include "base/terminal.h"
#include "model/dialects/dialect.h"
#include "run/lm_eval/marks.h"
#include "score/scoring.h"

#include <math.h>

/* The most that lm-eval's own client sends at once, by default, less the token that begins it. */
enum { USUAL_WINDOW = 2046 };

/* New: the command that opens a task; NULL on an error. */
static json_t *opening_command(const char *name, const GPtrArray *folders,
                               const struct task_options *options, const struct request *request,
                               GError **error) {
    const struct dialect *dialect = dialect_find(request->servers.model.api, error);
    if (!dialect)
        return NULL;
    if (dialect->templated) {
        bad_input(error, "%s makes its own requests, so --api %s cannot send them", name,
                  dialect->name);
        return NULL;
    }
    g_autoptr(json_t) paths = json_array();
    for (guint i = 0; i < folders->len; i++) {
        if (!g_file_test(folders->pdata[i], G_FILE_TEST_IS_DIR) ||
            json_array_append_new(paths, json_string(folders->pdata[i])) != 0) {
            bad_input(error, "--include-path %s is not a folder with a name in UTF-8",
                      (char *)folders->pdata[i]);
            return NULL;
        }
    }
    json_t *command = json_pack("{ss sO sb sb ss*}", "open", name + strlen(LM_EVAL_PREFIX),
                                "folders", paths, "chat", !dialect->continues_text, "unsafe",
                                request->code.unsafe_no_sandbox, "system", options->system);
    if (!command || (options->system && !json_at(command, "system"))) {
        json_decref(command);
        bad_input(error, "a task's name and --system must be UTF-8");
        return NULL;
    }
    json_object_set_new(command, "has_own_stops", json_boolean(options->generation.stops->len));
    if (request->selection.limit)
        json_object_set_new(command, "limit", json_integer((json_int_t)request->selection.limit));
    if (!isnan(options->num_fewshot))
        json_object_set_new(command, "shots", json_integer((json_int_t)options->num_fewshot));
    return command;
}

/* A file with no name that holds the child's next `count` lines, or -1. */
static int receive_items(lm_eval_child *child, size_t count, GError **error) {
    g_auto(descriptor) file = file_open_spool();
    bool written = file >= 0;
    for (size_t i = 0; written && i < count; i++) {
        const char *line = python_receive(child->process, error);
        if (!line)
            return -1;
        written = file_write_all(file, line, strlen(line));
    }
    if (written)
        return g_steal_fd(&file);
    fail_errno(error, STATUS_FAILURE, "write a temporary file in", g_get_tmp_dir());
    return -1;
}

/* New: the task that the child has `described`, with its items in that file. The file is
 * needed only until they are indexed. */
static task *task_of(const json_t *described, int items_file, const struct task_options *options,
                     GError **error) {
    g_autofree char *name = g_strconcat(LM_EVAL_PREFIX, json_text_at(described, "name"), NULL);
    struct task_options own = {
        .metrics = options->metrics, .settings.min_grade = NAN, .generation = options->generation};
    g_autoptr(task) made = task_of_listed_requests(name, &own, error);
    if (!made)
        return NULL;
    g_autofree char *text = json_dumps(json_at(described, "definition"), JSON_INDENT(2));
    made->text = arena_printf(&made->memory, "%s\n", text);
    made->data.path = arena_printf(&made->memory, "/dev/fd/%d", items_file);
    made->item_fields.paths[FIELD_ID] = "id";
    made->item_fields.paths[TM_REFERENCE] = "reference";
    made->item_fields.paths[TM_GROUP] =
        json_is_true(json_at(described, "is_group")) ? "group" : NULL;

    const json_t *kinds = json_at(described, "requests");
    made->listed =
        LISTS_REQUESTS | (json_at(kinds, "generate_until") ? LISTS_PROMPTS : 0) |
        (json_at(kinds, "loglikelihood") ? LISTS_CONTINUATIONS : 0) |
        (json_is_true(json_at(described, "has_empty_context")) ? LISTS_EMPTY_CONTEXTS : 0);
    made->weighs_text = json_at(kinds, "loglikelihood_rolling");
    made->is_private = json_is_true(json_at(described, "is_private"));
    made->runs_code_unconfined = json_is_true(json_at(described, "runs_code"));
    if (!made->generation.window)
        made->generation.window = USUAL_WINDOW;
    made->prompt_description =
        json_pack("{ss* sO}", "system", options->system, "shots", json_at(described, "shots"));
    return g_steal_pointer(&made);
}

static plan *plan_run(lm_eval_child *child, const json_t *described,
                      const struct task_options *options, const struct request *request,
                      GError **error) {
    g_auto(descriptor) file =
        receive_items(child, (size_t)json_integer_value(json_at(described, "count")), error);
    task *made = file >= 0 ? task_of(described, file, options, error) : NULL;
    if (!made)
        return NULL;
    g_autoptr(plan) self = g_new(plan, 1);
    *self = (plan){request, made};
    field_set shown = TM_ROLE(FIELD_ID) | TM_ROLE(TM_REFERENCE) |
                      (made->item_fields.paths[TM_GROUP] ? TM_ROLE(TM_GROUP) : 0);
    if (!plan_open_items(self, shown, error) || !plan_bind(self, (char *[]){NULL}, error) ||
        !items_index(self->set, 0, error) || !lm_eval_adopt(self, child, described, error))
        return NULL;
    return g_steal_pointer(&self);
}

/* The name keeps its prefix, by which views know such a run. A member of a group or of a tag keeps
 * its own name too, ahead of what the new one adds. */
static void rename_run(json_t *described, const char *asked, const char *name) {
    const char *own = json_text_at(described, "name"), *whole = asked + strlen(LM_EVAL_PREFIX);
    const char *bare = name + (g_str_has_prefix(name, LM_EVAL_PREFIX) ? strlen(LM_EVAL_PREFIX) : 0);
    json_object_set_new(described, "name",
                        g_str_equal(own, whole) ? json_string(bare)
                        : g_str_has_prefix(bare, whole)
                            ? json_sprintf("%s%s", own, bare + strlen(whole))
                            : json_sprintf("%s/%s", bare, own));
}

bool lm_eval_plan(struct lm_eval_session *session, const char *name,
                  const struct task_options *options, const struct request *request,
                  GPtrArray *plans, GError **error) {
    g_autoptr(json_t) command = opening_command(name, session->folders, options, request, error);
    if (!command || !request_check(request, error))
        return false;
    g_autoptr(lm_eval_child) child =
        session->child ? g_rc_box_acquire(session->child) : lm_eval_child_start(request, error);
    if (!(session->child = child) || !lm_eval_send(child, g_steal_pointer(&command), error))
        return false;
    if (!request->quiet && isatty(STDERR_FILENO))
        warn("lm-eval is loading %s, and any data that it lacks", name + strlen(LM_EVAL_PREFIX));
    g_auto(arena) memory = {0};
    const value *opened = lm_eval_receive(child, &memory, error);
    const value *runs = value_get(opened, "runs");
    for (size_t i = 0; i < value_length(runs); i++) {
        g_autoptr(json_t) described = value_to_json(&runs->members[i]);
        if (options->name)
            rename_run(described, name, options->name);
        plan *made = plan_run(child, described, options, request, error);
        if (!made)
            return false;
        g_ptr_array_add(plans, made);
    }
    return opened && (value_length(runs) || bad_input(error, "%s has no tasks", name));
}
