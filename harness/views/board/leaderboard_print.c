#include "views/board/leaderboard_print.h"

#include "base/terminal.h"
#include "store/summary.h"

/* ---- Cells ---------------------------------------------------------------------------------- */

/* The cells of a table, row by row, headings first. */
struct grid {
    GString *alignment;
    GPtrArray *cells;
};
typedef struct grid grid;

static grid grid_new(void) {
    return (grid){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
}

static void grid_clear(grid *self) {
    g_string_free(self->alignment, true);
    g_ptr_array_unref(self->cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(grid, grid_clear)

static void grid_add_column(grid *self, char alignment, const char *heading) {
    g_string_append_c(self->alignment, alignment);
    g_ptr_array_add(self->cells, g_strdup(heading));
}

static char *format_rank(const json_t *entry) {
    return json_is_null(json_at(entry, "rank")) ? g_strdup("-")
                                                : json_to_text(json_at(entry, "rank"));
}

/* New: the ranks that an entry is tied with, as "1-3, 5". */
static char *format_ties(const json_t *entries, const json_t *entry) {
    g_autoptr(GString) out = g_string_new(NULL);
    const json_t *ties = json_at(entry, "tied_with");
    for (size_t start = 0, end; start < json_array_size(entries); start = end + 1) {
        for (end = start; json_list_has(ties, json_at(json_array_get(entries, end), "model"));)
            end++;
        if (end == start)
            continue;
        g_autofree char *first = format_rank(json_array_get(entries, start));
        g_autofree char *last = format_rank(json_array_get(entries, end - 1));
        g_string_append_printf(out, "%s%s", out->len ? ", " : "", first);
        if (!g_str_equal(first, last))
            g_string_append_printf(out, "-%s", last);
    }
    return g_strdup(out->str);
}

static grid board_grid(const json_t *board) {
    const json_t *entries = json_at(board, "entries"), *entry;
    size_t i;
    bool noted = false;
    json_array_foreach (entries, i, entry)
        noted |= json_string_length(json_at(entry, "notes")) > 0;
    grid self = grid_new();
    grid_add_column(&self, 'r', "rank");
    grid_add_column(&self, 'l', "model");
    grid_add_column(&self, 'r', json_text_at(board, "metric"));
    grid_add_column(&self, 'l', "95% interval");
    grid_add_column(&self, 'l', "tied with");
    if (noted)
        grid_add_column(&self, 'l', "notes");
    json_array_foreach (entries, i, entry) {
        g_ptr_array_add(self.cells, format_rank(entry));
        g_ptr_array_add(self.cells, g_strdup(json_text_at(entry, "model")));
        g_ptr_array_add(self.cells, format_score(number_or_nan(json_at(entry, "value"))));
        g_ptr_array_add(self.cells, format_interval(json_at(entry, "ci95")));
        g_ptr_array_add(self.cells, format_ties(entries, entry));
        if (noted)
            g_ptr_array_add(self.cells, json_to_text(json_at(entry, "notes")));
    }
    return self;
}

static grid overall_grid(const json_t *leaderboard) {
    const json_t *entries = json_at(leaderboard, "overall.entries"), *entry, *element;
    grid self = grid_new();
    grid_add_column(&self, 'r', "rank");
    grid_add_column(&self, 'l', "model");
    grid_add_column(&self, 'r', "mean rank");
    size_t i, k;
    json_array_foreach (json_at(leaderboard, "overall.boards"), k, element) {
        const json_t *board =
            json_array_get(json_at(leaderboard, "boards"), (size_t)json_integer_value(element));
        grid_add_column(&self, 'r', json_text_at(board, "task"));
    }
    grid_add_column(&self, 'l', "tied with");
    json_array_foreach (entries, i, entry) {
        g_ptr_array_add(self.cells, format_rank(entry));
        g_ptr_array_add(self.cells, g_strdup(json_text_at(entry, "model")));
        g_ptr_array_add(self.cells,
                        g_strdup_printf("%.2f", number_or_nan(json_at(entry, "mean_rank"))));
        json_array_foreach (json_at(entry, "values"), k, element)
            g_ptr_array_add(self.cells, format_score(number_or_nan(element)));
        g_ptr_array_add(self.cells, format_ties(entries, entry));
    }
    return self;
}

static grid unranked_grid(const json_t *leaderboard) {
    grid self = grid_new();
    grid_add_column(&self, 'l', "run");
    grid_add_column(&self, 'l', "why");
    size_t i;
    const json_t *row;
    json_array_foreach (json_at(leaderboard, "unranked"), i, row) {
        g_ptr_array_add(self.cells, g_strdup(json_text_at(row, "run_dir")));
        g_ptr_array_add(
            self.cells,
            g_strdup(json_at(row, "unreadable") ? "cannot be read" : json_text_at(row, "reason")));
    }
    return self;
}

/* ---- Tables for people ---------------------------------------------------------------------- */

/* Prints a grid under a title and, unless it is NULL, a line of detail. */
typedef void section_fn(const char *title, const char *detail, const grid *table);

static void terminal_section(const char *title, const char *detail, const grid *table) {
    say("%s\n", title);
    if (detail)
        say("%s\n", detail);
    say("\n");
    g_autoptr(text_table) aligned = text_table_new(table->alignment->str);
    for (size_t i = 0; i < table->cells->len; i++)
        text_table_add(aligned, "%s", (const char *)table->cells->pdata[i]);
    text_table_print(aligned);
}

static void say_markdown(const char *before, const char *text, const char *after) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (strchr("\\`*_[]<>|&~#!$", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at == '\n' ? ' ' : *at);
    }
    say("%s%s%s", before, out->str, after);
}

static void markdown_section(const char *title, const char *detail, const grid *table) {
    say_markdown("### ", title, "\n\n");
    if (detail)
        say_markdown("", detail, "\n\n");
    const size_t columns = table->alignment->len;
    for (size_t i = 0; i < table->cells->len; i++) {
        say_markdown("| ", table->cells->pdata[i], (i + 1) % columns ? " " : " |\n");
        for (size_t k = 0; i + 1 == columns && k < columns; k++)
            say("|%s%s", table->alignment->str[k] == 'r' ? "---:" : "---",
                k + 1 < columns ? "" : "|\n");
    }
}

static size_t boards_of_task(const json_t *leaderboard, const json_t *task_name) {
    size_t i, count = 0;
    const json_t *board;
    json_array_foreach (json_at(leaderboard, "boards"), i, board)
        count += json_equal(json_at(board, "task"), task_name);
    return count;
}

/* A task with several boards has each say what sets it apart. */
static void print_board(const json_t *leaderboard, const json_t *board, section_fn *section) {
    const json_int_t count = json_integer_value(json_at(board, "setup.count"));
    g_autofree char *title = g_strdup_printf(
        "%s: %s on %lld item%s%s", json_text_at(board, "task"), json_text_at(board, "metric"),
        count, PLURAL(count),
        json_is_true(json_at(board, "lower_is_better")) ? " (lower is better)" : "");
    const char *examples = json_text_at(board, "setup.examples");
    g_autofree char *detail =
        g_strdup_printf("items %.8s, prompt %.8s%s%.8s, %s", json_text_at(board, "setup.items"),
                        json_text_at(board, "setup.prompt"), examples ? ", examples " : "",
                        examples ? examples : "", json_text_at(board, "signature"));
    g_auto(grid) table = board_grid(board);
    section(title, boards_of_task(leaderboard, json_at(board, "task")) > 1 ? detail : NULL, &table);
}

static void print_sections(const json_t *leaderboard, section_fn *section) {
    size_t i;
    const json_t *board;
    json_array_foreach (json_at(leaderboard, "boards"), i, board) {
        print_board(leaderboard, board, section);
        say("\n");
    }
    if (json_is_object(json_at(leaderboard, "overall"))) {
        g_auto(grid) table = overall_grid(leaderboard);
        section("Overall: the models that ran every task", NULL, &table);
        say("\n");
    }
    if (json_array_size(json_at(leaderboard, "unranked")) > 0) {
        g_auto(grid) table = unranked_grid(leaderboard);
        section("Not ranked", NULL, &table);
        say("\n");
    }
    say("%s\n", json_at(leaderboard, "boards.0")
                    ? "Tied: a paired test cannot tell them apart (5% level, Holm's correction)."
                    : "No run is ranked yet.");
}

static void print_table(const json_t *leaderboard) {
    print_sections(leaderboard, terminal_section);
}

static void print_markdown(const json_t *leaderboard) {
    print_sections(leaderboard, markdown_section);
}

void leaderboard_print_runs(const json_t *leaderboard, const GPtrArray *summaries) {
    size_t i, printed = 0;
    const json_t *board;
    json_array_foreach (json_at(leaderboard, "boards"), i, board) {
        bool holds_one = false;
        for (size_t k = 0; !holds_one && k < summaries->len; k++) {
            const summary *run = summaries->pdata[k];
            holds_one = json_list_find(json_at(board, "entries"), "finished", run->finished);
        }
        if (holds_one) {
            say("%s", printed++ ? "\n" : "");
            print_board(leaderboard, board, terminal_section);
        }
    }
}

void leaderboard_warn(const json_t *leaderboard) {
    size_t i;
    const json_t *row;
    json_array_foreach (json_at(leaderboard, "unranked"), i, row)
        if (json_at(row, "unreadable"))
            warn("not ranked: %s", json_text_at(row, "reason"));
}

/* ---- CSV ------------------------------------------------------------------------------------ */

/* A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. */
static void say_csv_text(const char *text, const char *after) {
    g_autoptr(GString) cell = g_string_new(text);
    g_strdelimit(cell->str, "\n", ' ');
    const char first = cell->str[strspn(cell->str, " \t")];
    if (cell->str[0] == '\t' || (first && strchr("=+-@", first)))
        g_string_prepend_c(cell, '\'');
    g_string_replace(cell, "\"", "\"\"", 0);
    say("\"%s\"%s", cell->str, after);
}

static void print_csv_row(const json_t *board, const json_t *entry) {
    static const char *const numbers[] = {"value", "stderr", "ci95.0", "ci95.1", "n"};
    g_autofree char *rank = json_to_text(json_at(entry, "rank"));
    g_autofree char *ties = json_to_text(json_at(entry, "tied_with"));
    say_csv_text(json_text_at(board, "task"), ",");
    say_csv_text(json_text_at(board, "metric"), ",");
    say("%s,", rank);
    say_csv_text(json_text_at(entry, "model"), ",");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *number = json_to_text(json_at(entry, numbers[i]));
        say("%s,", number);
    }
    say_csv_text(g_strdelimit(ties, "\n", '|'), ",");
    say_csv_text(json_text_at(entry, "notes"), ",");
    say_csv_text(json_text_at(board, "signature"), ",");
    say_csv_text(json_text_at(entry, "run_dir"), "\n");
}

static void print_csv(const json_t *leaderboard) {
    say("task,metric,rank,model,value,stderr,ci95_low,ci95_high,n,tied_with,notes,signature,"
        "run_dir\n");
    size_t i, k;
    const json_t *board, *entry;
    json_array_foreach (json_at(leaderboard, "boards"), i, board)
        json_array_foreach (json_at(board, "entries"), k, entry)
            print_csv_row(board, entry);
}

const struct leaderboard_format *leaderboard_format_find(const char *name, GError **error) {
    static const struct leaderboard_format formats[] = {
        {"table", print_table},
        {"json", json_print_line},
        {"markdown", print_markdown},
        {"csv", print_csv},
    };
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(name, formats[i].name))
            return &formats[i];
        names[i] = formats[i].name;
    }
    fail_unknown(error, "format", name, names);
    return NULL;
}
