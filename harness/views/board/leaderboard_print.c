#include "views/board/leaderboard.h"

#include "base/terminal.h"
#include "store/summary.h"
#include "views/board/protocol.h"
#include "views/board/ratings_board.h"
#include "views/card/card.h"
#include "views/compare/differences.h"
#include "views/markup.h"
#include "views/rescoring.h"
#include "views/table.h"

/* ---- Tables for people ---------------------------------------------------------------------- */

/* Prints a table under a title and, unless it is NULL, a line of detail. */
typedef void section_fn(const char *title, const char *detail, const json_t *table,
                        const char *alignment);

static void terminal_section(const char *title, const char *detail, const json_t *table,
                             const char *alignment) {
    say("%s\n", title);
    if (detail)
        say("%s\n", detail);
    say("\n");
    table_print(table, alignment);
}

static void markdown_section(const char *title, const char *detail, const json_t *table,
                             const char *alignment) {
    markdown_heading(3, title);
    g_autoptr(json_t) line = json_string(detail);
    if (line)
        markdown_paragraph(line);
    markdown_table(table, alignment);
}

/* New: the ranks of the entries that a list names, as "1-3, 5". Those that share a rank count once.
 */
static json_t *ranks_cell(const json_t *entries, const json_t *names) {
    g_autoptr(GString) out = g_string_new(NULL);
    json_int_t written = 0;
    for (size_t start = 0, end; start < json_array_size(entries); start = end + 1) {
        json_int_t first = 0, last = 0;
        for (end = start; json_list_has(names, json_at(json_array_get(entries, end), "model"));
             end++) {
            last = json_integer_value(json_at(json_array_get(entries, end), "rank"));
            first = first > written ? first : last;
        }
        if (last <= written)
            continue;
        g_string_append_printf(out, "%s%lld", out->len ? ", " : "", first);
        if (last > first)
            g_string_append_printf(out, "-%lld", last);
        written = last;
    }
    return json_string(out->str);
}

/* Whether any entry has a text or a list under the key that is not empty. */
static bool any_has(const json_t *entries, const char *key) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *own = json_at(json_array_get(entries, i), key);
        if (json_array_size(own) || json_string_length(own))
            return true;
    }
    return false;
}

/* Adds to a table that has a row for each entry: whom each cannot be told from, and its notes. */
static void add_remarks(json_t *table, const json_t *entries) {
    static const char *const columns[][2] = {
        {"tied_with", "tied with"}, {"untested_with", "untested with"}, {"notes", "notes"}};
    for (size_t k = 0; k < G_N_ELEMENTS(columns); k++) {
        /* The first is always there, unless the second takes its place. */
        if (!any_has(entries, columns[k][0]) && (k > 0 || any_has(entries, columns[1][0])))
            continue;
        json_array_append_new(json_array_get(table, 0), json_string(columns[k][1]));
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_t *own = json_at(json_array_get(entries, i), columns[k][0]);
            json_array_append_new(json_array_get(table, i + 1),
                                  json_is_array(own) ? ranks_cell(entries, own) : json_incref(own));
        }
    }
}

static void print_ratings(const json_t *board, bool is_signed, section_fn *section) {
    const json_t *entries = json_at(board, "entries"), *each;
    const bool controlled = json_is_number(json_at(entries, "0.at_equal_length"));
    g_autoptr(json_t) table =
        json_pack("[[sssssssss*]]", "rank", "model", "rating", "95% interval", "win rate", "won",
                  "drawn", "lost", controlled ? "at equal length" : NULL);
    size_t i;
    json_array_foreach (entries, i, each) {
        json_t *interval =
            json_is_array(json_at(each, "ci95"))
                ? json_sprintf("%.1f to %.1f", number_or_nan(json_at(each, "ci95.0")),
                               number_or_nan(json_at(each, "ci95.1")))
                : json_null();
        json_array_append_new(
            table,
            json_pack("[OOoooOOOo*]", json_at(each, "rank"), json_at(each, "model"),
                      json_sprintf("%.1f", number_or_nan(json_at(each, "value"))), interval,
                      json_sprintf("%.1f%%", 100 * number_or_nan(json_at(each, "win_rate"))),
                      json_at(each, "wins"), json_at(each, "ties"), json_at(each, "losses"),
                      controlled
                          ? json_sprintf("%.1f", number_or_nan(json_at(each, "at_equal_length")))
                          : NULL));
    }
    add_remarks(table, entries);
    const json_int_t verdicts = json_integer_value(json_at(board, "verdicts"));
    const json_int_t items = json_integer_value(json_at(board, "setup.count"));
    const char *judge = json_text_at(board, "judge");
    g_autofree char *title = g_strdup_printf(
        "%s: ratings from %lld verdict%s on %lld item%s%s%s", json_text_at(board, "task"), verdicts,
        PLURAL(verdicts), items, PLURAL(items), judge ? ", judged by " : "", judge ? judge : "");
    section(title, is_signed ? json_text_at(board, "signature") : NULL, table,
            controlled ? "rlrlrrrrrlll" : "rlrlrrrrlll");
    json_array_foreach (json_at(board, "remarks"), i, each)
        say("%s%s\n", i ? "" : "\n", json_string_value(each));
}

void leaderboard_print_ratings(const json_t *board) {
    print_ratings(board, false, terminal_section);
}

/* Whether its task has another board of its kind. Each then says what sets it apart. */
static bool has_namesake(const json_t *leaderboard, const json_t *board) {
    size_t i, alike = 0;
    const json_t *each;
    json_array_foreach (json_at(leaderboard, "boards"), i, each)
        alike += json_equal(json_at(each, "task"), json_at(board, "task")) &&
                 is_ratings_board(each) == is_ratings_board(board);
    return alike > 1;
}

/* A board ranks only a curve's last step, so this sums up the rest. */
static void print_curves(const json_t *board, section_fn *section) {
    g_autoptr(json_t) table =
        json_pack("[[sssssss]]", "curve", "steps", "first", "at step", "last", "at step", "");
    size_t i;
    const json_t *curve;
    json_array_foreach (json_at(board, "curves"), i, curve) {
        const json_t *points = json_at(curve, "points");
        g_autofree char *differences = differences_join(json_at(curve, "differences"));
        if (json_array_size(points) > 1)
            json_array_append_new(
                table, json_pack("[OiOOOOs+]", json_at(curve, "name"), (int)json_array_size(points),
                                 json_at(points, "0.value"), json_at(points, "0.step"),
                                 json_at(points, "-1.value"), json_at(points, "-1.step"),
                                 *differences ? "steps differ in " : "", differences));
    }
    if (json_array_size(table) == 1)
        return;
    say("\n");
    section("Only a curve's last step is ranked; `assay report` draws them all", NULL, table,
            "lrrrrrl");
}

static void print_board(const json_t *leaderboard, const json_t *board, section_fn *section) {
    if (is_ratings_board(board)) {
        print_ratings(board, has_namesake(leaderboard, board), section);
        return;
    }
    const bool of_variants = json_at(board, "entries.0.variant");
    g_autoptr(json_t) table =
        json_pack("[[ssOs]]", "rank", of_variants ? "variant / model" : "model",
                  json_at(board, "metric"), "95% interval");
    const json_t *entries = json_at(board, "entries"), *each;
    size_t i;
    json_array_foreach (entries, i, each)
        json_array_append_new(table,
                              json_pack("[OOOO]", json_at(each, "rank"), json_at(each, "model"),
                                        json_at(each, "value"), json_at(each, "ci95")));
    add_remarks(table, entries);

    const json_int_t count = json_integer_value(json_at(board, "setup.count"));
    const json_t *lower = json_at(board, "lower_is_better");
    const char *data = json_string_value(board_protocol(board, "data"));
    g_autofree char *title = g_strdup_printf(
        "%s%s: %s on %lld item%s%s%s%s", of_variants ? "Variants of " : "",
        json_text_at(board, "task"), json_text_at(board, "metric"), count, PLURAL(count),
        json_is_true(lower)   ? " (lower is better)"
        : json_is_null(lower) ? " (highest first; neither is better)"
                              : "",
        data ? "; " : "", data ? data : "");
    g_autofree char *detail =
        !of_variants && has_namesake(leaderboard, board) ? board_digests(board) : NULL;
    section(title, detail, table, "rlrllll");
    print_curves(board, section);
}

static void print_overall(const json_t *leaderboard, section_fn *section) {
    const json_t *entries = json_at(leaderboard, "overall.entries"), *each;
    g_autoptr(json_t) table = json_pack("[[sss]]", "rank", "model", "mean rank");
    g_autoptr(GString) alignment = g_string_new("rlr");
    size_t i;
    json_array_foreach (json_at(leaderboard, "overall.boards"), i, each) {
        const json_t *board =
            json_array_get(json_at(leaderboard, "boards"), (size_t)json_integer_value(each));
        json_array_append(json_array_get(table, 0), json_at(board, "task"));
        g_string_append_c(alignment, 'r');
    }
    g_string_append(alignment, "ll");
    json_array_foreach (entries, i, each) {
        json_t *row = json_pack("[OOo]", json_at(each, "rank"), json_at(each, "model"),
                                json_sprintf("%.2f", number_or_nan(json_at(each, "mean_rank"))));
        json_array_extend(row, json_at(each, "values"));
        json_array_append_new(table, row);
    }
    add_remarks(table, entries);
    section("Overall: the models that ran every task", NULL, table, alignment->str);
}

static void print_rescoring(const json_t *leaderboard) {
    g_autoptr(GString) commands = g_string_new(NULL);
    size_t i, k;
    const json_t *each, *command;
    json_array_foreach (json_at(leaderboard, "boards"), i, each)
        json_array_foreach (json_at(each, "rescore"), k, command)
            g_string_append_printf(commands, "    %s\n", json_string_value(command));
    json_array_foreach (json_at(leaderboard, "unranked"), i, each)
        if (json_text_at(each, "rescore"))
            g_string_append_printf(commands, "    %s\n", json_text_at(each, "rescore"));
    if (commands->len)
        say("To score the older runs as the newer were, and rank them together, run "
            "this%s:\n\n%s\n",
            rescoring_caveat(commands->str), commands->str);
}

/* New: of a run's folder, the task's part and the run's. */
static char *last_two_parts(const char *folder) {
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *task = g_path_get_basename(parent), *run = g_path_get_basename(folder);
    return g_build_filename(task, run, NULL);
}

static void print_sections(const json_t *leaderboard, section_fn *section) {
    /* Markdown gets published, so it has no paths, and no commands that name files and servers. */
    const bool is_shared = section != terminal_section;
    size_t i;
    const json_t *each;
    bool has_untested = false, has_tested = false;
    json_array_foreach (json_at(leaderboard, "boards"), i, each) {
        const bool untested = any_has(json_at(each, "entries"), "untested_with");
        has_untested |= untested;
        has_tested |= !untested || any_has(json_at(each, "entries"), "tied_with");
        print_board(leaderboard, each, section);
        say("\n");
    }
    json_array_foreach (json_at(leaderboard, "variants"), i, each) {
        print_board(leaderboard, each, section);
        say("\n");
    }
    if (json_is_object(json_at(leaderboard, "overall"))) {
        print_overall(leaderboard, section);
        say("\n");
    }
    g_autoptr(json_t) unranked = json_pack("[[ss]]", "run", "why");
    json_array_foreach (json_at(leaderboard, "unranked"), i, each) {
        const char *why =
            json_at(each, "unreadable") ? "cannot be read" : json_text_at(each, "reason");
        const char *folder = json_text_at(each, "run_dir");
        g_autofree char *run = is_shared ? last_two_parts(folder) : g_strdup(folder);
        json_array_append_new(unranked, json_pack("[ss]", run, why));
    }
    if (json_array_size(unranked) > 1) {
        section("Not ranked", NULL, unranked, "ll");
        say("\n");
    }
    if (!is_shared)
        print_rescoring(leaderboard);
    if (has_tested)
        say("Tied: a paired test cannot tell them apart (5%% level, Holm's correction).\n");
    if (has_untested)
        say("Untested: no test can be made, and `assay compare` says why.\n");
    if (!has_tested && !has_untested)
        say("No run is ranked yet.\n");
}

/* New: those of the runs that a board holds, or else those that it lacks. */
static GPtrArray *runs_on(const json_t *board, const GPtrArray *summaries, bool held) {
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < summaries->len; i++) {
        const char *finished = summary_at(summaries, i)->finished;
        if (held == (json_list_find(json_at(board, "entries"), "finished", finished) != NULL))
            g_ptr_array_add(found, summaries->pdata[i]);
    }
    return found;
}

void leaderboard_print_variants(const json_t *leaderboard, const GPtrArray *summaries,
                                const char *format) {
    size_t i;
    const json_t *board;
    json_array_foreach (json_at(leaderboard, "variants"), i, board) {
        g_autoptr(GPtrArray) held = runs_on(board, summaries, true);
        g_autoptr(json_t) line = json_pack("{si sO}", "format", FORMAT, "variants", board);
        if (held->len && g_str_equal(format, "json"))
            json_print_line(line);
        if (held->len && g_str_equal(format, "markdown")) {
            say("\n");
            print_board(leaderboard, board, markdown_section);
        }
    }
}

void leaderboard_print_runs(const json_t *leaderboard, const GPtrArray *summaries) {
    size_t i, printed = 0;
    const json_t *board;
    /* A table of variants stands in for their boards. */
    g_autoptr(GPtrArray) left = runs_on(NULL, summaries, false);
    for (const char *const *key = (const char *[]){"variants", "boards", NULL}; *key; key++)
        json_array_foreach (json_at(leaderboard, *key), i, board) {
            GPtrArray *rest = runs_on(board, left, false);
            if (rest->len < left->len) {
                say("%s", printed++ ? "\n" : "");
                print_board(leaderboard, board, terminal_section);
            }
            g_ptr_array_unref(left);
            left = rest;
        }
    const json_t *row;
    json_array_foreach (json_at(leaderboard, "unranked"), i, row)
        if (printed && json_at(row, "rescore") &&
            g_strcmp0(json_text_at(row, "task"), summary_at(summaries, 0)->task) == 0)
            warn("not ranked: %s %s; `assay leaderboard` prints the command that scores it again",
                 json_text_at(row, "run_dir"), json_text_at(row, "reason"));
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
    g_autofree char *untested = json_to_text(json_at(entry, "untested_with"));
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
    g_autofree char *folder = json_to_text(json_at(entry, "run_dir"));
    say_csv_text(folder, ",");
    say_csv_text(g_strdelimit(untested, "\n", '|'), "\n");
}

static void print_csv(const json_t *leaderboard) {
    say("task,metric,rank,model,value,stderr,ci95_low,ci95_high,n,tied_with,notes,signature,"
        "run_dir,untested_with\n");
    size_t i, k;
    const json_t *board, *entry;
    json_array_foreach (json_at(leaderboard, "boards"), i, board)
        json_array_foreach (json_at(board, "entries"), k, entry)
            print_csv_row(board, entry);
}

/* ---- Formats -------------------------------------------------------------------------------- */

static void print_markdown(const json_t *leaderboard) {
    const bool has_card = card_print(leaderboard, "markdown");
    if (has_card)
        markdown_fold("Rankings and ties");
    print_sections(leaderboard, markdown_section);
    if (has_card) {
        say("\n");
        markdown_unfold();
    }
}

const char *const leaderboard_formats[] = {"table", "json", "markdown", "latex", "csv", NULL};

void leaderboard_print(const json_t *leaderboard, const char *format) {
    if (g_str_equal(format, "json"))
        json_print_line(leaderboard);
    else if (g_str_equal(format, "csv"))
        print_csv(leaderboard);
    else if (g_str_equal(format, "markdown"))
        print_markdown(leaderboard);
    else if (g_str_equal(format, "table"))
        print_sections(leaderboard, terminal_section);
    else if (!card_print(leaderboard, format))
        say("%% No run has a score for a model card.\n");
}
