#include "store/sample_line.h"

#include "base/json.h"

/* A longer text is left to the log, so that a run does not hold a model's reasoning twice. */
enum { SAMPLES_FORMAT = 2, INLINE_BYTES = 8 << 10 };

#define APPEND(out, literal) g_string_append_len(out, literal, sizeof(literal) - 1)

static void append_value(GString *out, const char *key, const value *member) {
    if (member) {
        json_append_key(out, key);
        value_append_json(out, member);
    }
}

static void append_text(GString *out, const char *key, const char *text) {
    if (text) {
        json_append_key(out, key);
        json_append_string(out, text, strlen(text));
    }
}

static void append_scores(GString *out, struct item_scores scores) {
    for (size_t i = 0; scores.table && i < scores.table->count; i++) {
        json_append_key(out, scores.table->names[i]);
        json_append_number(out, scores.table->columns[i].numbers[scores.row]);
    }
}

static size_t text_bytes(const value *self) {
    if (!self || self->kind < VALUE_TEXT)
        return 0;
    size_t bytes = self->size;
    for (size_t i = 0; self->kind > VALUE_TEXT && i < self->size; i++)
        bytes += text_bytes(&self->members[i]);
    return bytes;
}

static const value *reply_field(const struct sample *self, int field) {
    return self->transcript.reply ? self->transcript.reply->fields[field] : NULL;
}

bool sample_line_needs_log(const struct sample *self) {
    return text_bytes(reply_field(self, TM_PREDICTION)) > INLINE_BYTES ||
           text_bytes(self->transcript.sent) > INLINE_BYTES || reply_field(self, FIELD_REASONING) ||
           self->transcript.tool_calls || self->transcript.has_form ||
           (self->transcript.sent &&
            (reply_field(self, TM_LOGLIKELIHOODS) || reply_field(self, TM_VERDICT)));
}

void mark_append_members(GString *out, const struct mark *mark) {
    append_value(out, "value", mark->value);
    append_value(out, "parts", mark->parts);
    append_text(out, "verdict", mark->verdict);
    append_text(out, "detail", mark->detail);
    append_value(out, "answer", mark->answer);
    append_text(out, "error", mark->error);
}

static void append_marks(GString *out, const struct sample *self, const char *const *scorers) {
    APPEND(out, ",\"marks\":{");
    for (const struct mark *mark = self->marks; *scorers; mark++, scorers++) {
        json_append_key(out, *scorers);
        g_string_append_c(out, '{');
        mark_append_members(out, mark);
        g_string_append_c(out, '}');
    }
    g_string_append_c(out, '}');
}

/* A scorer's verdict, or else the file's, or else the first metric's. */
static const value *verdict_of(const struct sample *self, const struct mark *first,
                               const struct sample_notes *notes) {
    static const value flags[] = {{VALUE_FLAG, .flag = false}, {VALUE_FLAG, .flag = true}};
    if (value_is(notes->ranked_part, VALUE_FLAG) && self->status < SAMPLE_ERROR)
        return notes->ranked_part;
    if (value_is(first->value, VALUE_FLAG))
        return first->value;
    if (reply_field(self, TM_VERDICT) || !notes->own.table || !notes->passes_or_fails)
        return reply_field(self, TM_VERDICT);
    return &flags[notes->own.table->columns[0].numbers[notes->own.row] == 1];
}

/* NULL where it is the whole output. */
static const value *answer_of(const struct sample *self, const struct mark *first) {
    if (first->answer)
        return first->answer;
    return self->answer != reply_field(self, TM_PREDICTION) ? self->answer : NULL;
}

void sample_line_append(GString *out, const struct sample *self, const struct sample_notes *notes,
                        arena *memory) {
    const char *const *scorers = notes->scorers;
    const value *prompt = notes->prompt;
    const struct transcript *transcript = &self->transcript;
    const struct mark first = scorers[0] ? self->marks[0] : (struct mark){0};
    bool in_log = transcript->stored.size > 0;
    const value *output = reply_field(self, TM_PREDICTION);
    if (in_log && !notes->turns && text_bytes(output) > INLINE_BYTES)
        output = NULL;
    else if (!output)
        output = reply_field(self, TM_RETRIEVED);
    if (transcript->sent)
        prompt = in_log && text_bytes(transcript->sent) > INLINE_BYTES ? NULL : transcript->sent;

    APPEND(out, "{\"format\":");
    json_append_integer(out, SAMPLES_FORMAT);
    append_text(out, "id", item_name(self->item, memory));
    APPEND(out, ",\"sample\":");
    json_append_integer(out, (gint64)self->number);
    append_text(out, "status", sample_status_name(self->status));
    append_value(out, "group", sample_field(self, TM_GROUP));
    append_value(out, "prompt", prompt);
    append_value(out, "reference",
                 self->reference ? self->reference : sample_field(self, TM_RELEVANT));
    if (notes->turns) {
        /* A line points only at its first line in the log, so it must hold the last reply itself.
         */
        append_value(out, "turns",
                     value_new_list(memory, notes->turns->members, notes->turns->size - 1));
        append_value(out, "reasoning", reply_field(self, FIELD_REASONING));
        append_value(out, "tool_calls", reply_field(self, FIELD_TOOL_CALLS));
    }
    append_value(out, "output", output);
    append_value(out, "answer", answer_of(self, &first));
    append_value(out, "loglikelihoods", reply_field(self, TM_LOGLIKELIHOODS));
    append_text(out, "verdict", first.verdict);
    append_value(out, "passed", verdict_of(self, &first, notes));
    append_value(out, "score", value_is(first.value, VALUE_FLAG) ? NULL : first.value);
    append_value(out, "parts", first.parts);
    const char *detail = first.detail ? first.detail : notes->detail;
    append_text(out, "detail", self->error ? self->error : detail);
    if (scorers[0] && scorers[1])
        append_marks(out, self, scorers);
    if (in_log && sample_line_needs_log(self))
        g_string_append_printf(out, ",\"log\":[%" G_GINT64_FORMAT ",%zu]",
                               transcript->stored.offset, transcript->stored.size);
    if (notes->own.table) {
        APPEND(out, ",\"sample_scores\":{");
        append_scores(out, notes->own);
        g_string_append_c(out, '}');
    }
    APPEND(out, ",\"scores\":{");
    append_scores(out, notes->item);
    APPEND(out, "}}\n");
}

void item_line_append(GString *out, const char *task, const char *model, const struct sample *self,
                      bool as_given, struct item_scores scores, arena *memory) {
    const value position = {VALUE_INTEGER, .integer = (gint64)item_number(self->item)};
    const value *id = self->item->row.fields[FIELD_ID];
    APPEND(out, "{\"format\":");
    json_append_integer(out, FORMAT);
    append_text(out, "task", task);
    append_text(out, "model", model);
    if (!id)
        id = reply_field(self, FIELD_ID);
    if (as_given)
        append_value(out, "id", id ? id : &position);
    else
        append_text(out, "id", item_name(self->item, memory));
    append_value(out, "group", sample_field(self, TM_GROUP));
    append_scores(out, scores);
    APPEND(out, "}\n");
}

static void begin_grade_line(GString *out, const value *id, enum sample_status status) {
    APPEND(out, "{\"format\":");
    json_append_integer(out, FORMAT);
    append_value(out, "id", id ? id : &value_null);
    append_text(out, "status", sample_status_name(status));
}

void grade_line_append(GString *out, const value *id, const struct sample *self,
                       const struct mark *why, struct item_scores scores, double reward) {
    begin_grade_line(out, id, self->status);
    if (why) {
        append_value(out, "answer", answer_of(self, why));
        append_text(out, "verdict", why->verdict);
        append_text(out, "detail", why->detail);
    }
    json_append_key(out, "reward");
    json_append_number(out, reward);
    APPEND(out, ",\"scores\":{");
    append_scores(out, scores);
    APPEND(out, "}}\n");
}

void grade_error_append(GString *out, const value *id, const char *message) {
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    begin_grade_line(out, id, SAMPLE_ERROR);
    append_text(out, "error", valid);
    APPEND(out, "}\n");
}
