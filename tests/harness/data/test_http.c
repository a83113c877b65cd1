/* A download over TLS, from OpenSSL's own small server on a loopback port. */
#include "support/test.h"

#define ITEM "{\"q\": \"a\", \"answer\": \"a\"}\n"

/* The server's process ends with the command. */
static outcome *download(const char *environment) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, ITEM, -1);
    return shell("rm -rf cache said; openssl s_server -WWW -accept 127.0.0.1:0 -cert cert.pem "
                 "-key key.pem >said 2>&1 & trap \"kill $!\" EXIT; "
                 "until grep -qs ACCEPT said; do kill -0 $! || exit 99; sleep 0.02; done; "
                 "printf 'name: t\\nprompt: \"{{q}}\"\\nmetrics: [exact_match]\\ndata: {url: "
                 "\"https://%%s/items.jsonl\", sha256: \"%s\"}\\n' $(sed -n 's/ACCEPT //p' said) "
                 ">t.yaml; unset SSL_CERT_FILE SSL_CERT_DIR; no_proxy=127.0.0.1 "
                 "XDG_CACHE_HOME=$PWD/cache %s assay run t.yaml --outputs answers.txt",
                 digest, environment);
}

START_TEST(a_download_trusts_the_authority_that_the_environment_names) {
    write_file("items.jsonl", ITEM);
    write_file("answers.txt", "a\n");
    g_autoptr(outcome) made =
        shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
              "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem && "
              "mkdir trusted && cp cert.pem trusted && openssl rehash trusted");
    ck_assert_msg(made->status == 0, "%s", made->err);
    g_autoptr(outcome) refused = download("SSL_CERT_FILE=");
    ck_assert_int_eq(refused->status, 1);
    assert_contains(refused->err, "SSL_CERT_FILE can name");
    g_autoptr(outcome) by_file = download("SSL_CERT_FILE=cert.pem");
    ck_assert_msg(by_file->status == 0, "%s", by_file->err);
    g_autoptr(outcome) by_folder = download("SSL_CERT_DIR=trusted");
    ck_assert_msg(by_folder->status == 0, "%s", by_folder->err);
}
END_TEST

void add_tests(TCase *tests) {
    g_autofree char *openssl = g_find_program_in_path("openssl");
    if (openssl)
        tcase_add_test(tests, a_download_trusts_the_authority_that_the_environment_names);
}
