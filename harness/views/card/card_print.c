#include "views/card/card.h"

#include "base/terminal.h"
#include "views/board/leaderboard.h"
#include "views/markup.h"
#include "views/summary_print.h"

const char *const card_formats[] = {"markdown", "latex", NULL};

static void spaced_markdown_table(const json_t *table, const char *alignment) {
    markdown_table(table, alignment);
    say("\n");
}

static void markdown_rows(const json_t *table) {
    spaced_markdown_table(table, "llllll");
}

/* In characters, of a score with its interval. */
enum { CELL_WIDTH = 18 };

static const struct printer {
    const char *opening;
    size_t width; /* of the models' columns; those that do not fit go on in further tables */
    void (*table)(const json_t *table, const char *alignment);
    void (*paragraph)(const json_t *cell);
    void (*rows)(const json_t *table);
} printers[] = {
    {"", 7 * (size_t)CELL_WIDTH, spaced_markdown_table, markdown_paragraph, markdown_rows},
    {"% Needs \\usepackage{" LATEX_PACKAGES "}\n", 4 * (size_t)CELL_WIDTH, latex_table,
     latex_paragraph, latex_rows},
};

/* How many of the models from `first` on go in one table; at least one. */
static size_t count_fitting(const json_t *models, size_t first, size_t width) {
    size_t end = first;
    for (size_t used = 0; end < json_array_size(models); end++) {
        used += MAX(CELL_WIDTH, json_string_length(json_array_get(models, end)));
        if (used > width && end > first)
            break;
    }
    return end - first;
}

static void extend_with(json_t *line, const json_t *cells, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        json_array_append(line, json_array_get(cells, i));
}

static void add_lines(json_t *table, const json_t *rows, size_t first, size_t count) {
    static const char *const keys[] = {"task", "metric", "shots", "items"};
    size_t i;
    const json_t *row;
    json_array_foreach (rows, i, row) {
        json_t *line = json_array();
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            json_array_append_new(
                line, json_string(json_at(row, keys[k]) ? json_text_at(row, keys[k]) : ""));
        extend_with(line, json_at(row, "cells"), first, count);
        json_array_append_new(table, line);
    }
}

static void print_scores(const json_t *card, const struct printer *printer) {
    const json_t *models = json_at(card, "models");
    for (size_t first = 0, count; first < json_array_size(models); first += count) {
        count = count_fitting(models, first, printer->width);
        g_autoptr(json_t) table = json_pack("[[ssss]]", "Task", "Metric", "Shots", "Items");
        extend_with(json_array_get(table, 0), models, first, count);
        add_lines(table, json_at(card, "rows"), first, count);
        add_lines(table, json_at(card, "totals"), first, count);
        g_autofree char *alignment = g_strnfill(json_array_size(json_array_get(table, 0)), 'r');
        alignment[0] = alignment[1] = 'l';
        printer->table(table, alignment);
    }
}

static const struct printer *printer_for(const char *format) {
    return &printers[g_str_equal(format, "latex")];
}

bool card_print(const json_t *leaderboard, const char *format) {
    const struct printer *printer = printer_for(format);
    g_autoptr(json_t) card = card_new(leaderboard);
    if (!json_at(card, "rows.0"))
        return false;
    say("%s", printer->opening);
    print_scores(card, printer);
    printer->paragraph(json_at(card, "legend"));
    size_t i;
    const json_t *note;
    json_array_foreach (json_at(card, "notes"), i, note) {
        g_autoptr(json_t) line = json_sprintf("Note %zu: %s", i + 1, json_string_value(note));
        printer->paragraph(line);
    }
    if (json_at(card, "protocols.1"))
        printer->rows(json_at(card, "protocols"));
    return true;
}

/* What --against found, which is all that a run that stopped early has to show. */
static void print_decision(const summary *run, const char *format) {
    g_autofree char *words = describe_decision(run);
    g_autoptr(json_t) line = json_sprintf("%s: %s", run->task, g_strdelimit(words, "\n", ' '));
    printer_for(format)->paragraph(line);
}

void card_print_runs(const GPtrArray *summaries, const json_t *failed, const char *format) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (size_t i = 0; i < summaries->len; i++) {
        g_ptr_array_add(folders, summary_at(summaries, i)->run_dir);
        if (summary_at(summaries, i)->against)
            print_decision(summary_at(summaries, i), format);
    }
    g_autoptr(json_t) leaderboard = leaderboard_of(folders);
    json_array_extend(json_at(leaderboard, "unranked"), (json_t *)failed);
    if (!card_print(leaderboard, format))
        warn("no run has a score for a model card");
}
