#include "views/markup.h"

#include "base/terminal.h"
#include "views/table.h"

enum { LATEX_ROWS = 30 }; /* of one table */

struct language {
    void (*escape)(GString *out, const char *text, const char *at); /* one character of the text */
    const char *bold[2], *small[2], *mark[2];                       /* before and after */
};

static void append_text(GString *out, const struct language *language, const char *text) {
    g_autoptr(GString) safe = g_string_new(NULL);
    terminal_append_safe(safe, text);
    g_strstrip(g_strdelimit(safe->str, "\n\t", ' '));
    for (const char *at = safe->str; *at; at = g_utf8_next_char(at))
        language->escape(out, safe->str, at);
}

static void append_between(GString *out, const struct language *language, const char *const ends[2],
                           const char *text) {
    if (!text || !*text)
        return;
    g_string_append(out, ends[0]);
    append_text(out, language, text);
    g_string_append(out, ends[1]);
}

static void say_cell(const struct language *language, const json_t *cell, const char *after) {
    static const char *const plain[2] = {"", ""};
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *text = format_cell(cell);
    append_between(out, language, json_is_true(json_at(cell, "bold")) ? language->bold : plain,
                   text);
    append_between(out, language, language->small, json_text_at(cell, "small"));
    append_between(out, language, language->mark, json_text_at(cell, "mark"));
    say("%s%s", out->str, after);
}

/* ---- Markdown ------------------------------------------------------------------------------- */

/* Whether a character would start a list, at the start of a line, or help to make a bare link. */
static bool is_markdown_here(const char *text, const char *at) {
    const size_t before = (size_t)(at - text);
    if (at[1] == ' ' && (before ? strchr(".)", *at) && strspn(text, "0123456789") == before
                                : *at == '-' || *at == '+'))
        return true;
    return g_str_has_prefix(at, "://") ||
           (before >= 3 && g_ascii_strncasecmp(at - 3, "www.", 4) == 0);
}

/* Mentions, mail addresses, numbers of issues and emoji are found after escapes are read, so only
 * an element between their characters keeps them text. */
static bool starts_reference(const char *text, const char *at) {
    if (!strchr("@#:", *at))
        return false;
    const size_t word = strspn(at + 1, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_+-");
    if (word == 0 || *at == ':')
        return word > 0 && at[word + 1] == ':';
    return *at == '#' || at == text || !g_ascii_isalnum(at[-1]) ||
           (at[word + 1] == '.' && g_ascii_isalnum(at[word + 2]));
}

static void escape_markdown(GString *out, const char *text, const char *at) {
    if (strchr("\\`*_[]<>|&~#!$", *at) || is_markdown_here(text, at))
        g_string_append_c(out, '\\');
    g_string_append_unichar(out, g_utf8_get_char(at));
    if (starts_reference(text, at))
        g_string_append(out, "<!-- -->");
}

static const struct language markdown = {
    escape_markdown, {"**", "**"}, {" (", ")"}, {"<sup>", "</sup>"}};

void markdown_heading(int level, const char *text) {
    g_autoptr(json_t) cell = json_string(text);
    say("%.*s ", level, "######");
    markdown_paragraph(cell);
}

void markdown_paragraph(const json_t *cell) {
    say_cell(&markdown, cell, "\n\n");
}

void markdown_list(const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        say("- ");
        say_cell(&markdown, json_array_get(texts, i),
                 i + 1 < json_array_size(texts) ? "\n" : "\n\n");
    }
}

void markdown_table(const json_t *table, const char *alignment) {
    const size_t width = json_array_size(json_array_get(table, 0));
    for (size_t row = 0; row < json_array_size(table); row++) {
        for (size_t i = 0; i < width; i++) {
            say("| ");
            say_cell(&markdown, json_array_get(json_array_get(table, row), i),
                     i + 1 < width ? " " : " |\n");
        }
        for (size_t i = 0; row == 0 && i < width; i++)
            say("|%s%s", alignment[i] == 'r' ? "---:" : "---", i + 1 < width ? "" : "|\n");
    }
}

static void escape_html(GString *out, const char *text, const char *at) {
    g_autofree char *escaped = g_markup_escape_text(at, g_utf8_next_char(at) - at);
    g_string_append_printf(out, "%s%s", escaped, starts_reference(text, at) ? "<!-- -->" : "");
}

void markdown_fold(const char *title) {
    g_autoptr(GString) line = g_string_new(NULL);
    static const struct language html = {escape_html};
    append_text(line, &html, title);
    say("<details>\n<summary>%s</summary>\n\n", line->str);
}

void markdown_unfold(void) {
    say("</details>\n\n");
}

/* ---- LaTeX ---------------------------------------------------------------------------------- */

/* Whether every engine sets it, whatever the font's encoding: a letter with a common accent. */
static bool is_western(gunichar c) {
    gunichar letter, accent;
    return c <= 0xFF && g_unichar_decompose(c, &letter, &accent) && accent;
}

static void escape_latex(GString *out, const char *text G_GNUC_UNUSED, const char *at) {
    static const char *const commands[][2] = {{"\\", "\\textbackslash{}"},
                                              {"~", "\\textasciitilde{}"},
                                              {"^", "\\textasciicircum{}"},
                                              {"<", "\\textless{}"},
                                              {">", "\\textgreater{}"},
                                              {"|", "\\textbar\\allowbreak{}"},
                                              {"\"", "\\texttt{\"}"},
                                              {"`", "\\textasciigrave{}"},
                                              {"–", "\\textendash{}"},
                                              {"↓", "$\\downarrow$"},
                                              {"†", "\\dag{}"}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_has_prefix(at, commands[i][0])) {
            g_string_append(out, commands[i][1]);
            return;
        }
    }
    const gunichar c = g_utf8_get_char(at);
    const int size = g_unichar_to_utf8(c, NULL);
    if (strchr("#$%&_{}", *at))
        g_string_append_printf(out, "\\%c", *at);
    else if (strchr("[*", *at)) /* after the end of a row they would be its argument */
        g_string_append_printf(out, "{%c}", *at);
    else if (strchr("-',", *at) && at[1] == *at) /* two would be a ligature */
        g_string_append_printf(out, "%c\\kern0pt{}", *at);
    else if (c < 0x80 || is_western(c))
        g_string_append_len(out, at, size);
    else /* pdfLaTeX would stop at it */
        g_string_append_printf(out, "{\\ifdefined\\Umathchar %.*s\\else[U+%04X]\\fi}", size, at, c);
}

static const struct language latex = {
    escape_latex, {"\\textbf{", "}"}, {" {\\scriptsize(", ")}"}, {"\\textsuperscript{", "}"}};

#define LATEX_PARAGRAPH "\\par\\smallskip{\\footnotesize\\raggedright "

void latex_paragraph(const json_t *cell) {
    say(LATEX_PARAGRAPH);
    say_cell(&latex, cell, "\\par}\n");
}

void latex_rows(const json_t *table) {
    for (size_t row = 1; row < json_array_size(table); row++) {
        const json_t *cells = json_array_get(table, row);
        say(LATEX_PARAGRAPH "\\textbf{");
        say_cell(&latex, json_array_get(cells, 0), ".}");
        for (size_t i = 1; i < json_array_size(cells); i++) {
            if (json_string_length(json_array_get(cells, i)) == 0)
                continue;
            say(" \\emph{");
            say_cell(&latex, json_array_get(json_array_get(table, 0), i), ":} ");
            say_cell(&latex, json_array_get(cells, i), ".");
        }
        say("\\par}\n");
    }
}

static void say_latex_row(const json_t *row) {
    for (size_t i = 0; i < json_array_size(row); i++)
        say_cell(&latex, json_array_get(row, i), i + 1 < json_array_size(row) ? " & " : " \\\\\n");
}

void latex_table(const json_t *table, const char *alignment) {
    for (size_t first = 1; first < json_array_size(table); first += LATEX_ROWS) {
        say("\\begin{center}\\small\n"
            "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%%\n"
            "\\begin{tabular}{%s}\n\\toprule\n",
            alignment);
        say_latex_row(json_array_get(table, 0));
        say("\\midrule\n");
        for (size_t row = first; row < MIN(first + LATEX_ROWS, json_array_size(table)); row++)
            say_latex_row(json_array_get(table, row));
        say("\\bottomrule\n\\end{tabular}}\n\\end{center}\n");
    }
}
