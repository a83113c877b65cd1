#include "base/terminal.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_DRAW_US = 400000,
    REDRAW_US = 100000,
    STALL_US = 1000000,
    LOG_LINE_US = 60 * G_USEC_PER_SEC,
    BAR_WIDTH = 20,
};

struct progress {
    GString *label;
    bool quiet, on_terminal;
    gint64 started, next_draw;
    size_t first_bytes; /* of a download, which may have been resumed */
};

/* The bar that has the terminal's last line. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const progress *shown;
static gint64 shown_at;

progress *progress_new(const char *label, bool quiet) {
    progress *bar = g_new(progress, 1);
    *bar = (progress){g_string_new(NULL), quiet, isatty(STDERR_FILENO), g_get_monotonic_time()};
    bar->next_draw = bar->started + (bar->on_terminal ? FIRST_DRAW_US : LOG_LINE_US);
    if (warn_subject()) {
        terminal_append_safe(bar->label, warn_subject());
        g_string_append(bar->label, ": ");
    }
    terminal_append_safe(bar->label, label);
    return bar;
}

bool progress_is_due(const progress *bar) {
    return !bar->quiet && g_get_monotonic_time() >= bar->next_draw;
}

static double seconds_taken(const progress *bar) {
    return (double)(g_get_monotonic_time() - bar->started) / G_USEC_PER_SEC;
}

static void append_bar(GString *line, double fraction, double seconds_left) {
    g_string_append(line, " [");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < (int)(fraction * BAR_WIDTH) ? '#' : '.');
    g_string_append_printf(line, "] %3.0f%%", 100 * fraction);
    long left = (long)seconds_left;
    if (left >= 3600)
        g_string_append_printf(line, "  %ld:%02ld:%02ld left", left / 3600, left / 60 % 60,
                               left % 60);
    else if (seconds_left >= 0)
        g_string_append_printf(line, "  %ld:%02ld left", left / 60, left % 60);
}

/* `gained` is the part of `fraction` that was done since the bar began. */
static void draw(progress *bar, double fraction, double gained, const char *counts) {
    g_autoptr(GString) line = g_string_new(bar->label->str);
    fraction = MIN(fraction, 1);
    if (fraction >= 0)
        append_bar(line, fraction, gained > 0 ? seconds_taken(bar) * (1 - fraction) / gained : -1);
    gint64 now = g_get_monotonic_time();
    bar->next_draw = now + (bar->on_terminal ? REDRAW_US : LOG_LINE_US);
    if (!bar->on_terminal) {
        (void)fprintf(stderr, "assay: %s  %s\n", line->str, counts);
        return;
    }
    pthread_mutex_lock(&lock);
    if (!shown || shown == bar || now - shown_at > STALL_US) {
        shown = bar;
        shown_at = now;
        /* Wrapping is off while it is written, since a line that wraps cannot be drawn over. */
        (void)fprintf(stderr, "\r\033[?7l%s  %s\033[K\033[?7h", line->str, counts);
    }
    pthread_mutex_unlock(&lock);
}

void progress_draw(progress *bar, double fraction, const char *counts) {
    draw(bar, fraction, fraction, counts);
}

void progress_update(progress *bar, size_t done, double fraction, size_t errors) {
    if (!progress_is_due(bar))
        return;
    g_autoptr(GString) counts = g_string_new(NULL);
    g_string_printf(counts, "%zu done, %.1f/s", done, (double)done / seconds_taken(bar));
    if (errors > 0)
        g_string_append_printf(counts, ", %zu errors", errors);
    progress_draw(bar, fraction, counts->str);
}

void progress_update_bytes(progress *bar, size_t done, size_t total) {
    if (!bar->first_bytes || done < bar->first_bytes)
        bar->first_bytes = done;
    if (!progress_is_due(bar))
        return;
    double gained = (double)(done - bar->first_bytes), all = (double)MAX(total, 1);
    g_autofree char *counts = g_strdup_printf("%.1f MB, %.1f MB/s", (double)done / 1e6,
                                              gained / 1e6 / seconds_taken(bar));
    draw(bar, total ? (double)done / all : -1, gained / all, counts);
}

void progress_free(progress *bar) {
    pthread_mutex_lock(&lock);
    if (shown == bar) {
        (void)fputs("\r\033[K", stderr);
        shown = NULL;
    }
    pthread_mutex_unlock(&lock);
    g_string_free(bar->label, true);
    g_free(bar);
}
