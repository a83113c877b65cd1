#include "base/json_text.h"
#include "store/output_index.h"
#include "support/test.h"

#include <signal.h>
#include <sys/resource.h>

/* A log in the test's folder, whose ids are the positions of two items. */
typedef struct indexed {
    output_log *log;
    output_index *index;
    arena memory;
} indexed;

static void indexed_free(indexed *self) {
    output_log_free(self->log);
    output_index_free(self->index);
    arena_release(&self->memory);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(indexed, indexed_free)

static bool index_line(void *index, const struct log_line *line, GError **error G_GNUC_UNUSED) {
    struct output_key key = line->key;
    key.item = (size_t)(*line->id - '0');
    output_index_put(index, key, line->place, line->failed);
    return true;
}

static indexed *open_log(GError **error) {
    indexed *self = g_new(indexed, 1);
    *self = (indexed){output_log_open(".", NULL, LOG_APPEND, NULL), output_index_new(2)};
    output_log_scan(self->log, index_line, self->index, error);
    return self;
}

static const value *parse(indexed *self, const char *json) {
    return json_text_parse(&self->memory, (tm_text){json, strlen(json)}, (struct place){0}, NULL);
}

static bool append(indexed *self, struct output_key key, const char *json) {
    struct log_line line = {key.item ? "1" : "0", key, .content = parse(self, json)};
    line.failed = value_get(line.content, "error");
    return output_log_append(self->log, &line, &line.place, NULL) &&
           index_line(self->index, &line, NULL);
}

/* `json` is NULL for a sample that is missing. */
static void assert_sample(indexed *self, size_t item, int field, const char *json) {
    ck_assert_int_eq(output_index_sample(self->index, item, 0) == OUTPUT_LACKING, !json);
    if (!json)
        return;
    size_t count = 0;
    const struct log_place *places =
        output_index_places(self->index, item, 0, &self->memory, &count);
    struct log_line *lines = arena_new(&self->memory, struct log_line, count);
    for (size_t i = 0; i < count; i++)
        ck_assert(output_log_read(self->log, places[i], &self->memory, &lines[i], NULL));
    struct transcript joined = transcript_from_lines(lines, count, NULL, &self->memory);
    ck_assert(value_equal(joined.reply->fields[field], parse(self, json)));
}

START_TEST(requests_join_in_order_once_all_are_there) {
    g_autoptr(indexed) log = open_log(NULL);
    append(log, (struct output_key){1, 0, 2, 3}, "{\"logprobs\":[-3]}");
    append(log, (struct output_key){1, 0, 0, 3}, "{\"logprobs\":[-1]}");
    ck_assert_int_eq(output_index_request(log->index, (struct output_key){1, 0, 2}), OUTPUT_STORED);
    ck_assert_int_eq(output_index_request(log->index, (struct output_key){1, 0, 1}),
                     OUTPUT_LACKING);
    assert_sample(log, 1, TM_LOGPROBS, NULL);
    append(log, (struct output_key){1, 0, 1, 3}, "{\"error\":\"busy\"}");
    assert_sample(log, 1, FIELD_ERROR, "\"busy\"");
    ck_assert_int_eq(output_index_sample(log->index, 1, 0), OUTPUT_FAILED);
    append(log, (struct output_key){1, 0, 1, 3}, "{\"logprobs\":[-2]}");
    append(log, (struct output_key){1, 0, 1, 3}, "{\"error\":\"late\"}");
    assert_sample(log, 1, TM_LOGPROBS, "[-1,-2,-3]");
    g_autoptr(indexed) again = open_log(NULL);
    assert_sample(again, 1, TM_LOGPROBS, "[-1,-2,-3]");
}
END_TEST

START_TEST(a_log_cut_anywhere_keeps_its_whole_lines) {
    indexed *log = open_log(NULL);
    append(log, (struct output_key){0}, "{\"prediction\":\"x\"}");
    append(log, (struct output_key){1}, "{\"prediction\":\"y\"}");
    indexed_free(log);
    g_autofree char *whole = read_file("outputs.jsonl");
    for (size_t size = 0; size < strlen(whole); size++) {
        g_autofree char *torn = g_strndup(whole, size);
        write_file("outputs.jsonl", torn);
        log = open_log(NULL);
        assert_sample(log, 1, TM_PREDICTION, NULL);
        append(log, (struct output_key){1}, "{\"prediction\":\"z\"}");
        indexed_free(log);
        log = open_log(NULL);
        assert_sample(log, 0, TM_PREDICTION, strchr(torn, '\n') ? "\"x\"" : NULL);
        assert_sample(log, 1, TM_PREDICTION, "\"z\"");
        indexed_free(log);
    }
}
END_TEST

START_TEST(a_failed_write_spoils_no_later_line) {
    indexed *log = open_log(NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, limit.rlim_max});
    bool written = append(log, (struct output_key){0}, "{\"prediction\":\"x\"}");
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert(!written && append(log, (struct output_key){1}, "{\"prediction\":\"y\"}"));
    indexed_free(log);
    g_autoptr(indexed) again = open_log(NULL);
    assert_sample(again, 0, TM_PREDICTION, NULL);
    assert_sample(again, 1, TM_PREDICTION, "\"y\"");
}
END_TEST

START_TEST(a_damaged_line_costs_only_itself_and_a_newer_one_is_refused) {
    write_file("outputs.jsonl",
               "garbage\n{\"format\":1,\"id\":\"1\",\"sample\":0,\"prediction\":\"y\"}\n");
    g_autoptr(indexed) log = open_log(NULL);
    assert_sample(log, 1, TM_PREDICTION, "\"y\"");
    write_file("outputs.jsonl", "{\"format\":2}\n");
    g_autoptr(GError) error = NULL;
    indexed_free(open_log(&error));
    assert_contains(error->message, "newer assay");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, requests_join_in_order_once_all_are_there);
    tcase_add_test(tests, a_log_cut_anywhere_keeps_its_whole_lines);
    tcase_add_test(tests, a_failed_write_spoils_no_later_line);
    tcase_add_test(tests, a_damaged_line_costs_only_itself_and_a_newer_one_is_refused);
}
