#include "base/terminal.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_DRAW_US = 400000, REDRAW_US = 100000, BAR_WIDTH = 20 };

struct progress {
    GString *label;
    bool visible, drawn;
    gint64 started, next_draw;
};

progress *progress_new(const char *label, bool quiet) {
    progress *bar = g_new0(progress, 1);
    bar->label = g_string_new(NULL);
    terminal_append_safe(bar->label, label);
    bar->visible = !quiet && isatty(STDERR_FILENO);
    bar->started = g_get_monotonic_time();
    bar->next_draw = bar->started + FIRST_DRAW_US;
    return bar;
}

static void append_bar(GString *line, double fraction, double seconds) {
    g_string_append(line, " [");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < (int)(fraction * BAR_WIDTH) ? '#' : '.');
    g_string_append_printf(line, "] %3.0f%%", 100 * fraction);
    if (fraction > 0) {
        long left = (long)(seconds * (1 - fraction) / fraction);
        g_string_append_printf(line, "  %ld:%02ld left", left / 60, left % 60);
    }
}

void progress_update(progress *bar, size_t done, double fraction, size_t errors) {
    gint64 now = bar->visible ? g_get_monotonic_time() : 0;
    if (now < bar->next_draw)
        return;
    bar->next_draw = now + REDRAW_US;
    bar->drawn = true;
    double seconds = (double)(now - bar->started) / G_USEC_PER_SEC;
    g_autoptr(GString) line = g_string_new(bar->label->str);
    if (fraction >= 0)
        append_bar(line, MIN(fraction, 1), seconds);
    g_string_append_printf(line, "  %zu done, %.1f/s", done, (double)done / seconds);
    if (errors > 0)
        g_string_append_printf(line, ", %zu errors", errors);
    (void)fprintf(stderr, "\r%s\033[K", line->str);
}

void progress_free(progress *bar) {
    if (bar->drawn)
        (void)fputs("\r\033[K", stderr);
    g_string_free(bar->label, true);
    g_free(bar);
}
