#include "base/terminal.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static bool drives_terminal(gunichar c) {
    bool reorders_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return reorders_text || (g_unichar_iscntrl(c) && c != '\n' && c != '\t');
}

void terminal_append_safe(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (drives_terminal(c))
            g_string_append_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
}

G_GNUC_PRINTF(2, 0) static void append_safe_printf(GString *out, const char *format, va_list list) {
    g_autofree char *text = g_strdup_vprintf(format, list);
    terminal_append_safe(out, text);
}

void say(const char *format, ...) {
    g_autoptr(GString) out = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    append_safe_printf(out, format, arguments);
    va_end(arguments);
    (void)fputs(out->str, stdout);
}

static _Thread_local const char *subject;

void warn_about(const char *name) {
    subject = name;
}

const char *warn_subject(void) {
    return subject;
}

static _Thread_local GHashTable *warned;

void warn_once(GHashTable *lines) {
    warned = lines;
}

void warn(const char *format, ...) {
    g_autoptr(GString) out = g_string_new(isatty(STDERR_FILENO) ? "\r\033[Kassay: " : "assay: ");
    if (subject) {
        terminal_append_safe(out, subject);
        g_string_append(out, ": ");
    }
    va_list arguments;
    va_start(arguments, format);
    append_safe_printf(out, format, arguments);
    va_end(arguments);
    if (warned && !g_hash_table_add(warned, g_strdup(out->str)))
        return;
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s\n", out->str);
}

void json_print_line(const json_t *value) {
    flockfile(stdout);
    (void)json_dumpf(value, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    (void)putchar('\n');
    funlockfile(stdout);
}

struct text_table {
    char *alignment;
    size_t *widths;
    GPtrArray *cells;
};

text_table *text_table_new(const char *alignment) {
    text_table *table = g_new(text_table, 1);
    table->alignment = g_strdup(alignment);
    table->widths = g_new0(size_t, strlen(alignment));
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

static size_t screen_width(const char *text) {
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
    }
    return width;
}

void text_table_add(text_table *table, const char *format, ...) {
    GString *out = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    append_safe_printf(out, format, arguments);
    va_end(arguments);
    char *cell = g_strdelimit(g_string_free(out, false), "\n\t", ' ');
    size_t *width = &table->widths[table->cells->len % strlen(table->alignment)];
    *width = MAX(*width, screen_width(cell));
    g_ptr_array_add(table->cells, cell);
}

void text_table_print(const text_table *table) {
    size_t columns = strlen(table->alignment);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        size_t column = i % columns;
        int padding = (int)(table->widths[column] - screen_width(cell));
        int before = table->alignment[column] == 'r' ? padding : 0;
        g_string_append_printf(line, "%*s%s%*s  ", before, "", cell, padding - before, "");
        if (column + 1 == columns) {
            (void)puts(g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
}

void text_table_free(text_table *table) {
    g_ptr_array_unref(table->cells);
    g_free(table->widths);
    g_free(table->alignment);
    g_free(table);
}

char *format_score(double value) {
    double size = fabs(value);
    if (isnan(value))
        return g_strdup("-");
    if (size >= 1e9 || (size > 0 && size < 1e-4))
        return g_strdup_printf("%.3e", value);
    return g_strdup_printf("%.*f", size >= 10 ? 2 : 4, value);
}

char *format_interval(const json_t *interval) {
    if (!json_is_array(interval))
        return g_strdup("-");
    g_autofree char *low = format_score(number_or_nan(json_array_get(interval, 0)));
    g_autofree char *high = format_score(number_or_nan(json_array_get(interval, 1)));
    return g_strdup_printf("%s to %s", low, high);
}

char *shorten(const char *text, size_t limit) {
    const size_t length = (size_t)g_utf8_strlen(text, -1);
    if (length - length / 8 <= limit)
        return g_strdup(text);
    const char *head_end = g_utf8_offset_to_pointer(text, (glong)(limit / 2));
    const char *tail = g_utf8_offset_to_pointer(head_end, (glong)(length - limit));
    return g_strdup_printf("%.*s\n[... %zu characters left out ...]\n%s", (int)(head_end - text),
                           text, length - limit, tail);
}
