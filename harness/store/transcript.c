#include "store/transcript.h"

#include "store/output_log.h"

void transcript_append_saved(GString *out, const struct item *item, size_t sample,
                             const struct row *reply, arena *memory) {
    const char *keys[FIELD_COUNT + 1];
    value members[FIELD_COUNT + 1];
    guint32 size = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field != FIELD_ID && reply->fields[field]) {
            keys[size] = field_name(field);
            members[size++] = *reply->fields[field];
        }
    }
    /* A value that proves bad in a later scoring is reported where the user can mend it. */
    keys[size] = "line";
    members[size++] = (value){VALUE_INTEGER, .integer = (gint64)reply->place.line};
    log_line_append(out, &(struct log_line){
                             .id = item_name(item, memory),
                             .key.sample = sample,
                             .item_digest = item->digest,
                             .content = &(value){VALUE_MAP, size, .members = members, .keys = keys},
                         });
}

field_set transcript_fields(const value *content) {
    field_set fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (field != FIELD_ID && value_get(content, field_name(field)))
            fields |= TM_ROLE(field);
    return fields;
}

static const value *join_lists(const struct log_line *lines, size_t count, const char *key,
                               arena *memory) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += value_length(value_get(lines[i].content, key));
    value *members = arena_new(memory, value, size), *next = members;
    for (size_t i = 0; i < count; i++) {
        const value *list = value_get(lines[i].content, key);
        for (size_t k = 0; k < value_length(list); k++)
            *next++ = list->members[k];
    }
    return value_new(memory, (value){VALUE_LIST, (guint32)size, .members = members});
}

static const value *add_usage(const struct log_line *lines, size_t count, arena *memory) {
    const value *total = value_get(lines[0].content, "usage");
    if (!value_is(total, VALUE_MAP))
        return NULL;
    for (size_t k = 0; count > 1 && k < total->size; k++) {
        guint64 sum = 0; /* unsigned, so that a damaged line's count wraps and does not overflow */
        for (size_t i = 0; i < count; i++) {
            const value *tokens = value_get(value_get(lines[i].content, "usage"), total->keys[k]);
            sum += value_is(tokens, VALUE_INTEGER) ? (guint64)tokens->integer : 0;
        }
        total = value_with(memory, total, total->keys[k],
                           &(value){VALUE_INTEGER, .integer = (gint64)sum});
    }
    return total;
}

struct transcript transcript_from_lines(const struct log_line *lines, size_t count,
                                        const char *file, arena *memory) {
    const struct log_line *opening = lines;
    for (size_t i = 0; i < count; i++) {
        if (lines[i].failed) {
            lines += i;
            count = 1;
        }
    }
    const value *content = lines[0].content, *number = value_get(content, "line");
    struct row *reply = arena_new0(memory, struct row, 1);
    reply->record = content;
    if (file && value_is(number, VALUE_INTEGER))
        reply->place = (struct place){file, (size_t)number->integer};
    for (int field = 0; field < FIELD_COUNT; field++) {
        const value *first = NULL;
        for (size_t i = 0; i < count && !first && field != FIELD_ID; i++)
            first = value_get(lines[i].content, field_name(field));
        bool in_parts = count > 1 && value_is(first, VALUE_LIST);
        reply->fields[field] =
            in_parts ? join_lists(lines, count, field_name(field), memory) : first;
    }
    return (struct transcript){.reply = reply,
                               .sent = value_get(opening->content, "sent"),
                               .tool_calls = value_get(content, "tool_calls"),
                               .usage = add_usage(lines, count, memory),
                               .served_model = value_get(content, "served_model"),
                               .stored = opening->place};
}
