/* A reasoning model's thinking is not its answer. */
#include "metric.h"

#include <string.h>

static const struct {
    const char *open, *close;
} tags[] = {
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"[THINK]", "[/THINK]"},
};

static tm_text from(tm_text text, const char *start) {
    return (tm_text){start, text.size - (size_t)(start - text.data)};
}

static tm_text without_leading(tm_text text, const char *characters) {
    while (text.size > 0 && *text.data && strchr(characters, *text.data))
        text = from(text, text.data + 1);
    return text;
}

/* Blank lines after the tag go, but the indentation of a first line of code stays. */
static tm_text after_tag(tm_text rest) {
    const char *word = without_leading(rest, " \t\r\n").data;
    const char *line = word;
    while (line > rest.data && line[-1] != '\n')
        line--;
    return from(rest, line > rest.data ? line : word);
}

tm_text tm_after_reasoning(tm_text output) {
    if (output.size == 0 ||
        (!memchr(output.data, '<', output.size) && !memchr(output.data, '[', output.size)))
        return output;
    tm_text start = without_leading(output, " \t\r\n");
    for (size_t i = 0; i < TM_COUNT(tags); i++) {
        size_t open_size = strlen(tags[i].open);
        size_t close_size = strlen(tags[i].close);
        const char *open = memmem(start.data, start.size, tags[i].open, open_size);
        const char *close = memmem(start.data, start.size, tags[i].close, close_size);
        /* An opening tag further in is text about tags, such as code that strips them. */
        if (close && (!open || open == start.data || open > close))
            return after_tag(from(output, close + close_size));
        if (open == start.data)
            return from(output, output.data + output.size);
    }
    return output;
}

tm_text tm_without_reasoning(tm_text output) {
    return tm_after_reasoning(output);
}
