/* Values worked out by hand, published as examples, or given by the reference tools. */
#include "support/text_scores.h"

#include "base/bounds.h"

#include <math.h>

#define ALWAYS(value) value, value

/* Google's Machine Learning Glossary has these two pairs. */
#define LEARN "I want to learn plenty of things."
#define UNDERSTAND "I want to understand a wide variety of things."
#define MARS_PREDICTION                                                                            \
    "Mars has a dry surface. However, the vast majority of water is underground."
#define MARS_REFERENCE "The surface of Mars is dry. Nearly all the water is deep underground."

static const struct {
    const char *metric, *prediction, *reference;
    double precision, recall;
} overlaps[] = {
    {"rouge2", LEARN, UNDERSTAND, 3. / 6, 3. / 8},
    {"rougeL", LEARN, UNDERSTAND, 5. / 7, 5. / 9},
    /* The glossary's own sum misses "the" in the second sentences. */
    {"rougeLmean", MARS_PREDICTION, MARS_REFERENCE, (2. / 5 + 4. / 8) / 2, (2. / 6 + 4. / 7) / 2},
    {"rougeS", "White billowing clouds", "White clouds", 1. / 3, 1},
    {"rougeS0", "White billowing clouds", "White clouds", 0, 0},
    {"rougeS1", "a x x b a x b", "a b", 1. / 11, 1},
    {"rougeLmean", "a b", "a b\nc d", 1, 0.5},
    {"rougeLsum", "b a\na", "a b", 1. / 3, 0.5}, /* the other way to break ties finds two */
    {"rougeLsum", "a b", "a b\na b", 1, 0.5},
    {"rouge1", "the the the", "the cat", 1. / 3, 0.5},
};

START_TEST(rouge_reports_precision_and_recall) {
    g_autoptr(json_t) score =
        score_texts(overlaps[_i].metric, (tm_settings){0}, &overlaps[_i].prediction,
                    &overlaps[_i].reference, 1, 1, NULL);
    double precision = overlaps[_i].precision, recall = overlaps[_i].recall;
    ck_assert_double_eq_tol(number_at(score, "precision"), precision, 1e-12);
    ck_assert_double_eq_tol(number_at(score, "recall"), recall, 1e-12);
    ck_assert_double_eq_tol(number_at(score, "value"),
                            recall > 0 ? 2 / (1 / precision + 1 / recall) : 0, 1e-12);
}
END_TEST

static const text_case cases[] = {
    {"rouge1", "", {""}, ALWAYS(0)},
    {"rouge2", "one", {"one"}, ALWAYS(0)},
    {"rouge2", "a\nb", {"a b"}, ALWAYS(1)},
    {"rouge9", "1 2 3 4 5 6 7 8 9 x", {"1 2 3 4 5 6 7 8 9"}, ALWAYS(2. / 3)},
    {"rouge1", "a b c d", {"b a d c x", "a b c x"}, ALWAYS(8. / 9)},
    {"rouge2", "a b c d", {"b a d c x", "a b c x"}, ALWAYS(2. / 3)},
    {"rouge1", "Кот спит", {"кот СПИТ"}, 1, 0},
    {"rouge1", "café", {"cafe\u0301"}, 1, 0},
    {"rouge1", "café", {"cafè"}, 0, 1},
    {"rouge2", "猫在睡觉", {"猫睡觉"}, 0.4, 0},
    {"rougeL", "c d\na b", {"a b\nc d"}, ALWAYS(0.5)},
    {"rougeLsum", "c d\na b", {"a b\nc d"}, ALWAYS(1)},
    {"rougeLsum", "Dogs run. Cats nap.", {"Cats nap. Dogs run."}, 1, 0.5},
    {"rougeLsum", "", {"a\nb"}, ALWAYS(0)},
    {"rougeLsum", "c d<n>e f", {"e f<q>c d"}, 1, 0.4},
    {"rouge2", "c d e", {"<s> c d </s> <t>e</t>"}, 1, 2. / 8},
    {"rouge1", "List<T> <b>", {"list t b"}, ALWAYS(1)},
    {"rouge1", "İyi bi\u0307r", {"iyi BİR"}, 1, 4. / 7},
    {"rouge1", "kır", {"kir"}, ALWAYS(0)},
    {"rougeSU4", "a x", {"a b"}, ALWAYS(0.5)},
    {"rougeSU4", "x b", {"a b"}, ALWAYS(0)},
    {"rougeSU4", "a", {"a"}, ALWAYS(0)},

    {"ter", "c a b", {"a b c"}, ALWAYS(100. / 3)},
    {"ter", "D E a b c", {"a b c d e"}, ALWAYS(20)},
    /* The example of Snover and others: a shift, two substitutions and an insertion. */
    {"ter",
     "THIS WEEK THE SAUDIS denied information published in the new york times",
     {"SAUDI ARABIA denied THIS WEEK information published in the AMERICAN new york times"},
     ALWAYS(400. / 13)},
    {"ter", "a b", {"a x", "w x y z"}, ALWAYS(100. / 3)},
    {"ter", "a b", {"a b c d", ""}, 50, 100},
    {"ter", "", {"a b"}, ALWAYS(100)},
    {"ter", "a b", {""}, ALWAYS(100)},
    {"ter", "", {""}, ALWAYS(0)},
    {"ter", "今天我去北京", {"我今天去北京"}, 100. / 6, 100},
    {"ter", "ねこがいます", {"ねこはいます"}, 100. / 6, 100},
    {"brevity_penalty", "a b", {"a b c d"}, ALWAYS(1 / M_E)},
    {"brevity_penalty", "a b c", {"a b"}, ALWAYS(1)},
    {"length_ratio", "a b.", {"a b c d", "a b c d e"}, ALWAYS(0.75)},

    {"levenshtein", "heart", {"darts"}, ALWAYS(3)},
    {"levenshtein", "kitten", {"sitting", "mitten"}, ALWAYS(1)},
    {"levenshtein", "", {"猫😀"}, ALWAYS(2)},
    {"levenshtein", "достопримечательность", {"достоприметательность"}, ALWAYS(1)},
    {"levenshtein", "é", {"e\u0301"}, 0, 2},
    {"levenshtein", "ab", {"ba"}, ALWAYS(2)},
    {"osa", "ab", {"ba"}, ALWAYS(1)},
    {"osa", "ca", {"abc"}, ALWAYS(3)},
    {"edit_similarity", "", {""}, ALWAYS(1)},
    {"edit_similarity", "abcd", {"ab", "abcdefg"}, ALWAYS(4. / 7)},
    {"wer", "", {""}, ALWAYS(0)},
    {"wer", "uh oh", {""}, ALWAYS(2)},
    {"wer", "Hot tea.", {"hot tea"}, ALWAYS(1)},
    {"wer", "hot tea", {"hot\ttea"}, 0, 2},
    {"wer", "hot tea", {" hot\t\ttea\n"}, ALWAYS(0)},
    {"wer", "10 000", {"10\u00A0000"}, ALWAYS(2)},
    {"wer", "a b c", {"a x", "a b c d e"}, ALWAYS(0.4)},
    {"cer", " a  b ", {"a b\u3000"}, ALWAYS(1. / 3)},

    {"bleu", "a b c d", {"a b c x"}, ALWAYS(59.460355750136046)},
    {"bleu", "up up up up", {"down"}, ALWAYS(0)},
    {"bleu", "red fox", {"red fox"}, ALWAYS(0)}, /* it has no 4-gram */
    {"bleu", "a b c d", {"a b c d e", "a b c"}, ALWAYS(100)},
    {"bleu", "a b c d", {"", "a b c d e f g h i j"}, 22.313016014842983, 100},
    {"bleu", "猫在睡觉", {"猫在睡着"}, ALWAYS(59.460355750136046)},
    /* Four characters, of which the last differs, as in the first of these rows. */
    {"bleu", "ねこです", {"ねこでも"}, 59.460355750136046, 0},
    {"bleu", "กขคง", {"กขคจ"}, 59.460355750136046, 0},
    {"bleu", "ກຂຄງ", {"ກຂຄຈ"}, 59.460355750136046, 0},
    {"bleu", "កខគឃ", {"កខគង"}, 59.460355750136046, 0},
    {"bleu", "ကခဂဃ", {"ကခဂင"}, 59.460355750136046, 0},
    {"bleu", "ཀཁགང", {"ཀཁགཅ"}, 59.460355750136046, 0},
    {"bleu", "a b c 北京", {"a b c 北海"}, ALWAYS(59.460355750136046)},
    {"bleu", "가 나 다 라마", {"가 나 다 라바"}, ALWAYS(59.460355750136046)},
    {"chrf", "ab", {"abc"}, ALWAYS(700. / 11)},
    {"chrf", "a b", {"xyz", "a\u00A0b"}, ALWAYS(100)},
    {"chrf", "", {"abc"}, ALWAYS(0)},
    {"chrf++", "a b", {"ab"}, ALWAYS(200. / 3)},

    {"exact_match", " é\n", {"x", "e\u0301"}, 1, 0},
    {"exact_match", "Paris", {"paris"}, ALWAYS(0)},
    {"exact_match", "a", {"b", "a"}, ALWAYS(1)},
    {"contains", "It is Paris.", {"Rome", "Paris"}, ALWAYS(1)},
    {"contains", "Die STRASSE", {" straße "}, 1, 0},
    {"contains", "Par", {"Paris"}, ALWAYS(0)},
    {"contains", "anything", {""}, 0, 1},
    {"squad_em", "The 1.5 cats!", {"x", "15  cats"}, ALWAYS(1)},
    {"squad_em", "“cats”", {"cats"}, 1, 0},
    {"squad_em", "東京。", {"東 京"}, 1, 0},
    {"squad_em", "İzmir", {"i\u0307zmir"}, ALWAYS(1)},
    {"squad_em", "İzmir", {"izmir"}, 1, 0},
    {"squad_f1", "1964年の東京", {"東京"}, 4. / 7, 0},
    {"squad_f1", "แมวดำ", {"แมว"}, 0.75, 0},
    {"squad_f1", "", {""}, 1, 0},
    {"squad_f1", "Bern", {""}, ALWAYS(0)},
    {"squad_em", "", {"Bern", ""}, 0, 1},
    {"squad_em", "", {"Bern", "."}, 0, 1},
    {"squad_em", "A", {"vitamin A", "A"}, ALWAYS(1)},
    {"contains", "i\u0307zmir'de", {"İzmir"}, 1, 0},
    {"squad_em", "the", {"a"}, ALWAYS(1)},
    {"squad_f1", "the", {"a"}, 1, 0},
    {"squad_f1", "red red fox", {"a red dog", "cat"}, ALWAYS(0.4)},
};

START_TEST(items_score_as_expected) {
    check_text_case(&cases[_i]);
}
END_TEST

START_TEST(error_rates_are_ratios_of_sums) {
    const char *predictions[] = {"x", "a b c"}, *references[] = {"a", "a b c"};
    g_autoptr(json_t) score =
        score_texts("wer", (tm_settings){0}, predictions, references, 2, 1, NULL);
    ck_assert_double_eq(number_at(score, "value"), 0.25);
}
END_TEST

static const char *const pairs[][2] = {
    {"aa bb cc dd", "aa bb cc xx"}, {"猫在睡觉", "猫在睡着"}, {"กขคง", "กขคจ"}};

/* Each row has 3 of 4 words right, 2 of 3 pairs, 1 of 2 triples and none of 1 run of four. */
START_TEST(bleu_splits_each_row_by_its_own_script) {
    enum { EACH = 300, ROWS = G_N_ELEMENTS(pairs) * EACH };
    const char *predictions[ROWS], *references[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        predictions[row] = pairs[(row / EACH + _i) % G_N_ELEMENTS(pairs)][0];
        references[row] = pairs[(row / EACH + _i) % G_N_ELEMENTS(pairs)][1];
    }
    g_autoptr(json_t) score =
        score_texts("bleu", (tm_settings){0}, predictions, references, ROWS, 1, NULL);
    assert_contains(json_text_at(score, "signature"), "tok:by-row");
    double smoothed = 0.5 / ROWS;
    ck_assert_double_eq_tol(number_at(score, "value"), 100 * pow(0.25 * smoothed, 0.25), 1e-9);
}
END_TEST

START_TEST(a_question_without_references_has_no_answer) {
    write_file("a.jsonl", "{\"prediction\": \"\", \"reference\": []}\n"
                          "{\"prediction\": \"Bern\", \"reference\": []}\n"
                          "{\"prediction\": \"\", \"reference\": [\"Bern\"]}\n"
                          "{\"prediction\": \"Bern\", \"reference\": [\"Bern\"]}\n");
    g_autoptr(json_t) result =
        shell_json(_i ? "assay score a.jsonl -m exact_match,squad_em,squad_f1 --json --compat"
                      : "assay score a.jsonl -m exact_match,squad_em,squad_f1 --json");
    ck_assert_double_eq(number_at(result, "metrics.exact_match.value"), 0.5);
    ck_assert_double_eq(number_at(result, "metrics.squad_em.value"), 0.5);
    ck_assert_double_eq(number_at(result, "metrics.squad_f1.value"), 0.5);
}
END_TEST

START_TEST(an_items_bleu_uses_the_orders_that_it_has) {
    write_file("text.txt", "red fox\n");
    g_autoptr(json_t) item = shell_json("assay score -p text.txt -r text.txt -m bleu --per-item "
                                        "items.jsonl >table; cat items.jsonl");
    ck_assert_double_eq_tol(number_at(item, "bleu"), 100, 1e-9);
}
END_TEST

/* The values are sacreBLEU's. */
static const struct {
    const char *metric;
    tm_settings settings;
    const char *prediction, *reference;
    double value;
} with_settings[] = {
    {"bleu", {.lowercase = true}, "ОДИН two Three four", "один Two three FOUR", 100},
    {"chrf", {.lowercase = true}, "ОДИН two", "один Two", 100},
    {"chrf", {.lowercase = true}, "ⅧΣ ΑΣº Α．Σ", "ⅷς ασº α．ς", 100},
    {"length_ratio", {.tokenizer = "none"}, "a, b.", "a b c d", 0.5},
    {"ter", {.ter_options = "case_sensitive"}, "A b", "a b", 50},
    {"ter", {.ter_options = "no_punct"}, "a, (b) 1.5", "a b 15!", 0},
    {"ter", {.ter_options = "normalized"}, "it's a&amp;b, 3.5", "it 's a & b , 3.5", 0},
    {"ter", {.ter_options = "normalized"}, "it's.", "it's.", 200. / 3},
    {"ter", {.ter_options = "normalized,asian_support"}, "猫がいる。", "猫はいる。", 100. / 3},
    {"ter", {.ter_options = "normalized,no_punct,asian_support"}, "猫，睡觉。", "猫睡觉", 0},
};

START_TEST(settings_change_how_texts_are_split) {
    g_autoptr(json_t) score =
        score_texts(with_settings[_i].metric, with_settings[_i].settings,
                    &with_settings[_i].prediction, &with_settings[_i].reference, 1, 1, NULL);
    ck_assert_double_eq_tol(number_at(score, "value"), with_settings[_i].value, 1e-9);
}
END_TEST

START_TEST(bleu_gives_its_penalty_and_ratio) {
    const char *predictions[] = {"a b c d", "e f"}, *references[] = {"a b c d e f", "e f"};
    g_autoptr(json_t) score =
        score_texts("bleu", (tm_settings){0}, predictions, references, 2, 1, NULL);
    ck_assert_double_eq_tol(number_at(score, "brevity_penalty"), exp(1 - 8. / 6), 1e-12);
    ck_assert_double_eq_tol(number_at(score, "length_ratio"), 6. / 8, 1e-12);
}
END_TEST

static void assert_signed(const char *metric, tm_settings settings, const char *text,
                          const char *part) {
    g_autoptr(json_t) score = score_texts(metric, settings, &text, &text, 1, 1, NULL);
    assert_contains(json_text_at(score, "signature"), part);
}

START_TEST(signatures_name_the_settings) {
    assert_signed("rougeL", (tm_settings){0}, "a", "text:nfc|stem:no");
    assert_signed("rougeL", (tm_settings){.stem = true, .compat = true}, "a",
                  "text:compat|stem:yes");
    assert_signed("bleu", (tm_settings){0}, "Beijing is written 北京", "tok:13a");
    assert_signed("bleu", (tm_settings){0}, "我的iPhone在北京", "tok:zh");
    assert_signed("bleu", (tm_settings){0}, "東京に行きます", "tok:char");
    assert_signed("bleu", (tm_settings){.tokenizer = "char"}, "北京", "tok:char");
    assert_signed("bleu", (tm_settings){.tokenizer = "none", .lowercase = true}, "a",
                  "tok:none|case:lc");
    assert_signed("chrf", (tm_settings){.lowercase = true}, "a", "case:lc");
    assert_signed("ter", (tm_settings){0}, "a", "tok:tercom|case:lc|norm:no|punct:yes|asian:no");
    assert_signed("ter", (tm_settings){0}, "北京",
                  "tok:tercom|case:lc|norm:yes|punct:yes|asian:yes");
    assert_signed("ter", (tm_settings){0}, "東京に行きます", "tok:char");
    assert_signed("ter", (tm_settings){.ter_options = "case_sensitive no_punct"}, "a",
                  "case:mixed|norm:no|punct:no");
}
END_TEST

static void assert_refused(const char *metric, tm_settings settings, const char *reference,
                           const char *message) {
    const char *predictions[] = {"a", "a"}, *references[] = {"a", reference};
    tm_error error;
    ck_assert_ptr_null(score_texts(metric, settings, predictions, references, 2, 1, &error));
    assert_contains(error.message, message);
    ck_assert(error.status == TM_ERROR_METRIC || (error.role == TM_REFERENCE && error.row == 1));
}

START_TEST(unknown_settings_are_refused) {
    assert_refused("bleu", (tm_settings){.tokenizer = "moses"}, "a",
                   "choose 13a, intl, zh, char or none");
    assert_refused("ter", (tm_settings){.ter_options = "normalized,lower"}, "a",
                   "not 'normalized,lower'");
    assert_refused("ter", (tm_settings){.ter_options = "asian_support"}, "a", "no effect alone");
    assert_refused("rouge10", (tm_settings){0}, "a", "takes 1 to 9");
    g_setenv("ASSAY_ISA", "sse9", true);
    assert_refused("rouge1", (tm_settings){0}, "a", "ASSAY_ISA is 'sse9'");
}
END_TEST

static char *repeated(const char *part, size_t times) {
    GString *text = g_string_new(NULL);
    while (times--)
        g_string_append(text, part);
    return g_string_free(text, false);
}

START_TEST(texts_are_taken_up_to_the_limits) {
    g_autofree char *characters = repeated("я", TM_MAX_TEXT_CHARACTERS + 1);
    g_autofree char *words = repeated("a ", TM_MAX_TEXT_WORDS + 1);
    static const char *const limited[] = {"rouge1", "levenshtein", "bleu", "chrf", "squad_f1"};
    for (size_t i = 0; i < G_N_ELEMENTS(limited); i++)
        assert_refused(limited[i], (tm_settings){0}, characters, "has 1000001 characters");
    assert_refused("rougeLsum", (tm_settings){0}, words, "100001 words, and rougeLsum takes");
    assert_refused("ter", (tm_settings){0}, words, "100001 words");
    assert_refused("rougeS4", (tm_settings){0}, words, "100001 words");
    check_text_case(&(text_case){"exact_match", characters, {characters}, ALWAYS(1)});
    check_text_case(&(text_case){"levenshtein", "ая", {characters + 2}, ALWAYS(999999)});
    check_text_case(&(text_case){"rougeLsum", "a\na", {words + 2}, ALWAYS(2. / 100001)});
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, rouge_reports_precision_and_recall, 0, G_N_ELEMENTS(overlaps));
    tcase_add_loop_test(tests, items_score_as_expected, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, error_rates_are_ratios_of_sums);
    tcase_add_loop_test(tests, bleu_splits_each_row_by_its_own_script, 0, G_N_ELEMENTS(pairs));
    tcase_add_loop_test(tests, a_question_without_references_has_no_answer, 0, 2);
    tcase_add_test(tests, an_items_bleu_uses_the_orders_that_it_has);
    tcase_add_loop_test(tests, settings_change_how_texts_are_split, 0, G_N_ELEMENTS(with_settings));
    tcase_add_test(tests, bleu_gives_its_penalty_and_ratio);
    tcase_add_test(tests, signatures_name_the_settings);
    tcase_add_test(tests, unknown_settings_are_refused);
    tcase_add_test(tests, texts_are_taken_up_to_the_limits);
}
