#include "score/code/problem.h"

#include "base/limits.h"
#include "score/code/extraction/code_extract.h"
#include "task/template.h"

#include <math.h>

static const struct key_spec KEYS[] = {
    {"language", KEY_TEXT},
    {"languages", KEY_MAP},
    {"starter", KEY_TEXT},
    {"program", KEY_TEXT},
    {"cases", KEY_TEXT | KEY_MAP},
    {"files", KEY_TEXT | KEY_LIST | KEY_MAP},
    {"solution", KEY_TEXT},
    {"timeout", KEY_NUMBER},
    {"memory_mb", KEY_COUNT},
    {"processes", KEY_FLAG},
    {0},
};

/* ---- The plan ---- */

static bool split_program(test_plan *plan, GError **error) {
    const char *program = json_text_at(plan->spec, "program");
    g_auto(GStrv) sides =
        g_regex_split_simple("\\{\\{\\s*code\\s*\\}\\}", program ? program : "", 0, 0);
    size_t count = g_strv_length(sides);
    if (count > 2)
        return task_fail(plan->source, "tests.program", error, "{{code}} may appear only once");
    plan->before = g_strdup(count == 2 ? sides[0] : "");
    plan->after = count == 2 ? g_strdup(sides[1]) : g_strconcat("\n", sides[0], NULL);
    if (plan->after[strspn(plan->after, " \t\n")] || json_object_get(plan->spec, "cases"))
        return true;
    return task_fail(plan->source, "tests", error,
                     "nothing tests the answer; give a `program` with tests after {{code}}, or "
                     "`cases`");
}

static bool read_limits(test_plan *plan, const struct code_options *options, GError **error) {
    const json_t *timeout = json_object_get(plan->spec, "timeout");
    const json_t *memory = json_object_get(plan->spec, "memory_mb");
    double seconds = timeout ? json_number_value(timeout) : SB_DEFAULT_SECONDS;
    double megabytes = memory ? json_number_value(memory) : SB_DEFAULT_MEMORY_MB;
    if (seconds <= 0 || seconds > LIMIT_CODE_SECONDS)
        return task_fail(plan->source, "tests.timeout", error,
                         "`timeout` must be above 0 and at most %d seconds", LIMIT_CODE_SECONDS);
    if (megabytes < 1 || megabytes > LIMIT_CODE_MEMORY_MB)
        return task_fail(plan->source, "tests.memory_mb", error, "`memory_mb` must be from 1 to %d",
                         LIMIT_CODE_MEMORY_MB);
    plan->seconds = isnan(options->timeout) ? seconds : options->timeout;
    plan->memory_mb = (size_t)megabytes;
    return true;
}

static problem *render_problem(const test_plan *plan, size_t item, GError **error);

static bool check_items(const test_plan *plan, GError **error) {
    for (size_t item = 0; item < items_count(plan->set); item++) {
        g_autoptr(problem) rendered = render_problem(plan, item, error);
        if (!rendered)
            return false;
    }
    return true;
}

static bool read_plan(test_plan *plan, const struct code_options *options, GError **error) {
    if (!task_check_keys(plan->source, "tests", KEYS, error) ||
        !cases_check_keys(plan->source, error) || !split_program(plan, error) ||
        !read_limits(plan, options, error))
        return false;
    plan->files = support_files_load(plan->source, error);
    plan->toolchain = plan->files ? toolchain_new(plan->source, options, error) : NULL;
    if (!plan->toolchain)
        return false;
    plan->syntax = syntax_new(plan->toolchain->language.name);
    plan->solution = plan->toolchain->is_tasks_own ? json_text_at(plan->spec, "solution") : NULL;
    return check_items(plan, error);
}

test_plan *test_plan_new(const task *source, const items *set, const struct code_options *options,
                         bool extract, GError **error) {
    test_plan *plan = g_new0(test_plan, 1);
    *plan = (test_plan){source, set, json_object_get(source->spec, "tests"), .extract = extract};
    if (!read_plan(plan, options, error))
        g_clear_pointer(&plan, test_plan_free);
    return plan;
}

void test_plan_free(test_plan *plan) {
    if (!plan)
        return;
    g_free(plan->before);
    g_free(plan->after);
    support_files_free(plan->files);
    toolchain_free(plan->toolchain);
    syntax_free(plan->syntax);
    g_free(plan);
}

json_t *test_plan_describe(const test_plan *plan) {
    const json_t *spec = plan->spec;
    return json_pack("{s:s, s:O*, s:O*, s:O*, s:O*, s:o, s:f, s:I, s:b, s:b}", "language",
                     plan->toolchain->language.name, "row", plan->toolchain->row, "starter",
                     json_object_get(spec, "starter"), "program", json_object_get(spec, "program"),
                     "cases", json_object_get(spec, "cases"), "files",
                     support_files_describe(plan->files), "timeout", plan->seconds, "memory_mb",
                     (json_int_t)plan->memory_mb, "processes",
                     json_is_true(json_object_get(spec, "processes")), "extract", plan->extract);
}

/* ---- One item ---- */

static bool blame(const problem *self, const char *key, const GError *cause, GError **error) {
    g_autofree char *path = g_strconcat("tests.", key, NULL);
    return task_fail(self->plan->source, path, error, "item %s: %s",
                     items_id(self->plan->set, self->item), cause->message);
}

static bool render_texts(problem *self, const json_t *record, GError **error) {
    const test_plan *plan = self->plan;
    const char *starter = json_text_at(plan->spec, "starter");
    const struct {
        const char *key, *template;
        char **text;
    } parts[] = {
        {"starter", starter ? starter : "", &self->starter},
        {"program", plan->before, &self->before},
        {"program", plan->after, &self->after},
    };
    g_autoptr(GError) cause = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        *parts[i].text = template_render(parts[i].template, record, NULL, &cause);
        if (cause)
            return blame(self, parts[i].key, cause, error);
    }
    /* Only --check needs solutions, and it names the items that have none. */
    if (plan->solution)
        self->solution = template_render(plan->solution, record, NULL, NULL);
    return true;
}

static bool render_parts(problem *self, const json_t *record, GError **error) {
    g_autoptr(GError) cause = NULL;
    self->files = support_files_render(self->plan->files, record, &cause);
    if (cause)
        return blame(self, "files", cause, error);
    const json_t *spec = json_object_get(self->plan->spec, "cases");
    self->cases = spec ? cases_new(spec, record, &cause) : NULL;
    if (cause)
        return blame(self, "cases", cause, error);
    if (!render_texts(self, record, error))
        return false;
    if (spec || self->after[strspn(self->after, " \t\r\n")])
        return true;
    bad_input(&cause, "its tests are empty, so any answer would pass");
    return blame(self, "program", cause, error);
}

static problem *render_problem(const test_plan *plan, size_t item, GError **error) {
    g_autoptr(problem) self = g_atomic_rc_box_new0(problem);
    g_autoptr(json_t) record = items_record(plan->set, item);
    self->plan = plan;
    self->item = item;
    return render_parts(self, record, error) ? g_steal_pointer(&self) : NULL;
}

problem *problem_new(const test_plan *plan, size_t item, GError **error) {
    problem *self = render_problem(plan, item, error);
    if (!self)
        return NULL;
    self->frame = frame_new(plan->syntax, self->starter, self->before, self->after);
    self->stub = frame_continue(self->frame, "");
    return self;
}

problem *problem_ref(problem *self) {
    return g_atomic_rc_box_acquire(self);
}

static void clear_problem(void *data) {
    problem *self = data;
    g_free(self->starter);
    g_free(self->before);
    g_free(self->after);
    g_free(self->stub);
    g_free(self->solution);
    cases_free(self->cases);
    g_clear_pointer(&self->files, g_array_unref);
    frame_free(self->frame);
}

void problem_unref(problem *self) {
    g_atomic_rc_box_release_full(self, clear_problem);
}

char *problem_code(const problem *self, const char *output) {
    return self->plan->extract ? code_extract(self->frame, output)
                               : g_strconcat(self->starter, output, NULL);
}

static struct sb_text text_of(const char *text) {
    return (struct sb_text){text, strlen(text)};
}

void problem_run(const problem *self, const char *code, sb_box *box, struct sb_result *result) {
    const test_plan *plan = self->plan;
    size_t closing = syntax_closing_size(plan->syntax, self->before, self->after);
    g_autofree char *source =
        g_strdup_printf("%s%s%.*s", self->before, code, (int)closing, self->after);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct sb_file));
    g_array_append_vals(files, plan->files->fixed->data, plan->files->fixed->len);
    g_array_append_vals(files, self->files->data, self->files->len);
    struct sb_program program = {
        .source = text_of(source),
        .tests = text_of(self->after + closing),
        .files = (const struct sb_file *)(void *)files->data,
        .file_count = files->len,
        .seconds = plan->seconds,
        .memory_mb = plan->memory_mb,
        .processes = json_is_true(json_object_get(plan->spec, "processes")),
    };
    if (self->cases) {
        program.cases = (const struct sb_case *)(void *)self->cases->list->data;
        program.case_count = self->cases->list->len;
        program.accept = cases_accept;
        program.context = self->cases;
    }
    sb_box_run(box, &program, result);
}
