#include "views/show/sample_print.h"

#include "base/terminal.h"
#include "views/display.h"

#include <stdint.h>
#include <stdio.h>

/* In characters. The earlier turns of a prompt are mostly examples, which every item repeats. */
enum { USUAL_TEXT = 1200, USUAL_EARLIER_TURN = 240 };

static void print_text(const char *label, const char *whole, size_t limit) {
    g_autofree char *text = shorten(whole, limit);
    g_auto(GStrv) lines = g_strsplit(*g_strchomp(text) ? text : "(empty)", "\n", -1);
    say("  %-10s %s\n", label, lines[0]);
    for (char **line = lines + 1; *line; line++)
        say("%*s%s\n", **line ? 13 : 0, "", *line);
}

static void print_member(const char *label, const value *member, size_t limit) {
    g_autofree char *text = sample_text(member);
    if (text)
        print_text(label, text, limit);
}

/* What was asked and expected, unless the line `printed` has said the same. */
static void print_question(const value *line, const value *printed, bool full) {
    const size_t limit = full ? SIZE_MAX : USUAL_TEXT;
    const value *prompt = sample_prompt(line), *choices = value_get(line, "sent_choices");
    if (!printed || !value_equal(prompt, sample_prompt(printed))) {
        if (!value_is(prompt, VALUE_LIST))
            print_member("prompt", prompt, limit);
        for (size_t i = 0; i < value_length(prompt); i++) {
            const char *role = value_text(value_get(&prompt->members[i], "role"));
            const bool is_example = i + 1 < prompt->size && g_strcmp0(role, "system") != 0;
            print_member(role ? role : "prompt", value_get(&prompt->members[i], "content"),
                         is_example && !full ? USUAL_EARLIER_TURN : limit);
        }
    }
    if (!printed || !value_equal(choices, value_get(printed, "sent_choices")))
        print_member("weighed", choices, limit);
    if (!printed || !value_equal(value_get(line, "reference"), value_get(printed, "reference"))) {
        const value references = sample_references(line);
        for (size_t i = 0; i < references.size; i++)
            print_member("reference", &references.members[i], limit);
    }
}

void item_print(const sample_index *run, const value *line, bool full) {
    g_autofree char *id = sample_text(value_get(line, "id"));
    say("\n== %s", id ? id : "");
    for (size_t i = 0; i < run->run->scores->len; i++) {
        const char *name = summary_score_at(run->run, i)->name;
        const value *score = value_get(value_get(line, "scores"), name);
        g_autofree char *text = format_score(value_number(score));
        if (score)
            say("  %s %s", name, text);
    }
    say("\n");
    print_member("group", value_get(line, "group"), full ? SIZE_MAX : USUAL_TEXT);
    print_question(line, NULL, full);
}

/* The parts of the item's score, such as its precision and recall. */
static void print_score_parts(const sample_index *run, const value *scores) {
    if (!run->score || !value_is(scores, VALUE_MAP))
        return;
    g_autofree char *prefix = g_strconcat(run->score->name, "_", NULL);
    g_autoptr(GString) parts = g_string_new(NULL);
    for (size_t i = 0; i < scores->size; i++) {
        const char *name = scores->keys[i];
        g_autofree char *text = format_score(value_number(&scores->members[i]));
        if (g_str_has_prefix(name, prefix) && !summary_score(run->run, name))
            g_string_append_printf(parts, "%s%s %s", parts->len ? ", " : "", name + strlen(prefix),
                                   text);
    }
    if (parts->len > 0)
        print_text("why", parts->str, SIZE_MAX);
}

void sample_print(const sample_index *run, const value *line, const value *heading, bool numbered,
                  bool full) {
    const size_t limit = full ? SIZE_MAX : USUAL_TEXT;
    const value *calls = value_get(line, "tool_calls"), *marks = value_get(line, "marks");
    const char *outcome = value_text(value_get(line, "outcome"));
    if (numbered)
        say("  -- sample %.0f\n", value_number(value_get(line, "sample")));
    print_question(line, heading, full);
    print_member("reasoning", value_get(line, "reasoning"), limit);
    print_member("output", value_get(line, "output"), limit);
    for (size_t i = 0; i < value_length(calls); i++) {
        g_autofree char *name = sample_text(value_get(&calls->members[i], "name"));
        g_autofree char *arguments = sample_text(value_get(&calls->members[i], "arguments"));
        g_autofree char *call = g_strjoin(" ", name ? name : "", arguments, NULL);
        print_text("tool call", call, limit);
    }
    print_member("answer", sample_answer(line), limit);
    print_member("choices", value_get(line, "loglikelihoods"), limit);
    if (!g_str_equal(outcome, "scored"))
        print_text("verdict", outcome, limit);

    const value *detail = sample_detail(line);
    if (detail)
        print_member("why", detail, limit);
    else if (!numbered)
        print_score_parts(run, value_get(line, "scores"));
    for (size_t i = 0; value_is(marks, VALUE_MAP) && i < marks->size; i++) {
        g_autofree char *text = format_mark(&marks->members[i], line);
        print_text(marks->keys[i], text, limit);
    }
}

void sample_print_json(const value *line) {
    g_autoptr(GString) json = g_string_new(NULL);
    value_append_json(json, line);
    for (const char *at = json->str; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (c < 0x7F)
            (void)putchar(*at);
        else if (c < 0x10000)
            (void)printf("\\u%04X", c);
        else
            (void)printf("\\u%04X\\u%04X", 0xD800 + ((c - 0x10000) >> 10), 0xDC00 + (c & 0x3FF));
    }
    (void)putchar('\n');
}
