#include "support/test.h"

#include <stdio.h>
#include <sys/wait.h>

void write_file(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0755), 0);
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void write_json(const char *path, const char *text) {
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    write_file(path, quoted);
}

char *read_file(const char *path) {
    char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

char *reference_data(const char *name) {
    return g_build_filename(g_getenv("ASSAY_REFERENCE_DATA"), name, NULL);
}

static outcome *run_shell(char *command) {
    outcome *result = g_new0(outcome, 1);
    char *argv[] = {"/bin/sh", "-c", command, NULL};
    int status = 0;
    ck_assert(g_spawn_sync(NULL, argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &result->out,
                           &result->err, &status, NULL));
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    ck_assert_msg(!strstr(result->err, "Sanitizer") && !strstr(result->err, "runtime error:"),
                  "%.3000s", result->err);
    return result;
}

outcome *shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_shell(command);
}

void outcome_free(outcome *self) {
    g_free(self->out);
    g_free(self->err);
    g_free(self);
}

json_t *shell_json(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(outcome) result = run_shell(command);
    ck_assert_msg(result->status == 0, "%.500s\nexit %d: %.2000s", command, result->status,
                  result->err);
    json_t *value = json_loads(result->out, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
    ck_assert_msg(value, "%.500s\nprinted no JSON: %.2000s", command, result->out);
    return value;
}

void assert_fails(const char *command, int status, const char *message) {
    g_autoptr(outcome) result = shell("%s", command);
    ck_assert_msg(result->status == status && strstr(result->err, message),
                  "%.500s\nwanted exit %d and '%s', got exit %d: %.2000s", command, status, message,
                  result->status, result->err);
}

double number_at(const json_t *value, const char *path) {
    const json_t *number = json_at(value, path);
    ck_assert_msg(json_is_number(number), "no number at %s", path);
    return json_number_value(number);
}
