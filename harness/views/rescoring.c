#include "views/rescoring.h"

#include "store/run_folder.h"
#include "store/signature.h"

void command_append_word(GString *command, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("@%+=:,./_-", *at);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", plain ? word : quoted);
}

json_t *latest_scoring(const summary *const *runs, size_t count, const summary **which) {
    const summary *latest = NULL;
    json_t *record = NULL;
    for (size_t i = count; i-- > 0;) {
        g_autoptr(json_t) own =
            finished_later(runs[i], latest) ? run_record_read(runs[i]->run_dir, NULL) : NULL;
        if (json_text_at(own, "task_file")) {
            latest = runs[i];
            json_decref(record);
            record = g_steal_pointer(&own);
        }
    }
    if (which)
        *which = latest;
    return record;
}

/* New. lm-eval marks a run's stored replies again when its own command is resumed. */
static char *resuming_command(const summary *run) {
    g_autoptr(json_t) record = run_record_read(run->run_dir, NULL);
    GString *out = g_string_new("assay");
    const json_t *words = json_at(record, "command");
    for (size_t i = 1; json_is_string(json_array_get(words, i)); i++)
        if (!g_str_equal(json_string_value(json_array_get(words, i)), "--resume"))
            command_append_word(out, json_string_value(json_array_get(words, i)));
    command_append_word(out, "--resume");
    return g_string_free(out, false);
}

char *rescoring_command(const summary *run, struct rescoring how) {
    if (g_str_has_prefix(run->task, LM_EVAL_PREFIX))
        return resuming_command(run);
    GString *out = g_string_new("assay run");
    command_append_word(out, json_text_at(how.record, "task_file"));
    command_append_word(out, "--outputs");
    command_append_word(out, run->run_dir);
    if (how.name && !g_str_equal(how.name, run->model)) {
        command_append_word(out, "--name");
        command_append_word(out, how.name);
    }
    size_t i;
    const json_t *word;
    json_array_foreach (json_at(how.record, "rescore"), i, word)
        command_append_word(out, json_is_string(word) ? json_string_value(word) : "");
    if (how.limit)
        g_string_append_printf(out, " --%s %zu", how.is_slice ? "sample" : "limit", how.limit);
    g_autofree char *folder = g_build_filename(run->run_dir, ".", NULL);
    for (int up = 0; up < 3; up++) {
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    }
    command_append_word(out, "-o");
    command_append_word(out, how.results ? how.results : folder);
    return g_string_free(out, false);
}

const char *rescoring_caveat(const char *commands) {
    return strstr(commands, "[hidden]")
               ? ", with each [hidden] filled in, since secrets are not stored"
               : "";
}

char *how_asked(const struct score *score) {
    g_autofree char *own = signature_parts(score->signature, "(window|stride|prefix|choice):");
    return g_strdup(*own ? own : "not stated");
}
