/* A prompt that the server cut is an error, whatever it is written in; a whole one never is. */
#include "model/generation/cut_prompt.h"
#include "support/fake_task.h"

enum { TURN_TOKENS = 4, KEPT_TOKENS = 5 };

/* It cuts as Ollama does. A token is three bytes, which is one Chinese character. */
struct small_server {
    size_t context;
    const char *fingerprint;
    bool counts_words; /* in place of tokens, as a careless gateway may */
};

static size_t count_turn(const struct small_server *self, const json_t *message) {
    const char *text = json_text_at(message, "content");
    size_t words = 1;
    for (const char *at = text; *at; at++)
        words += *at == ' ';
    return TURN_TOKENS + (self->counts_words ? words : strlen(text) / 3);
}

static void read_what_fits(struct fake_call *call, void *context) {
    const struct small_server *self = context;
    const json_t *messages = json_at(call->body, "messages");
    size_t first = json_array_size(messages) - 1;
    size_t tokens = count_turn(self, json_array_get(messages, first));
    while (first > 0 &&
           tokens + count_turn(self, json_array_get(messages, first - 1)) <= self->context)
        tokens += count_turn(self, json_array_get(messages, --first));
    if (tokens > self->context)
        tokens = self->context - (self->context - KEPT_TOKENS) / 2;
    fake_answer(call, (struct fake_answer){
                          .text = "1", .prompt_tokens = tokens, .fingerprint = self->fingerprint});
}

static const char *const styles[] = {
    "The quick brown fox jumps over a lazy dog. ",
    "for(row=first;row<count;row++){total+=values[row]*weight;}\n",
    "{\"number\":17,\"tags\":[\"green\",\"round\"],\"ripe\":true},",
    "今天的天气很好，我们去公园散步吧。",
    "วันนี้อากาศดีมาก",
    "0123456789",
};

/* One item, after `shots` examples, whose questions come to about so many tokens in all. */
static void write_long_task(const char *style, size_t tokens, size_t shots) {
    g_autoptr(GString) question = g_string_new(NULL), rows = g_string_new(NULL);
    while (question->len / 3 < tokens / (shots + 1))
        g_string_append(question, style);
    for (size_t i = 0; i <= shots; i++) {
        g_autoptr(json_t) row =
            json_pack("{so ss}", "q", json_sprintf("%zu%s", i, question->str), "answer", "1");
        json_append_line(rows, row);
        if (i == 0) {
            write_file("long.jsonl", rows->str);
            g_string_truncate(rows, 0);
        }
    }
    write_file("shots.jsonl", rows->str);
    g_autofree char *task = g_strconcat("name: long\ndata: long.jsonl\nprompt: \"{{q}}\"\n"
                                        "metrics: [exact_match]\n",
                                        shots ? "fewshot: {data: shots.jsonl}\n" : NULL, NULL);
    write_file("long.yaml", task);
}

/* Returns how many requests it took. */
static size_t assert_read(struct small_server small, size_t shots, const char *more, bool is_cut) {
    g_autoptr(fake_server) server = fake_server_start(read_what_fits, &small, true);
    g_autofree char *options =
        shots ? g_strdup_printf("--num-fewshot %zu %s", shots, more) : g_strdup(more);
    if (is_cut) {
        fake_run_fails(server, "long.yaml", options, 3, "give it a larger context");
    } else {
        g_autoptr(json_t) summary = fake_run(server, "long.yaml", options);
        assert_json_at(summary, "metrics.exact_match.value", "1");
    }
    return fake_request_count(server);
}

START_TEST(a_cut_is_noticed_in_any_style) {
    const char *style = styles[_i / 2], *fingerprint = _i % 2 ? "fp_ollama" : NULL;
    struct small_server small = {4096, fingerprint};
    write_long_task(style, 4200, 0);
    ck_assert_uint_eq(assert_read(small, 0, "", true), 3);
    ck_assert_uint_eq(assert_read(small, 0, "--stream", true), 3);
    /* Only the first of the ten examples is lost. */
    write_long_task(style, 4200, 10);
    ck_assert_uint_eq(assert_read(small, 10, "", true), 3);
}
END_TEST

START_TEST(a_prompt_that_fits_is_asked_once) {
    for (size_t shots = 0; shots <= 10; shots += 10) {
        write_long_task(styles[_i], 2300, shots);
        ck_assert_uint_eq(assert_read((struct small_server){4096, "fp_ollama"}, shots, "", false),
                          1);
    }
}
END_TEST

START_TEST(a_whole_prompt_that_looks_cut_is_kept) {
    write_long_task("ab ", 2051 - TURN_TOKENS, 0);
    ck_assert_uint_eq(assert_read((struct small_server){4096, "fp_ollama"}, 0, "", false), 2);
    g_autoptr(json_t) stored = stored_outputs();
    assert_json_at(stored, "0.prediction", "'1'");
    ck_assert_ptr_null(json_at(stored, "0.partial"));
    /* The test is paid for too, and has 64 bytes more. */
    assert_json_at(stored, "0.usage.input_tokens", "4123");

    write_long_task("a=b[1]+c[2]; ", 3000, 0);
    ck_assert_uint_eq(assert_read((struct small_server){4096, NULL, true}, 0, "", false), 2);
}
END_TEST

START_TEST(turns_that_are_dropped_leaving_a_short_question_are_noticed) {
    write_long_task(styles[0], 1500, 4);
    assert_read((struct small_server){400, "fp_ollama"}, 4, "--stream", true);
}
END_TEST

START_TEST(a_paid_server_is_not_tested_for_a_count_that_is_believable) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 1900; i++)
        g_string_append(text, " word");
    g_autoptr(json_t) request = json_pack("{ss}", "prompt", text->str);
    struct token_counts seen = {0};
    ck_assert(!cut_suspected(&seen, request, (struct token_count){10}).strength);
    for (size_t tokens = 1900; tokens < 5000; tokens++)
        ck_assert(!cut_suspected(&seen, request, (struct token_count){tokens}).strength);
    /* A thrifty tokeniser is tested once. */
    struct suspicion first = cut_suspected(&seen, request, (struct token_count){1200});
    ck_assert(first.strength && !cut_confirmed(&seen, first, 1200 + 16));
    ck_assert(!cut_suspected(&seen, request, (struct token_count){1100}).strength);
    ck_assert(cut_suspected(&seen, request, (struct token_count){600}).strength);
}
END_TEST

START_TEST(the_fewest_tokens_are_counted_by_hand) {
    static const struct {
        const char *text;
        size_t tokens;
    } texts[] = {{"", 0},        {"a  b\n\nc", 3}, {"Hello, world!", 4}, {"self.x", 2},
                 {"1234567", 3}, {"f(x)==[1]", 5}, {"今天天气。", 3},    {"да нет", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_uint_eq(fewest_tokens(texts[i].text, strlen(texts[i].text)), texts[i].tokens);
}
END_TEST

START_TEST(a_context_of_an_unusual_size_is_noticed) {
    struct small_server small = {_i ? 3000 : 6144, "fp_ollama"};
    write_long_task(styles[0], small.context + 50, 10);
    assert_read(small, 10, "", true);
    write_long_task("internationalisation ", small.context + 50, 0);
    assert_read(small, 0, "", true);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_context_of_an_unusual_size_is_noticed, 0, 2);
    tcase_add_loop_test(tests, a_cut_is_noticed_in_any_style, 0, 2 * G_N_ELEMENTS(styles));
    tcase_add_loop_test(tests, a_prompt_that_fits_is_asked_once, 0, G_N_ELEMENTS(styles));
    tcase_add_test(tests, a_whole_prompt_that_looks_cut_is_kept);
    tcase_add_test(tests, turns_that_are_dropped_leaving_a_short_question_are_noticed);
    tcase_add_test(tests, a_paid_server_is_not_tested_for_a_count_that_is_believable);
    tcase_add_test(tests, the_fewest_tokens_are_counted_by_hand);
}
