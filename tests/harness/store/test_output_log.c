#include "store/output_log.h"
#include "support/test.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static items *items_of(const char *text) {
    write_file("items.jsonl", text);
    struct items_request request = {
        .override = "items.jsonl", .folder = ".", .wanted = TM_ROLE(FIELD_ID)};
    return items_load(&request, NULL);
}

static const char two_items[] = "{\"id\":\"a\",\"q\":1}\n{\"id\":\"b\",\"q\":2}\n";

static bool append(output_log *log, struct output_key key, const char *json) {
    g_autoptr(json_t) fields = json_loads(json, 0, NULL);
    return output_log_append(log, key, fields, NULL);
}

static void assert_sample(output_log *log, size_t item, const char *json) {
    g_autoptr(json_t) fields = NULL;
    g_autoptr(json_t) wanted = json ? json_loads(json, 0, NULL) : NULL;
    ck_assert(output_log_get(log, item, 0, &fields, NULL));
    ck_assert(json ? json_equal(fields, wanted) : !fields);
}

START_TEST(requests_join_in_order_once_all_are_there) {
    g_autoptr(items) set = items_of(two_items);
    g_autoptr(output_log) log = output_log_open("log", set, NULL);
    append(log, (struct output_key){1, 0, 2, 3}, "{\"logprobs\":[-3]}");
    append(log, (struct output_key){1, 0, 0, 3}, "{\"logprobs\":[-1]}");
    ck_assert(output_log_has(log, (struct output_key){1, 0, 2}));
    ck_assert(!output_log_has(log, (struct output_key){1, 0, 1}));
    assert_sample(log, 1, NULL);
    append(log, (struct output_key){1, 0, 1, 3}, "{\"error\":\"busy\"}");
    assert_sample(log, 1, "{\"error\":\"busy\"}");
    ck_assert(!output_log_has_sample(log, 1, 0));
    append(log, (struct output_key){1, 0, 1, 3}, "{\"logprobs\":[-2]}");
    append(log, (struct output_key){1, 0, 1, 3}, "{\"error\":\"late\"}");
    assert_sample(log, 1, "{\"logprobs\":[-1,-2,-3]}");
}
END_TEST

START_TEST(a_log_cut_anywhere_keeps_its_whole_lines) {
    g_autoptr(items) set = items_of(two_items);
    output_log *log = output_log_open("log", set, NULL);
    append(log, (struct output_key){0}, "{\"prediction\":\"x\"}");
    append(log, (struct output_key){1}, "{\"prediction\":\"y\"}");
    output_log_free(log);
    g_autofree char *whole = read_file("log");
    for (size_t size = 0; size < strlen(whole); size++) {
        g_autofree char *torn = g_strndup(whole, size);
        write_file("log", torn);
        log = output_log_open("log", set, NULL);
        ck_assert(!output_log_has_sample(log, 1, 0));
        append(log, (struct output_key){1}, "{\"prediction\":\"z\"}");
        output_log_free(log);
        log = output_log_open("log", set, NULL);
        assert_sample(log, 0, strchr(torn, '\n') ? "{\"prediction\":\"x\"}" : NULL);
        assert_sample(log, 1, "{\"prediction\":\"z\"}");
        output_log_free(log);
    }
}
END_TEST

START_TEST(a_failed_write_spoils_no_later_line) {
    g_autoptr(items) set = items_of(two_items);
    output_log *log = output_log_open("log", set, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, limit.rlim_max});
    bool written = append(log, (struct output_key){0}, "{\"prediction\":\"x\"}");
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert(!written && append(log, (struct output_key){1}, "{\"prediction\":\"y\"}"));
    output_log_free(log);
    g_autoptr(output_log) again = output_log_open("log", set, NULL);
    assert_sample(again, 0, NULL);
    assert_sample(again, 1, "{\"prediction\":\"y\"}");
}
END_TEST

START_TEST(a_reply_to_a_changed_item_is_not_reused) {
    g_autoptr(items) before = items_of(two_items);
    g_autoptr(output_log) log = output_log_open("log", before, NULL);
    append(log, (struct output_key){0}, "{\"prediction\":\"x\"}");
    append(log, (struct output_key){1}, "{\"prediction\":\"y\"}");
    g_autoptr(items) after = items_of("{\"id\":\"b\",\"q\":2}\n{\"id\":\"a\",\"q\":9}\n");
    g_autoptr(output_log) resumed = output_log_open("log", after, NULL);
    assert_sample(resumed, 0, "{\"prediction\":\"y\"}");
    assert_sample(resumed, 1, NULL);
    g_autoptr(output_log) rescored = output_log_read("log", after, NULL);
    assert_sample(rescored, 1, "{\"prediction\":\"x\"}");
}
END_TEST

START_TEST(a_damaged_line_costs_only_itself_and_a_newer_one_is_refused) {
    g_autoptr(items) set = items_of(two_items);
    write_file("log", "garbage\n{\"format\":1,\"id\":\"b\",\"sample\":0,\"prediction\":\"y\"}\n");
    g_autoptr(output_log) log = output_log_read("log", set, NULL);
    assert_sample(log, 1, "{\"prediction\":\"y\"}");
    write_file("newer", "{\"format\":2}\n");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(output_log_open("newer", set, &error));
    assert_contains(error->message, "newer assay");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, requests_join_in_order_once_all_are_there);
    tcase_add_test(tests, a_log_cut_anywhere_keeps_its_whole_lines);
    tcase_add_test(tests, a_failed_write_spoils_no_later_line);
    tcase_add_test(tests, a_reply_to_a_changed_item_is_not_reused);
    tcase_add_test(tests, a_damaged_line_costs_only_itself_and_a_newer_one_is_refused);
}
