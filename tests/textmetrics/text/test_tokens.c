/* The tokenisers, on each instruction set and at each place within a block of the masks. Words are
 * written with "|" between them, and sentences with "#". */
#include "support/paths.h"

#include "text/rows.h"
#include "text/tokens/bleu_words.h"
#include "text/tokens/intern.h"
#include "text/tokens/plain_words.h"
#include "text/tokens/porter.h"
#include "text/tokens/rouge_words.h"
#include "text/tokens/squad_words.h"
#include "text/tokens/units.h"

static tm_text text_of(const char *string) {
    return (tm_text){string, strlen(string)};
}

static char *joined(tm_words words, tm_sentences sentences) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0, sentence = 1; i < words.count; i++) {
        const tm_word *word = &words.words[i];
        bool starts = sentence < sentences.count && sentences.starts[sentence] == i;
        sentence += starts;
        g_string_append(text, starts ? "#" : i ? "|" : "");
        g_string_append_len(
            text, word->size > TM_WORD_HEAD ? (char *)word->bytes : (char *)word->head, word->size);
    }
    return g_string_free(text, false);
}

static bool default_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    return tm_rouge_words(workspace, text, false, words, NULL);
}

static bool compat_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    return tm_rouge_words(workspace, text, true, words, NULL);
}

static const struct {
    tm_split_fn *split;
    const char *text, *words;
} splits[] = {
    {compat_words, "Don't 3.5 café İs \u212Aey кот", "don|t|3|5|caf|i|s|key"},
    {default_words, "Don't 3.5 a_b", "don|t|3|5|a|b"},
    {default_words, "CAFÉ—Straße, ΟΔΟΣ οδος İZ", "café|strasse|οδοσ|οδοσ|iz"},
    {default_words, "हिन्दी भाषा", "हिन्दी|भाषा"},
    {default_words, "雅虎15%股iPhoneです한국 어", "雅|虎|15|股|iphone|で|す|한국|어"},
    {default_words, "ก็ได้ ๑๒", "ก็|ไ|ด้|๑๒"},
    {default_words, "co\u00ADop a\u200Bb ❤\uFE0F \u0301 葛\U000E0100", "coop|a|b|葛"},
    {default_words, "Достопримечательности!", "достопримечательности"},

    /* From sacreBLEU 2.6.0. */
    {tm_13a_words, "It's 1,000.5 in 2020.", "It's|1,000.5|in|2020|."},
    {tm_13a_words, "3-4 a-b (x)", "3|-|4|a-b|(|x|)"},
    {tm_13a_words, "&amp;lt; &quot;a<skipped>b-\nc&gt;", "<|\"|abc|>"},
    {tm_13a_words, "a..5 a...5 5..5 5...5", "a|.|.5|a|.|.|.|5|5|.|.|5|5|.|.|.5"},
    {tm_13a_words, "«a»\u00A0b…", "«a»|b…"},
    {tm_intl_words, "It's «a» €5 ٣،٣ in 2020.", "It|'|s|«|a|»|€|5|٣،٣|in|2020."},
    {tm_zh_words, ".5猫，ねこa…b 𠀀𠀁 &amp; 1.", ".5|猫|，|ねこa|…|b|𠀀𠀁|&|amp|;|1."},
    {tm_chrf_words, "(hi) 'a b, . é!", "(hi|)|'|a|b|,|.|é|!"},

    {tm_squad_script_words, "The a-n ant, the’s ΟΔΟΣ ΣΑ İ thé", "ant|’s|οδος|σα|i\u0307|thé"},
    {tm_squad_words, "„The ant’s“ 9–18 € İ ¿sí? co\u00ADop", "ants|918|€|i|sí|coop"},
    {tm_squad_words, "维生素A、B12和「ねこ」", "维|生|素|a|b12|和|ね|こ"},
    {tm_squad_words, "ที่๑๒ བོད་སྐད། 서울 시", "ที่|๑๒|བོད|སྐད|서울|시"},
    {tm_jiwer_words, "a\tb c\u2003\td\n", "a\tb|c|d"},
    {tm_wer_words, "a\tb\u3000c\u00A0d\u00A0 e", "a|b|c\u00A0d|e"},
};

START_TEST(texts_split_into_words) {
    for (size_t i = 0; i < G_N_ELEMENTS(splits); i++) {
        tm_workspace workspace = {need_kernels(paths[_i])};
        for (int indent = 0; indent <= TM_BLOCK; indent++) {
            g_autofree char *text = g_strdup_printf("%*s%s", indent, "", splits[i].text);
            tm_words words;
            ck_assert(splits[i].split(&workspace, text_of(text), &words));
            g_autofree char *found = joined(words, (tm_sentences){0});
            ck_assert_str_eq(found, splits[i].words);
        }
        tm_workspace_release(&workspace);
    }
}
END_TEST

static const char *const passages[][2] = {
    {"One. two! Three? four", "one#two#three#four"},
    {"\n\none .\n . \n\ntwo . ", "one#two"},
    {"He said \"go.\" (Fine.) “Yes.” **No.** End", "he|said|go#fine#yes#no#end"},
    {"It is 3.5 at a.com now", "it|is|3|5|at|a|com|now"},
    {"Dr. J. Lee of the U.S. Navy left in 5. Then", "dr|j|lee|of|the|u|s|navy|left|in|5#then"},
    {"It is Lee's. It is Kim’s. Yes", "it|is|lee|s#it|is|kim|s#yes"},
    {"А. С. Пушкин спит. кот", "а|с|пушкин|спит#кот"},
    {"好。对！है। a", "好#对#है#a"},
};

START_TEST(texts_split_into_sentences) {
    tm_workspace workspace = {tm_kernels_named("portable")};
    tm_words words;
    tm_sentences sentences;
    ck_assert(tm_rouge_words(&workspace, text_of(passages[_i][0]), false, &words, &sentences));
    g_autofree char *found = joined(words, sentences);
    ck_assert_str_eq(found, passages[_i][1]);
    tm_workspace_release(&workspace);
}
END_TEST

/* From NLTK's PorterStemmer, which rouge-score spares words of under four letters. */
static const char *const stems[][2] = {
    {"was", "was"},
    {"skies", "sky"},
    {"dying", "die"},
    {"innings", "inning"},
    {"news", "news"},
    {"succeed", "succeed"},
    {"caresses", "caress"},
    {"ponies", "poni"},
    {"ties", "tie"},
    {"died", "die"},
    {"cried", "cri"},
    {"cats", "cat"},
    {"agreed", "agre"},
    {"feed", "feed"},
    {"sing", "sing"},
    {"plastered", "plaster"},
    {"conflated", "conflat"},
    {"troubled", "troubl"},
    {"sized", "size"},
    {"hopping", "hop"},
    {"falling", "fall"},
    {"trekking", "trek"},
    {"filing", "file"},
    {"using", "use"},
    {"days", "day"},
    {"enjoy", "enjoy"},
    {"flying", "fli"},
    {"yyyy", "yyyi"},
    {"happy", "happi"},
    {"relational", "relat"},
    {"possibly", "possibl"},
    {"hopefully", "hope"},
    {"geology", "geolog"},
    {"conditionally", "condit"},
    {"digitizer", "digit"},
    {"feudalism", "feudal"},
    {"sensitivity", "sensit"},
    {"triplicate", "triplic"},
    {"goodness", "good"},
    {"adoption", "adopt"},
    {"opinion", "opinion"},
    {"agreement", "agreement"},
    {"environmental", "environment"},
    {"probate", "probat"},
    {"rate", "rate"},
    {"cease", "ceas"},
    {"controlling", "control"},
    {"1990s", "1990"},
    {"internationalizations", "internation"},
    {"cafés", "cafés"},
};

/* Enough rounds that the cache comes into use. */
START_TEST(words_are_stemmed_as_in_nltk) {
    tm_workspace workspace = {tm_kernels_named("portable")};
    for (size_t round = 0; round < 3000; round++) {
        const char *const *pair = stems[round % G_N_ELEMENTS(stems)];
        tm_words words;
        ck_assert(default_words(&workspace, text_of(pair[0]), &words));
        tm_stem_words(&workspace, words);
        g_autofree char *found = joined(words, (tm_sentences){0});
        ck_assert_str_eq(found, pair[1]);
    }
    ck_assert_ptr_nonnull(workspace.stems);
    tm_workspace_release(&workspace);
}
END_TEST

/* Words that differ in one byte, at any place, and so many of them that their slots collide. */
START_TEST(only_equal_words_share_an_id) {
    enum { LONGEST = 60 };
    tm_workspace workspace = {tm_kernels_named("portable")};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t size = 1; size <= LONGEST; size++)
        for (size_t odd = 0; odd < size; odd++)
            for (size_t i = 0; i <= size; i++)
                g_string_append_c(text, i == size ? ' ' : i == odd ? 'b' : '\0');
    tm_words words[2];
    tm_symbols symbols;
    for (size_t i = 0; i < 2; i++)
        ck_assert(tm_split_at_spaces(&workspace, (tm_text){text->str, text->len}, &words[i]));
    ck_assert(tm_intern_words(&workspace, words, 2, &symbols));
    ck_assert_uint_eq(symbols.alphabet, 1 + LONGEST * (LONGEST + 1) / 2);
    for (size_t i = 0; i < symbols.prediction.count; i++)
        ck_assert_uint_eq(symbols.references[0].ids[i], i + 1);
    tm_workspace_release(&workspace);
}
END_TEST

static void check_units(const tm_kernels *kernels, const GString *text) {
    long count;
    g_autofree gunichar2 *expected = g_utf8_to_utf16(text->str, -1, NULL, &count, NULL);
    bool fits = count <= TM_MOST_UNITS && count == g_utf8_strlen(text->str, -1);
    tm_arena arena = {0};
    tm_text units;
    if (tm_decode_units(kernels, &arena, text_of(text->str), &units) != fits ||
        (fits && !tm_same_text(units, (tm_text){(char *)expected, count * TM_UNIT})))
        ck_abort_msg("wrong for '%s'", text->str);
    tm_arena_release(&arena);
}

/* The lowest and highest character of each size, at every place and up to every length. */
START_TEST(short_texts_decode_as_in_glib) {
    static const gunichar codes[] = {1, 0x7F, 0x80, 0x7FF, 0x800, 0xFFFF, 0x10000};
    const tm_kernels *kernels = need_kernels(paths[_i]);
    g_autoptr(GString) text = g_string_new(NULL);
    check_units(kernels, text);
    for (size_t first = 0; first < G_N_ELEMENTS(codes); first++) {
        for (size_t last = 0; last < G_N_ELEMENTS(codes); last++) {
            g_string_truncate(text, 0);
            for (size_t count = 0; count <= TM_MOST_UNITS; count++) {
                size_t size = text->len;
                check_units(kernels, g_string_append_unichar(text, codes[last]));
                g_string_append_unichar(g_string_truncate(text, size), codes[first]);
            }
        }
    }
    for (gunichar code = 1; code <= 0xFFFF; code += 0x61) {
        g_string_truncate(text, 0);
        for (gunichar each = code; each < code + 0x61; each++)
            if (g_unichar_validate(each))
                g_string_append_unichar(g_string_append_c(text, ' '), each);
        check_units(kernels, text);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, short_texts_decode_as_in_glib, 0, G_N_ELEMENTS(paths));
    tcase_add_loop_test(tests, texts_split_into_words, 0, G_N_ELEMENTS(paths));
    tcase_add_loop_test(tests, texts_split_into_sentences, 0, G_N_ELEMENTS(passages));
    tcase_add_test(tests, words_are_stemmed_as_in_nltk);
    tcase_add_test(tests, only_equal_words_share_an_id);
}
