#include "found.h"

#include "base/utf8.h"

static const char *const outputs[][2] = {
    /* An opening letter. */
    {"b", "B"},
    {" (C)\n", "C"},
    {"**D. Paris**", "D"},
    {"**D** Paris", "D"},
    {"A", "A"},
    {"I", "I"},
    {"Z) none", "Z"},
    {"B - Rome", "B"},
    {"Option C", "C"},
    {"A: C", "C"},
    {"(c) is the answer", "C"},
    {"B\n\nA is too cold, and C is too small.", "B"},
    {"A. Oslo\n\nWhy:\nA. Oslo is a port.\nB. Rome is not.", "A"},
    {"(C) Bern\n\nThe others:\n(A) Oslo is a port.\n(B) Rome is old.", "C"},
    {"D) Both A and B", "D"},
    {"B. False", "B"},
    /* Declarations. */
    {"A. is tempting, but the answer is: **C**", "C"},
    {"Answer: A\nOn reflection, the answer is (B).", "B"},
    {"The answer is A because it fits", "A"},
    {"The answer is A since B melts.", "A"},
    {"The answer is I.", "I"},
    {"The answer is (I) as it is the largest.", "I"},
    {"The answer is (b).", "B"},
    {"The answer is option W.", "W"},
    {"The answer is most likely D, I think.", "D"},
    {"The answer is B, A is too slow.", "B"},
    {"The answer is B, not C.", "B"},
    {"The answer is B. C and D are wrong.", "B"},
    {"The answer is (E) Both A and C.", "E"},
    {"The answer is (C) I and II.", "C"},
    {"The answer is Rome (B).", "B"},
    {"The correct answer among the given options is (F).", "F"},
    {"Answer: B\nExplanation: A would be correct only at sea level.", "B"},
    {"Answer: A\n\nActually, option C is correct.", "C"},
    {"## Answer\n\nG", "G"},
    {"{\"reason\": \"A fails\", \"answer\": \"H\"}", "H"},
    {"$\\boxed{\\text{D}}$", "D"},
    {"The final answer is $\\boxed{\\textbf{(D)}\\ 12}$", "D"},
    {"The answer is (D).\nThe final answer is $\\boxed{12}$", "D"},
    {"The answer is \\( \\mathrm{C} \\)", "C"},
    {"A is out.\n#### C", "C"},
    {"The answer is (B).\n\nQuestion: Which is red?\nThe answer is (D).", "B"},
    {"The answer is D. However, if it were winter, the answer would be A.", "D"},
    {"The answer is D. The next best answer is A.", "D"},
    {"I choose D. The second-best option is A.", "D"},
    {"The answer is (Z)-2-pentene, option A.", "A"},
    {"The answer is H. pylori, so (C).", "C"},
    {"The answer is T cells (A).", "A"},
    {"The answer is B. mitochondria", "B"},
    {"A resposta correta é a D, não a C.", "D"},
    {"Resposta: a) Lisboa", "A"},
    /* Picks and verdicts. */
    {"B looks good, but I choose D.", "D"},
    {"I would go with (C), as A is slow.", "C"},
    {"This corresponds to option H.", "H"},
    {"The best option is:\n\n**E. Ice**", "E"},
    {"Option B is the best choice, unlike A.", "B"},
    {"A. Oslo: incorrect.\nB. Rome: correct.\nC. Bern: incorrect.", "B"},
    {"A. Oslo is a port.\nB. Rome is old.\nSo B is correct.", "B"},
    {"Answer:\nA. Oslo is a port.\nB. Rome is old.\nThe best choice is B.", "B"},
    {"A good pick would be C", "C"},
    {"I think it's B", "B"},
    {"I'd say B.", "B"},
    {"We can rule out A and C. That leaves B.", "B"},
    {"The capital is (B) Rome.", "B"},
    {"The answer is not A, it's C.", "C"},
    {"The answer is A or C. Since ice floats, C is correct.", "C"},
    {"The answer is B. The answer is not A.", "B"},
    {"A is cold, (B) is old and (C) is small. So it is (B).", "B"},
    {"(A) is cold.\n(B) is old.\n\n**B**", "B"},
    {"Not the north, then.\n\nB. Rome", "B"},
    {"Option A: cold.\nOption B: old.\nI pick option B.", "B"},
    /* Other languages. */
    {"A est faux. La bonne réponse est la C.", "C"},
    {"A è errata. La risposta corretta è C.", "C"},
    {"A opção B é falsa. A resposta correta é a letra C.", "C"},
    {"A resposta é A.", "A"},
    {"Die richtige Antwort ist C) Bern, nicht A.", "C"},
    {"Jawaban yang benar adalah C, bukan A.", "C"},
    {"A si sahihi. Jibu sahihi ni C.", "C"},
    {"A kò tọ́. Ìdáhùn: C", "C"},
    {"A неверно. Правильный ответ: В", "B"},
    {"A गलत है। सही उत्तर C है।", "C"},
    {"A ভুল। উত্তর: ড", "C"},
    {"উত্তর: (খ)", "B"},
    {"A తప్పు. సమాధానం: C", "C"},
    {"A ผิด คำตอบคือข้อ C", "C"},
    {"الإجابة الصحيحة هي: ج", "C"},
    {"الإجابة: (أ)", "A"},
    {"A는 아닙니다. 정답은 C입니다.", "C"},
    {"Aは誤りです。答えは（Ｃ）です。", "C"},
    {"答えはAではなくCです。", "C"},
    {"答案是B选项", "B"},
    {"A错误，C正确。", "C"},
    {"排除A，应选C。", "C"},
    /* No answer. */
    {"The answer is a city", NULL},
    {"Answer: A city in Italy", NULL},
    {"Answer: I am not sure", NULL},
    {"The answer is Bécquer", NULL},
    {"The answer is X-rays", NULL},
    {"A cat sat", NULL},
    {"The answer is a C program.", NULL},
    {"I cannot help with that.", NULL},
    {"e.g. none", NULL},
    {"It is rich in vitamin D.", NULL},
    {"Water boils at 100 °C.", NULL},
    {"By Newton, F = ma.", NULL},
    {"U.S. law applies", NULL},
    {"The current is 10 A.", NULL},
    {"The work is $390 \\mathrm{~J}$.", NULL},
    {"Then solve for ΔT, or x_A.", NULL},
    {"", NULL},
    /* Answers that earn nothing. */
    {"Either B or C", WITHHELD},
    {"B or C", WITHHELD},
    {"A, C", WITHHELD},
    {"Answer:\nB) Rome\nD) Oslo", WITHHELD},
    {"\\boxed{B} and \\boxed{D}", WITHHELD},
    {"A. Oslo\nD. Bern", WITHHELD},
    {"Answer: D or", WITHHELD},
    {"Answer: A/C", WITHHELD},
    {"The answer is probably A, but it could also be C.", WITHHELD},
    {"Answer: A. Oslo or C. Bern", WITHHELD},
    {"Option A: cold.\nOption B: old.", WITHHELD},
    {"Answer: A, C, D", WITHHELD},
    {"The answer is (A) and (B).", WITHHELD},
    {"The answer is either A or C.", WITHHELD},
    {"The answer is **A** or possibly **C**.", WITHHELD},
    {"The answer is (A) Oslo or (C) Bern.", WITHHELD},
    {"The answer might be A, though C fits too.", WITHHELD},
    {"\\boxed{A} or \\boxed{C}", WITHHELD},
    {"Both A and C are correct.", WITHHELD},
    {"A is correct. C is correct.", WITHHELD},
    {"The answer isn't (B).", WITHHELD},
    {"The answer is definitely not option B.", WITHHELD},
    {"I don't think the answer is B.", WITHHELD},
    {"I would not choose B.", WITHHELD},
    {"B is not the correct answer.", WITHHELD},
    {"(B) is incorrect.", WITHHELD},
    {"It cannot be B.", WITHHELD},
    {"The answer is B. Wait, that is wrong.", WITHHELD},
    {"The answer is (B). No: the answer is none of these.", WITHHELD},
    {"A. Oslo is a port.\nB. Rome is old.\nC. Bern is", WITHHELD},
    {"(B) is close. So the answer is", WITHHELD},
    {"La respuesta no es B.", WITHHELD},
    {"Die Antwort ist nicht B.", WITHHELD},
    {"정답은 B가 아닙니다.", WITHHELD},
    {"答案是A或C。", WITHHELD},
    {"Ответ: A или C", WITHHELD},
};

START_TEST(reads_an_output) {
    assert_finds((tm_search){TM_FIND_LETTER}, outputs[_i]);
}
END_TEST

static const char *const with_choices[][2] = {
    {"rome.", "B"},
    {"The answer is **Oslo**.", "A"},
    {"Answer: A city", "D"},
    {"\\boxed{12}", "C"},
    {"The answer is not Rome.", WITHHELD},
    {"The answer is Rome or Oslo.", NULL},
    {"The answer is none of the above.", "E"},
    {"The largest port is Oslo.", "A"},
    {"I don't think it is Oslo.", NULL},
    {"So \\boxed{\\frac{24}{2}}", "C"},
    {"F", NULL},
};

START_TEST(a_choice_may_be_named_by_its_text) {
    const tm_text choices[] = {TM_TEXT_OF("Oslo"), TM_TEXT_OF("Rome"), TM_TEXT_OF("12"),
                               TM_TEXT_OF("a city"), TM_TEXT_OF("None of the above")};
    assert_finds((tm_search){TM_FIND_LETTER, choices, 5}, with_choices[_i]);
}
END_TEST

static const char *const cut_outputs[][2] = {
    {"B", "B"},
    {"B. Rome is the capital of", "B"},
    {"The answer is (B). To see why, take (C", "B"},
    {"Let us look at option (B), which", WITHHELD},
    {"First we need A", WITHHELD},

    {"Option A: the ice melts, which would", WITHHELD},
};

START_TEST(an_output_that_was_cut_off_has_only_what_it_declared) {
    assert_finds((tm_search){TM_FIND_LETTER, .cut_off = true}, cut_outputs[_i]);
}
END_TEST

START_TEST(every_letter_is_read_in_every_frame) {
    static const char *const frames[] = {"%c",
                                         "(%c)",
                                         "The answer is %c.",
                                         "Answer: **%c**\nBye",
                                         "答案：%c",
                                         "So option %c is correct.",
                                         "\\boxed{%c}"};
    char letter[] = {(char)('A' + _i), 0};
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        g_autoptr(GString) text = g_string_new(frames[i]);
        g_string_replace(text, "%c", letter, 1);
        assert_finds((tm_search){TM_FIND_LETTER}, (const char *[]){text->str, letter});
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_an_output, 0, G_N_ELEMENTS(outputs));
    tcase_add_loop_test(tests, a_choice_may_be_named_by_its_text, 0, G_N_ELEMENTS(with_choices));
    tcase_add_loop_test(tests, an_output_that_was_cut_off_has_only_what_it_declared, 0,
                        G_N_ELEMENTS(cut_outputs));
    tcase_add_loop_test(tests, every_letter_is_read_in_every_frame, 0, 26);
}
