#include "reading/declaration.h"
#include "support/test.h"

/* A text, and the claim and stance of its last declaration; NULL where it has none. */
static const struct {
    const char *text, *claim;
    tm_stance stance;
} cases[] = {
    {"Adding up, the answer is 4.5. Easy.", "4.5"},
    {"**Final Answer:** **$x^2 + 1$**\nThanks", "$x^2 + 1$"},
    {"### Final Answer\n\n\\[\n3. + y\n\\]\nDone", "\\[\n3. + y\n\\]"},
    {"<final_answer>\n7\n</final_answer> 8", "7"},
    {"{\"answer\": \"C\"", "C"},
    {"The answer to the riddle of 3 doors is therefore 2", "2"},
    {"The answer is -3", "-3"},
    {"Answer - 3", "3"},
    {"3 + 4\n#### 7 cats\n", "7 cats"},
    {"Die endgültige Antwort lautet: 9.", "9"},
    {"Итак, ОТВЕТ — 9.", "9"},
    {"所以答案应该是9。好", "9"},
    {"ดังนั้นคำตอบคือ 9", "9"},
    {"The answer isn't 6.", "6", TM_REJECTED},
    {"I don't think the answer is 6.", "6", TM_REJECTED},
    {"A common wrong answer is 6.", "6", TM_REJECTED},
    {"La réponse n'est pas 6.", "6", TM_REJECTED},
    {"答えは6個ではありません。", "6個ではありません", TM_REJECTED},
    {"The answer is either 6 or 7.", "6 or 7", TM_HEDGED},
    {"So the answer is 6?", "6", TM_HEDGED},
    {"The answer is unknown.", "unknown", TM_HEDGED},
    {"If the correct answer is 6, then x is odd.", "6, then x is odd", TM_SUPPOSED},
    {"The answer is 6. Hmm, wait, that's wrong.", "6", TM_WITHDRAWN},
    {"So the final answer is: **", "", TM_CUT_OFF},
    {"I will answer 3 questions."},
    {"Unanswered: 3"},
    {"The answers are 3"},
    {"3</answer> 4"},
    {"#### Step 2\n"},
    {"#### 2. add them\n"},
    {"#### 2 Boxes Remain\n"},
    {""},
};

START_TEST(reads_the_last_declaration) {
    tm_declaration found = {0};
    bool any = tm_previous_declaration((tm_text){cases[_i].text, strlen(cases[_i].text)}, &found);
    g_autofree char *claim = any ? g_strndup(found.claim.data, found.claim.size) : NULL;
    ck_assert_pstr_eq(claim, cases[_i].claim);
    if (any)
        ck_assert_int_eq(found.stance, cases[_i].stance);
}
END_TEST

/* The search sieves blocks of bytes, so each word is tried at each place in a block. */
START_TEST(every_answer_word_is_found_wherever_it_stands) {
    for (const tm_language *row = tm_languages; row->script != TM_NO_SCRIPT; row++) {
        for (const char *const *word = row->words[TM_ANSWER_WORD]; *word; word++) {
            g_autofree char *spelt = _i % 2 ? g_utf8_strup(*word, -1) : g_strdup(*word);
            g_autofree char *text = g_strdup_printf("%*s%s: 5\n%*s", _i / 3, "", spelt, _i, "");
            tm_declaration found = {0};
            ck_assert_msg(tm_previous_declaration((tm_text){text, strlen(text)}, &found), "%s",
                          text);
            ck_assert(tm_same_text(found.claim, TM_TEXT_OF("5")));
            ck_assert(!tm_previous_declaration((tm_text){text, strlen(text)}, &found));
        }
    }
}
END_TEST

START_TEST(declarations_come_from_the_last_back) {
    tm_text text = TM_TEXT_OF("Answer: 1\nNo, the answer is 2. <answer>3</answer>\n#### 4");
    g_autoptr(GString) claims = g_string_new(NULL);
    for (tm_declaration found = {0}; tm_previous_declaration(text, &found);)
        g_string_append_printf(claims, "%.*s%s", (int)found.claim.size, found.claim.data,
                               found.is_open ? "+" : "");
    ck_assert_str_eq(claims->str, "4+321");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_the_last_declaration, 0, G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, every_answer_word_is_found_wherever_it_stands, 0, 40);
    tcase_add_test(tests, declarations_come_from_the_last_back);
}
