/* Opening a task's items, and reading them through their index. */
#include "data/items.h"
#include "support/test.h"

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

static items *try_load(struct data_source source, size_t most, GError **error) {
    struct items_request request = {source, SIDE_ITEMS, .digests = true,
                                    .wanted = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE)};
    if (source.files) {
        request.names.paths[TM_GROUP] = "file";
        request.wanted |= TM_ROLE(TM_GROUP);
    }
    g_autoptr(items) set = items_open(&request, error);
    return set && items_index(set, most, error) ? g_steal_pointer(&set) : NULL;
}

static items *load(struct data_source source) {
    g_autoptr(GError) error = NULL;
    items *set = try_load(source, 0, &error);
    ck_assert_msg(set, "%s", error ? error->message : "");
    return set;
}

static void assert_refused(struct data_source source, const char *message) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(try_load(source, 0, &error));
    assert_contains(error->message, message);
}

static void assert_cell(const items *set, size_t position, int field, const char *expected) {
    g_auto(arena) memory = {0};
    struct item item;
    ck_assert(items_read(set, position, &memory, &item, NULL));
    ck_assert_pstr_eq(value_text(item.row.fields[field]), expected);
}

#define SOURCE(...) ((struct data_source){__VA_ARGS__})

START_TEST(items_are_found_by_any_spelling_of_their_id) {
    write_json("i.jsonl",
               "{'Task ID':7.0,'answer':'a','solution':'s'}\n"
               "{'Task ID':' cafe\u0301','answer':'b'}\n{'Task ID':'1.10','answer':'c'}");
    g_autoptr(items) set = load(SOURCE("i.jsonl"));
    size_t item = 0;
    ck_assert_uint_eq(items_count(set), 3);
    ck_assert_uint_eq(items_fields(set), TM_ROLE(FIELD_ID) | TM_ROLE(TM_REFERENCE));
    ck_assert_str_eq(items_id(set, 0), "7");
    ck_assert(items_find(set, "caf\u00e9", &item) && item == 1);
    ck_assert(!items_find(set, "1.1", &item));
    ck_assert(!items_find(set, "007", &item));
    assert_cell(set, 2, TM_REFERENCE, "c");
    assert_cell(set, 0, TM_PREDICTION, NULL);
}
END_TEST

/* The expected digests here are from Python's hashlib: the sum, over a record's members, of the
 * first 8 bytes of the SHA-256 of the key, a NUL and the text. Stored runs depend on them. */
START_TEST(a_digest_follows_content_and_not_format) {
    write_json("i.jsonl", "{'id':1,'answer':'a b'}\n{'id':2,'answer':'a b'}");
    write_file("i.csv", "answer,id\na b,1\nab,2\n");
    g_autoptr(items) json = load(SOURCE("i.jsonl"));
    g_autoptr(items) table = load(SOURCE("i.csv"));
    ck_assert_uint_eq(items_digest(json, 0), 16193774826177065806U);
    ck_assert_uint_eq(items_digest(json, 0), items_digest(table, 0));
    ck_assert_uint_ne(items_digest(json, 0), items_digest(json, 1));
    ck_assert_uint_ne(items_digest(json, 1), items_digest(table, 1));
}
END_TEST

START_TEST(a_folder_of_tables_without_headers) {
    static const char *const columns[] = {"question", "A", "answer", NULL};
    struct data_source source = {"m[1]", .files = "test/*_test.csv", .columns = columns};
    write_file("m[1]/test/law_test.csv", "label,text,B\n\"x; y; z; w\nv\",text,A\n");
    write_file("m[1]/test/art_test.csv", "question,A,answer\nwhy, so,C\n");
    write_file("m[1]/dev/art_dev.csv", "how,thus,D\n");
    g_autoptr(items) set = load(source);
    ck_assert_uint_eq(items_count(set), 3);
    ck_assert_str_eq(items_id(set, 2), "2");
    ck_assert_uint_eq(items_digest(set, 0), 18210296338126095118U);
    assert_cell(set, 0, TM_GROUP, "art");
    assert_cell(set, 1, TM_GROUP, "law");
    assert_cell(set, 2, TM_REFERENCE, "A");
    source.path = "m[1]/test/law_test.csv";
    g_autoptr(items) one = load(source);
    assert_cell(one, 0, TM_GROUP, "law");
    source.path = "m[1]/dev";
    assert_refused(source, "no file in m[1]/dev matches test/*_test.csv");
    source.path = NULL;
    assert_refused(source, "name the folder that holds test/*_test.csv with --data");
}
END_TEST

START_TEST(a_folder_is_its_files_of_one_split) {
    write_json("d/test-1.jsonl", "{'answer':'b'}");
    write_json("d/test-0.jsonl", "{'answer':'a'}");
    write_json("d/dataset_info.json", "{'about':'x'}");
    write_file("d/README.txt", "x\n");
    write_file("d/._test-0.jsonl", "x\n");
    g_autoptr(items) set = load(SOURCE("d"));
    ck_assert_uint_eq(items_count(set), 2);
    assert_cell(set, 1, TM_REFERENCE, "b");
    write_json("d/training.jsonl", "{'answer':'c'}");
    assert_refused(SOURCE("d"),
                   "several splits or formats; name a file or a pattern, such as:\n  d/test-0");
    g_autoptr(items) matched = load(SOURCE("d/test-*"));
    ck_assert_uint_eq(items_count(matched), 2);
}
END_TEST

START_TEST(a_folder_stands_in_for_a_list_of_sources) {
    static const struct data_location listed[] = {{.url = "https://example.org/b.jsonl?v=1"},
                                                  {.url = "hf://datasets/lab/quiz/a.jsonl"}};
    write_json("d/a.jsonl", "{'answer':'a'}");
    write_json("d/other.jsonl", "{'answer':'c'}");
    assert_refused(SOURCE("d", .listed = listed, 2), "d has no file b.jsonl");
    write_json("d/b.jsonl", "{'answer':'b'}");
    g_autoptr(items) set = load(SOURCE("d", .listed = listed, 2));
    ck_assert_uint_eq(items_count(set), 2);
    assert_cell(set, 0, TM_REFERENCE, "b");
}
END_TEST

START_TEST(too_many_outputs_for_one_item_are_explained) {
    write_file("book.txt", "one line\nand another\n");
    write_json("one.jsonl", "{'text':'one line'}");
    write_json("o.jsonl", "{'logprobs':[-1]}\n{'logprobs':[-2]}");
    assert_fails("assay run perplexity --data book.txt --outputs o.jsonl", 2,
                 "2 outputs for 1 item: a text file is one document, and JSON Lines with");
    assert_fails("assay run perplexity --data one.jsonl --outputs o.jsonl", 2,
                 "2 outputs for 1 item; without ids");
}
END_TEST

START_TEST(a_range_of_ids_chooses_items) {
    write_json("i.jsonl", "{'id':10}\n{'id':'Mbpp/11'}\n{'id':12}\n{'id':13}");
    g_autoptr(items) set = load(SOURCE("i.jsonl", .has_range = true, 11, 12));
    ck_assert_uint_eq(items_count(set), 2);
    ck_assert_str_eq(items_id(set, 1), "12");
    assert_refused(SOURCE("i.jsonl", .has_range = true, 20, 30), "no item in the task's range");
}
END_TEST

START_TEST(bad_items_are_refused) {
    assert_refused(SOURCE(NULL), "name a file of items with --data");
    assert_refused(SOURCE("absent.jsonl"), "cannot read absent.jsonl");
    write_json("i.jsonl", "{'id':1}\n{'id':2}\n{'id':'1'}");
    assert_refused(SOURCE("i.jsonl"), "i.jsonl:3: the id '1' is repeated from i.jsonl:1");
    write_json("i.jsonl", "{'answer':1}\n{'question':2}");
    assert_refused(SOURCE("i.jsonl"), "i.jsonl:2: no field 'answer'");
}
END_TEST

/* 6 MB, in which item N has the answer N. */
#define WRITE_LARGE                                                                                \
    "seq 0 5999 | awk '{printf \"{\\\"answer\\\":\\\"%%d\\\",\\\"x\\\":\\\"%%1000s\\\"}\\n\", "    \
    "$1, \"\"}' > i.jsonl"

static bool check_answer(void *seen, const struct item *item, GError **error) {
    (void)error;
    g_autofree char *expected = g_strdup_printf("%zu", (*(size_t *)seen)++);
    return g_str_equal(item->row.fields[TM_REFERENCE]->text, expected);
}

static const char *const large_files[] = {"i.jsonl", "i.jsonl.gz"};

START_TEST(large_items_are_read_again_from_disk) {
    outcome_free(shell(WRITE_LARGE "; gzip -1k i.jsonl"));
    g_autoptr(items) set = try_load(SOURCE(large_files[_i]), 10, NULL);
    const char *early = items_id(set, 9);
    ck_assert_uint_eq(items_count(set), 10);
    ck_assert(!items_are_indexed(set) && items_index(set, 0, NULL) && items_are_indexed(set));
    ck_assert_str_eq(early, "9");
    size_t seen = 0;
    ck_assert(items_each(set, check_answer, &seen, NULL));
    ck_assert_uint_eq(seen, 6000);
    assert_cell(set, 17, TM_REFERENCE, "17");
}
END_TEST

START_TEST(a_large_file_that_is_written_over_is_an_error) {
    outcome_free(shell(WRITE_LARGE "; touch -d yesterday i.jsonl"));
    g_autoptr(items) set = load(SOURCE("i.jsonl"));
    outcome_free(shell("tr 1 2 < i.jsonl > other; cat other > i.jsonl"));
    g_auto(arena) memory = {0};
    g_autoptr(GError) error = NULL;
    struct item item;
    ck_assert(!items_read(set, 1, &memory, &item, &error));
    assert_contains(error->message, "i.jsonl changed while it was being read");
}
END_TEST

#define SERVED "{\"answer\":\"a\"}\n"

/* Answers two requests, and no more. */
static void *serve(void *listener) {
    static const char reply[] = "HTTP/1.0 200 OK\r\n\r\n" SERVED;
    for (int i = 0; i < 2; i++) {
        char request[4096];
        int peer = accept(*(int *)listener, NULL, NULL);
        ck_assert(read(peer, request, sizeof request) > 0);
        ck_assert(write(peer, reply, sizeof reply - 1) > 0);
        close(peer);
    }
    close(*(int *)listener);
    return NULL;
}

START_TEST(data_is_downloaded_once_and_checked) {
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, true);
    g_setenv("no_proxy", "127.0.0.1", true);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 2) == 0);
    ck_assert(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    pthread_t server;
    pthread_create(&server, NULL, serve, &listener);
    g_autofree char *url =
        g_strdup_printf("http://127.0.0.1:%d/i.jsonl?v=1", ntohs(address.sin_port));
    g_autofree char *right = g_compute_checksum_for_string(G_CHECKSUM_SHA256, SERVED, -1);
    g_autofree char *wrong = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "other", -1);

    assert_refused(SOURCE(NULL, url, wrong), "but the task expects");
    g_autoptr(outcome) left = shell("find cache -type f");
    ck_assert_str_eq(left->out, "");
    g_autoptr(items) fetched = load(SOURCE(NULL, url, right));
    assert_cell(fetched, 0, TM_REFERENCE, "a");
    pthread_join(server, NULL);
    g_autoptr(items) cached = load(SOURCE(NULL, url, right));
    assert_cell(cached, 0, TM_REFERENCE, "a");
    assert_refused(SOURCE(NULL, url), "needs `sha256`");
    assert_refused(SOURCE(NULL, "file:i.jsonl"), "must start with https://");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, items_are_found_by_any_spelling_of_their_id);
    tcase_add_test(tests, a_digest_follows_content_and_not_format);
    tcase_add_test(tests, a_folder_of_tables_without_headers);
    tcase_add_test(tests, a_folder_is_its_files_of_one_split);
    tcase_add_test(tests, a_folder_stands_in_for_a_list_of_sources);
    tcase_add_test(tests, too_many_outputs_for_one_item_are_explained);
    tcase_add_test(tests, a_range_of_ids_chooses_items);
    tcase_add_test(tests, bad_items_are_refused);
    tcase_add_loop_test(tests, large_items_are_read_again_from_disk, 0, G_N_ELEMENTS(large_files));
    tcase_add_test(tests, a_large_file_that_is_written_over_is_an_error);
    tcase_add_test(tests, data_is_downloaded_once_and_checked);
}
