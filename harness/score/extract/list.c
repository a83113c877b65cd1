/* Ranked lists as models write them. */
#include "score/extract/finders.h"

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

/* An entry that opens in bold or quotes is that part alone; what follows explains it. */
static json_t *entry_of(char *text) {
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
    return json_string(text);
}

json_t *find_list(const char *text) {
    g_autoptr(json_t) array = json_loads(text, 0, NULL);
    if (json_is_array(array))
        return g_steal_pointer(&array);
    g_autoptr(json_t) entries = json_array();
    size_t outer_indent = G_MAXSIZE;
    while (*text) {
        size_t size = strcspn(text, "\r\n");
        size_t indent = strspn(text, " \t");
        g_autofree char *line = g_strndup(text + indent, size - indent);
        size_t marker = marker_size(line);
        /* Deeper bullets belong to an entry. One space is allowed, for aligned numbers. */
        if (marker > 0 && indent <= (outer_indent = MIN(outer_indent, indent)) + 1)
            json_array_append_new(entries, entry_of(line + marker));
        text += size + strspn(text + size, "\r\n");
    }
    return json_array_size(entries) ? g_steal_pointer(&entries) : NULL;
}
