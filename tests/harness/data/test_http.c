/* A download over TLS, from OpenSSL's own small server on a loopback port. */
#include "support/test.h"

#include <stdio.h>

#define ITEM "{\"q\": \"a\", \"answer\": \"a\"}\n"

/* The server's process ends with the command. */
static outcome *download(const char *before) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, ITEM, -1);
    return shell("rm -rf cache said; openssl s_server -WWW -accept 127.0.0.1:0 -cert cert.pem "
                 "-key key.pem >said 2>&1 & trap \"kill $!\" EXIT; "
                 "until grep -qs ACCEPT said; do kill -0 $! || exit 99; sleep 0.02; done; "
                 "printf 'name: t\\nprompt: \"{{q}}\"\\nmetrics: [exact_match]\\ndata: {url: "
                 "\"https://%%s/items.jsonl\", sha256: \"%s\"}\\n' $(sed -n 's/ACCEPT //p' said) "
                 ">t.yaml; unset SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE; "
                 "no_proxy=127.0.0.1 "
                 "XDG_CACHE_HOME=$PWD/cache %s assay run t.yaml --outputs answers.txt",
                 digest, before);
}

static void make_authority(void) {
    need_command("openssl version");
    write_file("items.jsonl", ITEM);
    write_file("answers.txt", "a\n");
    g_autoptr(outcome) made =
        shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
              "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem && "
              "mkdir trusted etc && cp cert.pem trusted && openssl rehash trusted");
    ck_assert_msg(made->status == 0, "%s", made->err);
}

static void assert_trusted(const char *before, bool trusted) {
    g_autoptr(outcome) done = download(before);
    ck_assert_msg(done->status == !trusted, "%s: %s", before, done->err);
    if (!trusted)
        assert_contains(done->err, "SSL_CERT_FILE can name");
}

static const struct {
    const char *variables;
    bool trusted;
} environments[] = {
    {"SSL_CERT_FILE=", false},
    {"SSL_CERT_FILE=cert.pem", true},
    {"SSL_CERT_DIR=absent:trusted", true},
    {"REQUESTS_CA_BUNDLE=cert.pem", true},
    {"REQUESTS_CA_BUNDLE=trusted", true},
    {"CURL_CA_BUNDLE=cert.pem", true},
    {"SSL_CERT_FILE=absent CURL_CA_BUNDLE=cert.pem", false},
};

START_TEST(a_download_trusts_the_authority_that_the_environment_names) {
    make_authority();
    assert_trusted(environments[_i].variables, environments[_i].trusted);
}
END_TEST

/* Runs a command with the test's own `etc` as /etc. */
#define WITH_OWN_ETC "unshare -rm sh -c 'mount --bind etc /etc && exec \"$@\"' sh"

static const char *const layouts[] = {
    "etc/ssl/certs/ca-certificates.crt", /* Debian */
    "etc/pki/tls/certs/ca-bundle.crt",   /* Red Hat */
    "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "etc/ssl/ca-bundle.pem", /* SUSE */
    "etc/ssl/cert.pem",      /* Alpine */
};

START_TEST(a_download_trusts_the_authorities_of_each_kind_of_system) {
    need_command("unshare -rm mount --bind /etc /etc");
    make_authority();
    g_autofree char *authority = read_file("cert.pem");
    write_file(layouts[_i], authority);
    assert_trusted(WITH_OWN_ETC, true);
}
END_TEST

START_TEST(a_system_without_authorities_trusts_only_those_that_are_named) {
    need_command("unshare -rm mount --bind /etc /etc");
    make_authority();
    assert_trusted(WITH_OWN_ETC, false);
    assert_trusted("SSL_CERT_DIR=trusted " WITH_OWN_ETC, true);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_download_trusts_the_authority_that_the_environment_names, 0,
                        G_N_ELEMENTS(environments));
    tcase_add_loop_test(tests, a_download_trusts_the_authorities_of_each_kind_of_system, 0,
                        G_N_ELEMENTS(layouts));
    tcase_add_test(tests, a_system_without_authorities_trusts_only_those_that_are_named);
}
