/* A server's bytes, read as an event stream, as a body, as an error and as a judge's words. */
#include "fuzz.h"
#include "model/client/event_stream.h"
#include "model/logprobs/echo.h"
#include "model/reply.h"
#include "score/judge/rubric.h"

#include <stdlib.h>

static void require(bool holds) {
    if (!holds)
        abort();
}

/* Every reply is an answer or an error, and can be stored and read back. */
static void check_fields(json_t *fields) {
    require(!json_object_get(fields, "prediction") != !json_object_get(fields, "error"));
    g_autoptr(json_t) stops = json_pack("[ss]", "\n", "é");
    reply_apply_stops(fields, stops);
    g_autoptr(GString) line = g_string_new(NULL);
    json_append_line(line, fields);
    g_autoptr(json_t) again =
        json_loadb(line->str, line->len, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    require(again);
    json_decref(fields);
}

static json_t *read_stream(const char *bytes, size_t size, size_t piece) {
    g_autoptr(event_stream) stream = event_stream_new(size % 4);
    for (size_t at = 0; at < size; at += piece)
        event_stream_feed(stream, bytes + at, MIN(piece, size - at));
    return event_stream_finish(stream);
}

static void check_verdict(const char *words) {
    g_autoptr(json_t) scale = json_pack("{s[ii]}", "scale", 1, 5);
    g_autoptr(json_t) labels = json_pack("{s{si si}}", "labels", "yes", 1, "no", 0);
    double score = 0;
    require(!rubric_read_verdict(scale, words, &score) || (score >= 0 && score <= 1));
    require(!rubric_read_verdict(labels, words, &score) || score == 0 || score == 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(json_t) whole = read_stream(text->str, size, size + 1);
    g_autoptr(json_t) in_pieces = read_stream(text->str, size, size % 7 + 1);
    require(json_equal(whole, in_pieces));
    check_fields(reply_fields(whole));
    json_decref(reply_as_received(whole));

    g_autoptr(json_t) body = reply_parse(text->str, size);
    check_fields(reply_fields(body));
    check_fields(reply_fields_at(body, size % 2 ? "choices.*.text" : "choices.0.text"));
    struct echo echo = echo_read(body);
    require(echo.prompt_entries <= echo.entries);
    struct fault fault = {0};
    fault_from_reply(&fault, size % 2 ? 200 : 400, body, text->str);
    require(fault.kind != FAULT_NONE);
    fault_clear(&fault);

    g_autofree char *words = g_utf8_make_valid(text->str, -1);
    check_verdict(words);
    return 0;
}
