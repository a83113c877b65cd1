/* Ranked lists as models write them. */
#include "score/extract/finders.h"

#include "base/json.h"
#include "base/json_text.h"

/* The size of the "1. ", "2) ", "- " or bullet that opens a line, or 0. */
static size_t marker_size(const char *line) {
    size_t size = strspn(line, "0123456789");
    if (size > 0)
        size = line[size] == '.' || line[size] == ')' ? size + 1 : 0;
    else if (g_str_has_prefix(line, "•"))
        size = strlen("•");
    else
        size = *line && strchr("-*+", *line);
    return size > 0 && g_ascii_isspace(line[size]) ? size : 0;
}

/* A member that opens in bold or quotes is that part alone; what follows explains it. */
static const char *member_of(char *text) {
    static const char *const wrappers[] = {"**", "*", "\"", "`"};
    text = g_strstrip(text);
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        size_t size = strlen(wrappers[i]);
        char *close = g_str_has_prefix(text, wrappers[i]) ? strstr(text + size, wrappers[i]) : NULL;
        if (close) {
            close[close[-1] == ':' ? -1 : 0] = '\0';
            text += size;
        }
    }
    return text;
}

const value *find_list(const char *text, arena *memory) {
    const value *array =
        text[strspn(text, " \t\r\n")] == '['
            ? json_text_parse(memory, (tm_text){text, strlen(text)}, (struct place){0}, NULL)
            : NULL;
    if (array)
        return array;
    g_autoptr(json_t) members = json_array();
    size_t outer_indent = G_MAXSIZE;
    while (*text) {
        size_t size = strcspn(text, "\r\n");
        size_t indent = strspn(text, " \t");
        g_autofree char *line = g_strndup(text + indent, size - indent);
        size_t marker = marker_size(line);
        /* Deeper bullets belong to a member. One space is allowed, for aligned numbers. */
        if (marker > 0 && indent <= (outer_indent = MIN(outer_indent, indent)) + 1)
            json_array_append_new(members, json_string(member_of(line + marker)));
        text += size + strspn(text + size, "\r\n");
    }
    return json_array_size(members) ? value_from_json(memory, members) : NULL;
}
