#include "base/terminal.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_DRAW_US = 400000, REDRAW_US = 100000, BAR_WIDTH = 20 };

struct progress {
    GString *label;
    bool visible, drawn;
    gint64 started, next_draw;
    size_t first_bytes; /* of a download, which may have been resumed */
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

/* New: the start of the line, if it is time to draw one; else NULL. `fraction` is as for
 * progress_update, and `gained` is the part of it that was done in *seconds. */
static GString *start_line(progress *bar, double fraction, double gained, double *seconds) {
    gint64 now = bar->visible ? g_get_monotonic_time() : 0;
    if (now < bar->next_draw)
        return NULL;
    bar->next_draw = now + REDRAW_US;
    bar->drawn = true;
    *seconds = (double)(now - bar->started) / G_USEC_PER_SEC;
    GString *line = g_string_new(bar->label->str);
    if (fraction < 0)
        return line;
    fraction = MIN(fraction, 1);
    g_string_append(line, " [");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < (int)(fraction * BAR_WIDTH) ? '#' : '.');
    g_string_append_printf(line, "] %3.0f%%", 100 * fraction);
    if (gained > 0) {
        long left = (long)(*seconds * (1 - fraction) / gained);
        g_string_append_printf(line, "  %ld:%02ld left", left / 60, left % 60);
    }
    return line;
}

void progress_update(progress *bar, size_t done, double fraction, size_t errors) {
    double seconds = 0;
    g_autoptr(GString) line = start_line(bar, fraction, fraction, &seconds);
    if (!line)
        return;
    g_string_append_printf(line, "  %zu done, %.1f/s", done, (double)done / seconds);
    if (errors > 0)
        g_string_append_printf(line, ", %zu errors", errors);
    (void)fprintf(stderr, "\r%s\033[K", line->str);
}

void progress_update_bytes(progress *bar, size_t done, size_t total) {
    if (!bar->first_bytes || done < bar->first_bytes)
        bar->first_bytes = done;
    double seconds = 0, gained = (double)(done - bar->first_bytes), all = (double)MAX(total, 1);
    g_autoptr(GString) line =
        start_line(bar, total ? (double)done / all : -1, gained / all, &seconds);
    if (line)
        (void)fprintf(stderr, "\r%s  %.1f MB, %.1f MB/s\033[K", line->str, (double)done / 1e6,
                      gained / 1e6 / seconds);
}

void progress_free(progress *bar) {
    if (bar->drawn)
        (void)fputs("\r\033[K", stderr);
    g_string_free(bar->label, true);
    g_free(bar);
}
