#include "base/yaml_text.h"

#include "base/limits.h"

#include <yaml.h>

struct parser {
    yaml_parser_t yaml;
    yaml_event_t event;
    const char *name;
    json_t *lines;
    json_t *anchors;     /* each name to [value, the nodes and bytes that it stands for] */
    size_t nodes, bytes; /* so far, with aliases expanded */
    GError **error;
};

G_GNUC_PRINTF(2, 3) static json_t *reject(struct parser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bad_input(parser->error, "%s:%zu: %s", parser->name, parser->event.start_mark.line + 1, cause);
    return NULL;
}

static bool advance(struct parser *parser) {
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->yaml, &parser->event) ||
           bad_input(parser->error, "%s:%zu: not valid YAML: %s", parser->name,
                     parser->yaml.problem_mark.line + 1,
                     parser->yaml.problem ? parser->yaml.problem : "out of memory");
}

/* Only what JSON would read as a number is one, so that 007 and 1_000 stay text. */
static json_t *parse_scalar(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag) {
        if (!*text || g_str_equal(text, "~"))
            return json_null();
        g_autofree char *lower = g_ascii_strdown(text, -1);
        g_autofree char *spelt = g_strconcat(*text == '.' ? "0" : "", lower, NULL);
        json_t *value = json_loads(spelt, JSON_DECODE_ANY, NULL);
        if (value)
            return value;
    }
    return json_stringn(text, event->data.scalar.length);
}

static json_t *parse_node(struct parser *parser, const char *path, int depth);

static void note_line(const struct parser *parser, const char *path) {
    json_int_t line = (json_int_t)parser->event.start_mark.line + 1;
    json_object_set_new(parser->lines, path, json_integer(line));
}

static json_t *parse_sequence(struct parser *parser, const char *path, int depth) {
    g_autoptr(json_t) list = json_array();
    while (advance(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return g_steal_pointer(&list);
        g_autofree char *child = g_strdup_printf("%.200s.%zu", path, json_array_size(list));
        note_line(parser, child);
        if (json_array_append_new(list, parse_node(parser, child, depth + 1)) != 0)
            break;
    }
    return NULL;
}

/* `<<: *other` gives a mapping the other's keys, where it has none of its own. */
static void merge_inherited(json_t *map) {
    g_autoptr(json_t) inherited = json_incref(json_object_get(map, "<<"));
    if (!json_is_object(inherited))
        return;
    json_object_del(map, "<<");
    json_object_update_missing(map, inherited);
}

static json_t *parse_mapping(struct parser *parser, const char *path, int depth) {
    g_autoptr(json_t) map = json_object();
    while (advance(parser)) {
        if (parser->event.type == YAML_MAPPING_END_EVENT) {
            merge_inherited(map);
            return g_steal_pointer(&map);
        }
        if (parser->event.type != YAML_SCALAR_EVENT)
            return reject(parser, "a key must be text; put quotes around a value that starts "
                                  "with {{");
        g_autofree char *key = g_strdup((const char *)parser->event.data.scalar.value);
        if (json_object_get(map, key))
            return reject(parser, "the key '%s' appears twice", key);
        g_autofree char *child = g_strdup_printf("%.200s%s%s", path, *path ? "." : "", key);
        note_line(parser, child);
        if (!advance(parser) ||
            json_object_set_new(map, key, parse_node(parser, child, depth + 1)) != 0)
            break;
    }
    return NULL;
}

static json_t *follow_alias(struct parser *parser) {
    const char *name = (const char *)parser->event.data.alias.anchor;
    const json_t *anchor = json_object_get(parser->anchors, name);
    if (!anchor)
        return reject(parser, "no anchor is named '%s'; put quotes around text that starts with *",
                      name);
    parser->nodes += (size_t)json_integer_value(json_array_get(anchor, 1));
    parser->bytes += (size_t)json_integer_value(json_array_get(anchor, 2));
    return json_incref(json_array_get(anchor, 0));
}

static json_t *parse_content(struct parser *parser, const char *path, int depth, char **anchor) {
    const yaml_event_t *event = &parser->event;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return follow_alias(parser);
    case YAML_SEQUENCE_START_EVENT:
        *anchor = g_strdup((const char *)event->data.sequence_start.anchor);
        return parse_sequence(parser, path, depth);
    case YAML_MAPPING_START_EVENT:
        *anchor = g_strdup((const char *)event->data.mapping_start.anchor);
        return parse_mapping(parser, path, depth);
    default:
        *anchor = g_strdup((const char *)event->data.scalar.anchor);
        parser->bytes += event->data.scalar.length;
        return parse_scalar(event);
    }
}

static json_t *parse_node(struct parser *parser, const char *path, int depth) {
    if (depth > LIMIT_NESTING)
        return reject(parser, "nested more than %d deep", LIMIT_NESTING);
    size_t nodes = parser->nodes++;
    size_t bytes = parser->bytes;
    g_autofree char *anchor = NULL;
    g_autoptr(json_t) value = parse_content(parser, path, depth, &anchor);
    if (value && (parser->nodes > LIMIT_YAML_NODES || parser->bytes > LIMIT_TASK_BYTES))
        return reject(parser,
                      "more than %d values or %d MB with aliases expanded; keep items in "
                      "a data file",
                      LIMIT_YAML_NODES, LIMIT_TASK_BYTES >> 20);
    if (value && anchor)
        json_object_set_new(parser->anchors, anchor,
                            json_pack("[OII]", value, (json_int_t)(parser->nodes - nodes),
                                      (json_int_t)(parser->bytes - bytes)));
    return g_steal_pointer(&value);
}

/* Skips the two events that open, or close, a stream and its document. */
static bool advance_twice(struct parser *parser) {
    bool first = advance(parser);
    return first && advance(parser);
}

static json_t *parse_document(struct parser *parser) {
    if (!advance_twice(parser))
        return NULL;
    if (parser->event.type == YAML_STREAM_END_EVENT)
        return reject(parser, "the file is empty");
    g_autoptr(json_t) value = advance(parser) ? parse_node(parser, "", 0) : NULL;
    if (!value || !advance_twice(parser))
        return NULL;
    if (parser->event.type != YAML_STREAM_END_EVENT)
        return reject(parser, "a second document starts here; a file holds one");
    return g_steal_pointer(&value);
}

json_t *yaml_parse(const char *name, const char *text, size_t size, json_t *lines, GError **error) {
    g_autoptr(json_t) anchors = json_object();
    struct parser parser = {.name = name, .lines = lines, .anchors = anchors, .error = error};
    if (!yaml_parser_initialize(&parser.yaml)) {
        fail(error, STATUS_FAILURE, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)text, size);
    json_t *value = parse_document(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return value;
}
