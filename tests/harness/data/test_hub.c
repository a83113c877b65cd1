/* Data from the hub and from plain addresses, against servers on loopback. */
#include "support/fake_hub.h"
#include "support/fake_task.h"
#include "support/quiz.h"

#define OLD "1111111111111111111111111111111111111111"
#define NEW "2222222222222222222222222222222222222222"
#define SET "hf://datasets/lab/quiz"
#define AT(commit) "hub/lab/quiz/" commit "/"
#define CLIENT ".cache/huggingface/hub/datasets--lab--quiz/"

#define ROWS "{\"answer\":\"a\"}\n{\"answer\":\"b\"}\n"
/* Of ROWS, by sha256sum and git hash-object. */
#define ROWS_SHA256 "c0c76fee22c8bdde4e95f1d8dcc3a01783a28de33a3dc603b6bc520373da46e7"
#define ROWS_GIT_HASH "34fb5eba26e165d96a61107e990bf07ef3c5e75f"

/* The data set lab/quiz, and a task that prints each item's answer as its prompt. */
static fake_hub *start_hub(void) {
    write_file(AT(OLD) "test.jsonl", "{\"answer\":\"old\"}\n");
    write_file(AT(NEW) "test.jsonl", ROWS);
    write_file(AT(NEW) "README.md", "# Quiz\n");
    write_file(AT(NEW) "parts/test-00000-of-00002.jsonl", "{\"answer\":\"p\"}\n");
    write_file(AT(NEW) "parts/test-00001-of-00002.jsonl", "{\"answer\":\"q\"}\n");
    write_file(AT(NEW) "parts/dataset_info.json", "{}");
    write_file(AT(NEW) "de/test.csv", "answer\nja\n");
    write_file(AT(NEW) "de/train.csv", "answer\nnein\n");
    write_file(AT(NEW) "fr/test.csv", "answer\noui\n");
    write_file(AT(NEW) "odd/a b#é.csv", "answer\nodd\n");
    write_file("hub/lab/quiz/main", NEW);
    write_file("hub/lab/quiz/v1", OLD);
    write_file("hub/lab/quiz/refs/pr/1", OLD);
    write_file("hub/lab/quiz/team/draft", OLD);
    outcome_free(shell("gzip -nk " AT(NEW) "test.jsonl"));
    write_file("t.yaml", "prompt: '{{answer}}'\nmetrics: [exact_match]\n");
    write_file("ab.txt", "a\nb\n");
    fake_hub *hub = fake_hub_start("hub");
    g_setenv("HF_ENDPOINT", fake_server_url(hub->site), true);
    g_setenv("no_proxy", "127.0.0.1", true);
    g_unsetenv("HF_HUB_OFFLINE");
    return hub;
}

#define ASK "assay run t.yaml --model m --write-batch - "

/* Asserts the prompts, with a space after each. */
static void assert_read(const char *options, const char *expected) {
    g_autoptr(outcome) done =
        shell(ASK "%s > batch && sed -E 's/.*\"content\":\"([^\"]*)\".*/\\1/' "
                  "batch | tr '\\n' ' '",
              options);
    ck_assert_msg(done->status == 0, "%s: %s", options, done->err);
    ck_assert_str_eq(done->out, expected);
}

static void write_task(const char *data) {
    g_autofree char *text =
        g_strdup_printf("data: %s\nprompt: '{{answer}}'\nmetrics: [exact_match]\n", data);
    write_file("t.yaml", text);
}

/* How many of the requests since the last count have this in their head. */
static size_t count_requests(fake_server *server, const char *part) {
    g_autoptr(json_t) requests = fake_server_requests(server);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(requests); i++)
        count += strstr(json_text_at(json_array_get(requests, i), "head"), part) != NULL;
    return count;
}

static void assert_nothing_kept(void) {
    g_autoptr(outcome) left = shell("find .cache/assay -maxdepth 1 -type f");
    ck_assert_str_eq(left->out, "");
}

static const char *const addresses[][2] = {
    {"/test.jsonl", "a b "},
    {"/test.jsonl.gz", "a b "},
    {"@v1/test.jsonl", "old "},
    {"@" OLD "/test.jsonl", "old "},
    {"@refs/pr/1/test.jsonl", "old "},
    {"@team%2Fdraft/test.jsonl", "old "},
    {"/parts", "p q "},
    {"/parts/", "p q "},
    {"/parts/test-*", "p q "},
    {"/*/test.csv", "ja oui "},
    {"/**/test*.jsonl", "p q a b "},
    {"/de/t[e]??.csv", "ja "},
    {"/odd/a b#é.csv", "odd "},
};

START_TEST(an_address_names_a_file_a_folder_or_a_pattern) {
    g_autoptr(fake_hub) hub = start_hub();
    g_autofree char *options = g_strdup_printf("--data '" SET "%s'", addresses[_i][0]);
    assert_read(options, addresses[_i][1]);
    g_setenv("HF_HUB_OFFLINE", "1", true);
    count_requests(hub->site, "");
    assert_read(options, addresses[_i][1]);
    ck_assert_uint_eq(count_requests(hub->site, ""), 0);
}
END_TEST

static const char *const mistakes[][2] = {
    {SET, "is a whole data set; name a file or a pattern, such as:\n  " SET "/"},
    {SET "/", "is a whole data set"},
    {SET "@v1", "such as:\n  " SET "@v1/test.jsonl\n"},
    {SET "@v1/tset.jsonl",
     "names no file; name a file or a pattern, such as:\n  " SET "@v1/test.jsonl"},
    {SET "/none/*.csv", "names no file"},
    {SET "/de",
     "several splits or formats; name a file or a pattern, such as:\n  " SET "/de/test.csv"},
    {SET "@v9/test.jsonl", "lab/quiz has no branch, tag or commit 'v9'"},
    {SET "@3333333333333333333333333333333333333333/test.jsonl", "no branch, tag or commit '3333"},
    {"hf://datasets/lab/other/test.jsonl",
     "no data set lab/other (HTTP status 401); check its name"},
    {"hf://lab/quiz/test.jsonl", "which is hf://datasets/OWNER/NAME[@REVISION]/PATH"},
    {"hf://datasets/quiz", "is no address of a data set"},
    {SET "/../other/test.jsonl", "is no address of a data set"},
    {SET "@%zz/test.jsonl", "is no address of a data set"},
    {"http://127.0.0.1/test.jsonl", "needs `sha256`"},
};

START_TEST(a_mistaken_address_is_explained) {
    g_autoptr(fake_hub) hub = start_hub();
    g_autofree char *command = g_strdup_printf(ASK "--data '%s'", mistakes[_i][0]);
    assert_fails(command, 2, mistakes[_i][1]);
    ck_assert_uint_eq(count_requests(hub->site, "/resolve/"), 0);
}
END_TEST

START_TEST(a_run_records_the_commit_and_shares_a_board_with_the_same_file) {
    g_autoptr(fake_hub) hub = start_hub();
    g_autoptr(json_t) record = shell_json("assay run t.yaml --data " SET
                                          "/test.jsonl --outputs ab.txt >&2; tr -d '\\n' < $(echo "
                                          "results/t/*/run.json)");
    assert_json_at(record, "data.downloads",
                   "[{'url':'" SET "@" NEW "/test.jsonl','sha256':'" ROWS_SHA256 "'}]");
    g_autoptr(outcome) local =
        shell("assay run t.yaml --data " AT(NEW) "test.jsonl --outputs b=ab.txt");
    assert_contains(local->out, "1  ab");
    assert_contains(local->out, "1  b");
}
END_TEST

START_TEST(a_branch_is_followed_and_a_commit_is_asked_for_once) {
    g_autoptr(fake_hub) hub = start_hub();
    assert_read("--data " SET "/test.jsonl", "a b ");
    write_file("hub/lab/quiz/main", OLD);
    assert_read("--data " SET "/test.jsonl", "old ");
    count_requests(hub->site, "");
    assert_read("--data " SET "@" NEW "/test.jsonl", "a b ");
    ck_assert_uint_eq(count_requests(hub->site, ""), 0);

    hub->busy = 100;
    assert_fails(ASK "--data " SET "/test.jsonl", 0, "is taken to be at " OLD);
    assert_fails(ASK "--data " SET "@v1/test.jsonl", 1, "in no cache, and the hub cannot be asked");
}
END_TEST

START_TEST(a_task_pins_its_files_by_their_hashes) {
    g_autoptr(fake_hub) hub = start_hub();
    write_task("{url: '" SET "@" NEW "/test.jsonl', sha256: '" ROWS_SHA256 "'}");
    assert_read("", "a b ");
    ck_assert_uint_eq(count_requests(hub->site, ""), 1);
    write_task("{url: '" SET "@v1/test.jsonl', sha256: 'f" ROWS_GIT_HASH
               "00000000000000000000000'}");
    assert_fails(ASK, 1, "but the task expects f" ROWS_GIT_HASH);
    write_task("{url: '" SET "/*.jsonl', sha256: '" ROWS_SHA256 "'}");
    assert_fails(ASK, 2, "`sha256` is for one file");
    write_task("{url: '" SET "/gone.jsonl', sha256: 'f" ROWS_GIT_HASH "00000000000000000000000'}");
    assert_fails(ASK, 2, "has no file gone.jsonl");
}
END_TEST

START_TEST(files_are_named_for_groups_and_expressions) {
    g_autoptr(fake_hub) hub = start_hub();
    write_task("{url: '" SET "/*/test.csv', fields: {answer: '$file + .answer'}}");
    assert_read("", "deja froui ");
    g_autoptr(json_t) summary = shell_json("printf 'deja\\nno\\n' | assay run t.yaml --outputs - "
                                           "--group-field file --json");
    assert_json_at(summary, "groups.de.metrics.exact_match.value", "1");
    write_task("{url: '" SET "', files: 'de/t*.csv', fields: {answer: $file}}");
    assert_read("", "est rain ");
    write_task("['" SET "/de/train.csv', {url: '" SET "/test.jsonl', sha256: '" ROWS_SHA256 "'}]");
    assert_read("", "nein a b ");
}
END_TEST

START_TEST(outputs_references_and_examples_may_be_on_the_hub) {
    g_autoptr(fake_hub) hub = start_hub();
    g_autoptr(json_t) summary = shell_json("assay score -p " SET "/test.jsonl.gz -r " SET
                                           "/parts -r " SET "/test.jsonl -m exact_match --json");
    assert_json_at(summary, "metrics.exact_match.value", "1");
    assert_fails("assay score -p " SET "/parts -r ab.txt", 2,
                 "is 2 files, and only one can be read");
    write_task(SET "/de/test.csv\nfewshot: {count: 1, data: " SET "/de/train.csv}");
    assert_succeeds(ASK "| grep nein");
}
END_TEST

START_TEST(content_that_is_not_as_promised_is_not_kept) {
    g_autoptr(fake_hub) hub = start_hub();
    hub->corrupts = true;
    assert_fails(ASK "--data " SET "/test.jsonl", 1, "but the hub expects " ROWS_GIT_HASH);
    assert_fails(ASK "--data " SET "/test.jsonl.gz", 1, "has the SHA-256 ");
    write_file(AT(NEW) "test.jsonl", ROWS ROWS);
    assert_fails(ASK "--data " SET "/test.jsonl", 1, "larger than the hub says");
    assert_nothing_kept();
}
END_TEST

static const char *const tokens[] = {
    "export HF_TOKEN=" FAKE_HUB_TOKEN " HUGGING_FACE_HUB_TOKEN=other",
    "export HF_TOKEN= HUGGING_FACE_HUB_TOKEN=" FAKE_HUB_TOKEN,
    "mkdir -p .cache/huggingface; printf '" FAKE_HUB_TOKEN "\\r\\n' > .cache/huggingface/token",
    "export HF_HOME=hub; echo " FAKE_HUB_TOKEN " > hub/token",
    "export HOME=$PWD HF_TOKEN_PATH='~/secret'; echo ' " FAKE_HUB_TOKEN "' > secret",
};

START_TEST(the_token_goes_to_the_hub_alone) {
    g_autoptr(fake_hub) hub = start_hub();
    write_file("hub/lab/quiz/private", "");
    g_autoptr(outcome) done =
        shell("%s; assay run t.yaml --data " SET "/test.jsonl.gz --outputs "
              "ab.txt > log 2>&1 && ! grep -r hf_made log results .cache/assay",
              tokens[_i]);
    ck_assert_int_eq(done->status, 0);
    ck_assert_uint_eq(count_requests(hub->site, "/resolve/"), 1);
    g_autoptr(json_t) sent = fake_server_requests(hub->store);
    ck_assert_uint_eq(json_array_size(sent), 1);
    ck_assert_ptr_null(strstr(json_text_at(sent, "0.head"), "hf_made"));
}
END_TEST

START_TEST(a_gated_set_says_where_to_accept_its_terms) {
    g_autoptr(fake_hub) hub = start_hub();
    write_file("hub/lab/quiz/gated", "");
    hub->hides_lfs = _i;
    g_autofree char *terms =
        g_strdup_printf("accept its terms at %s/datasets/lab/quiz, and then set "
                        "HF_TOKEN",
                        fake_server_url(hub->site));
    assert_fails(ASK "--data " SET "/test.jsonl.gz", 2, terms);
    assert_fails("HF_TOKEN=other " ASK "--data " SET "/test.jsonl", 2,
                 "with the account of your token");
    g_setenv("HF_TOKEN", FAKE_HUB_TOKEN, true);
    assert_fails("HF_HUB_DISABLE_IMPLICIT_TOKEN=1 " ASK "--data " SET "/test.jsonl", 2, terms);
    assert_nothing_kept();
    assert_read("--data " SET "/test.jsonl.gz", "a b ");
}
END_TEST

START_TEST(the_clients_cache_is_read_and_never_written) {
    g_autoptr(fake_hub) hub = start_hub();
    write_file(CLIENT "blobs/" ROWS_GIT_HASH, ROWS);
    write_file(CLIENT "refs/main", NEW);
    write_file(CLIENT "snapshots/" NEW "/parts/test-00000-of-00002.jsonl", "{\"answer\":\"p\"}\n");
    write_file(CLIENT "snapshots/" NEW "/de/test.csv", "answer\nja\n");
    assert_succeeds("ln -s ../../blobs/" ROWS_GIT_HASH " " CLIENT "snapshots/" NEW "/test.jsonl");
    g_setenv("HF_HUB_OFFLINE", "TRUE", true);
    assert_read("--data " SET "/test.jsonl", "a b ");
    assert_fails(ASK "--data " SET "/fr/test.csv", 1, "in no cache, and HF_HUB_OFFLINE is set");
    /* The client may have only a part of what a pattern names. */
    assert_fails(ASK "--data '" SET "/*/test.csv'", 1,
                 "cannot tell whether the cache has every file");
    assert_fails(ASK "--data " SET "/parts", 1, "cannot tell whether the cache has every file");
    write_file(CLIENT "snapshots/" NEW "/parts/test-00001-of-00002.jsonl", "{\"answer\":\"q\"}\n");
    assert_read("--data " SET "/parts", "p q ");
    ck_assert_uint_eq(count_requests(hub->site, ""), 0);

    g_unsetenv("HF_HUB_OFFLINE");
    assert_read("--data " SET "/test.jsonl", "a b ");
    ck_assert_uint_eq(count_requests(hub->site, "/resolve/"), 0);
    write_file(CLIENT "blobs/" ROWS_GIT_HASH, "{\"answer\":\"edited\"}\n");
    assert_succeeds("cp -a .cache/huggingface before");
    assert_read("--data " SET "/test.jsonl", "a b ");
    assert_succeeds("diff -r before .cache/huggingface");
}
END_TEST

START_TEST(a_busy_hub_is_asked_again) {
    g_autoptr(fake_hub) hub = start_hub();
    hub->busy = 5;
    assert_read("--data " SET "/test.jsonl", "a b ");
}
END_TEST

/* A task whose data is ROWS, from the hub or else from a plain address. */
static fake_server *write_download(fake_hub *hub, bool plain) {
    g_autofree char *data =
        g_strdup_printf("{url: '%s/lab/quiz/" NEW "/test.jsonl', sha256: '" ROWS_SHA256 "'}",
                        fake_server_url(hub->store));
    write_task(plain ? data : SET "/test.jsonl");
    return plain ? hub->store : hub->site;
}

START_TEST(a_download_goes_on_from_where_it_was_cut_off) {
    g_autoptr(fake_hub) hub = start_hub();
    fake_server *server = write_download(hub, _i);
    hub->cut_after = 3;
    hub->cuts_left = 7;
    assert_fails(ASK, _i ? 1 : 2, "HTTP status 403");
    ck_assert_uint_eq(count_requests(server, "Range: bytes="), 7);
    hub->cut_after = 0;
    assert_fails(ASK, 0, "resuming after 21");
    ck_assert_uint_eq(count_requests(server, "Range: bytes=21-"), 1);
    assert_read("", "a b ");
}
END_TEST

static const struct {
    const char *part;
    bool no_ranges;
} leftovers[] = {{"{\"an", true}, {"junk"}, {ROWS}, {ROWS "and more"}, {ROWS ROWS, true}};

START_TEST(whatever_was_left_of_a_download_gives_the_right_file) {
    g_autoptr(fake_hub) hub = start_hub();
    write_download(hub, true);
    write_file(".cache/assay/" ROWS_SHA256 "-test.jsonl.part", leftovers[_i].part);
    hub->no_ranges = leftovers[_i].no_ranges;
    assert_read("", "a b ");
    assert_succeeds(
        "cmp .cache/assay/*test.jsonl " AT(NEW) "test.jsonl && ! ls .cache/assay/*.part");
}
END_TEST

START_TEST(shards_that_start_together_download_once) {
    g_autoptr(fake_hub) hub = start_hub();
    fake_server *server = write_download(hub, _i);
    hub->delay_ms = 200;
    assert_succeeds("seq 6 | xargs -P6 -I@ sh -c '" ASK "> @.batch' && "
                    "test $(cat *.batch | wc -l) = 12 && ! ls .cache/assay/*.part");
    ck_assert_uint_eq(count_requests(server, NEW "/test.jsonl"), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_address_names_a_file_a_folder_or_a_pattern, 0,
                        G_N_ELEMENTS(addresses));
    tcase_add_loop_test(tests, a_mistaken_address_is_explained, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, a_run_records_the_commit_and_shares_a_board_with_the_same_file);
    tcase_add_test(tests, a_branch_is_followed_and_a_commit_is_asked_for_once);
    tcase_add_test(tests, a_task_pins_its_files_by_their_hashes);
    tcase_add_test(tests, files_are_named_for_groups_and_expressions);
    tcase_add_test(tests, outputs_references_and_examples_may_be_on_the_hub);
    tcase_add_test(tests, content_that_is_not_as_promised_is_not_kept);
    tcase_add_loop_test(tests, the_token_goes_to_the_hub_alone, 0, G_N_ELEMENTS(tokens));
    tcase_add_loop_test(tests, a_gated_set_says_where_to_accept_its_terms, 0, 2);
    tcase_add_test(tests, the_clients_cache_is_read_and_never_written);
    tcase_add_test(tests, a_busy_hub_is_asked_again);
    tcase_add_loop_test(tests, a_download_goes_on_from_where_it_was_cut_off, 0, 2);
    tcase_add_loop_test(tests, whatever_was_left_of_a_download_gives_the_right_file, 0,
                        G_N_ELEMENTS(leftovers));
    tcase_add_loop_test(tests, shards_that_start_together_download_once, 0, 2);
}
