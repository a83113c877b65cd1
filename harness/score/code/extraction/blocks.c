#include "score/code/extraction/blocks.h"

#include "score/code/extraction/lines.h"

struct splitter {
    const syntax *syntax;
    GArray *blocks;
    GString *text;
    struct block open; /* without its text */
    size_t indent;     /* of the opening fence */
    bool in_docstring;
};

struct fence {
    const char *start, *end; /* of its backticks or tildes */
};

static size_t count_repeats(const char *at, const char *end, char sign) {
    size_t count = 0;
    while (at + count < end && at[count] == sign)
        count++;
    return count;
}

static bool is_label_character(char c) {
    return g_ascii_isalnum(c) || c == '+' || c == '#' || c == '-';
}

/* A fence starts a line, or ends one that has no other, as in "Here it is: ```python". */
static bool find_fence(const char *line, const char *end, struct fence *fence) {
    const char *first = line + line_indent(line);
    const char *start = *first == '~' ? first : memmem(first, (size_t)(end - first), "```", 3);
    size_t signs = start ? count_repeats(start, end, *start) : 0;
    if (signs < 3 || memchr(start + signs, *start, (size_t)(end - start) - signs))
        return false;
    *fence = (struct fence){start, start + signs};
    const char *rest = fence->end;
    while (rest < end && is_label_character(*rest))
        rest++;
    return start == first || line_is_blank(rest);
}

static char *fence_label(const struct fence *fence) {
    const char *label = fence->end + strspn(fence->end, " {.");
    size_t length = 0;
    while (is_label_character(label[length]))
        length++;
    return g_ascii_strdown(label, (gssize)length);
}

static void end_block(struct splitter *splitter, bool cut_off) {
    splitter->open.text = g_strdup(splitter->text->str);
    splitter->open.cut_off = cut_off;
    g_array_append_val(splitter->blocks, splitter->open);
    g_string_truncate(splitter->text, 0);
    splitter->in_docstring = false;
}

/* The output may have begun inside a fence that the prompt opened. */
static bool began_inside(const struct splitter *splitter) {
    g_autofree char *masked = syntax_mask(splitter->syntax, splitter->text->str);
    const char *line = line_with_text(masked);
    return *line && *splitter->syntax->grammar->labels &&
           syntax_classify(splitter->syntax, line + line_indent(line), NULL) != STATEMENT_PROSE;
}

static void cross_fence(struct splitter *splitter, const char *line, const struct fence *fence) {
    if (fence->start > line + line_indent(line))
        g_string_append_c(g_string_append_len(splitter->text, line, fence->start - line), '\n');
    g_autofree char *label = fence_label(fence);
    bool inside = splitter->open.fenced || (splitter->blocks->len == 0 && began_inside(splitter));
    bool opens = *label || !inside;
    end_block(splitter, false);
    splitter->open = (struct block){
        .fenced = opens,
        .foreign = *label && !syntax_has_label(splitter->syntax, label),
    };
    splitter->indent = opens ? line_indent(line) : 0;
}

static void take_line(struct splitter *splitter, const char *line, const char *end) {
    struct fence fence;
    bool quoted = splitter->in_docstring && line_indent(line) > splitter->indent;
    if (!quoted && find_fence(line, end, &fence)) {
        cross_fence(splitter, line, &fence);
        return;
    }
    for (const char *at = line; at < end; at++)
        if (at[0] == '"' && at[1] == '"' && at[2] == '"') {
            splitter->in_docstring = !splitter->in_docstring;
            at += 2;
        }
    g_string_append_len(splitter->text, line, end - line);
}

static void clear_block(void *block) {
    g_free(((struct block *)block)->text);
}

GArray *blocks_split(const syntax *language, const char *output) {
    g_autofree char *plain = with_plain_newlines(output);
    g_autoptr(GString) text = g_string_new(NULL);
    struct splitter splitter = {language, g_array_new(false, false, sizeof(struct block)), text};
    g_array_set_clear_func(splitter.blocks, clear_block);
    for (const char *line = plain; *line; line = line_after(line))
        take_line(&splitter, line, line_after(line));
    end_block(&splitter, splitter.open.fenced);
    return splitter.blocks;
}
