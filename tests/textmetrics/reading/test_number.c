#include "found.h"

static const char *const outputs[][2] = {
    /* The last number, where none is declared. */
    {"So she makes 9 * 2 = $18 a day.", "18"},
    {"It costs 18.00.", "18"},
    {"about .50", "0.5"},
    {"It is 7 apples...", "7"},
    {"Wait...5", "5"},
    {"agent 007", "7"},
    {"He came 3rd.", "3"},
    {"She wins 42!", "42"},
    {"It weighs 5kg", "5"},
    {"The rope is 12m long", "12"},
    {"He drives at 60 km/h.", "60"},
    {"She earns $15/h", "15"},
    {"The area is 24 m^2.", "24"},
    {"The volume is 27 cm³.", "27"},
    {"The area is $24\\text{ cm}^{2}$.", "24"},
    {"The angle is $60^\\circ$.", "60"},
    {"It gives off 44 grams of CO2.", "44"},
    {"So 220 is the value of $a_6$.", "220"},
    {"He is an 18-year-old.", "18"},
    {"On day 3, 5 people came.", "5"},
    {"4 * 6 = <<4*6=24>>24", "24"},
    {"The total is <b>24</b>", "24"},
    {"- Total: _24_", "24"},
    {"\\[\n3 \\times 8 = 24\n\\]", "24"},
    {"So \\(x = -4\\).", "-4"},
    {"She has 30 eggs (5 boxes of 6 eggs).", "30"},
    {"She has 30 eggs (5 * 6).", "30"},
    {"She has 15, not 12.", "15"},
    {"1. We get 40 in all.\n2. That is everything.", "40"},
    {"They need 14 vans.\n\nCheck: 14 * 8 = 112", "14"},
    {"42\n\nThis is because there are 6 rows of 7.", "42"},
    {"pages 10-12", "10-12"},
    {"The price rose from 10 to 15.", "15"},
    {"Out of 20 he got 12 wrong.", "12"},
    {"Jumla ni 18.", "18"},
    {"42 is the correct sum of 40 and 2.", "42"},
    {"The answer is 3 times 4, which is 12.", "12"},
    {"Final answer: she has 12 or 15.", WITHHELD},
    {"It is 7 x 10^3 volts.", "7000"},
    {"The answer is 18.\nLet me verify the answer: 18 / 2 = 9.", "18"},
    {"You might think the answer is 12. However, she has 15.", "15"},
    {"The answer is 12, but that is wrong.", WITHHELD},
    {"The answer is probably 12, but it could also be 15.", WITHHELD},
    {"Maybe 12, maybe 15.", WITHHELD},
    {"no idea", NULL},
    {"", NULL},
    /* Signs, fractions and exponents. */
    {"the change is -3", "-3"},
    {"a loss of -$40", "-40"},
    {"a loss of $-40", "-40"},
    {"it is −8", "-8"},
    {"It ends at negative 8 degrees.", "-8"},
    {"-0.0", "0"},
    {"3/4 of it", "0.75"},
    {"It takes 2 1/2 hours.", "2.5"},
    {"It takes 2½ hours.", "2.5"},
    {"so $-\\frac{3}{8}$", "-0.375"},
    {"1/200000", "0.000005"},
    {"-2.5e-6", "-0.0000025"},
    {"1E3 or so", "1000"},
    {"It is $3 \\times 10^{4}$ joules", "30000"},
    {"123456789012345678901234567891", "123456789012345678901234567891"},
    {"It is 9,007,199,254,740,993.", "9007199254740993"},
    /* Marks, digits and scales. */
    {"1,234,567.50", "1234567.5"},
    {"Das macht 1.234,50 Euro.", "1234.5"},
    {"Sie hat insgesamt 1.250 Euro.", "1250"},
    {"The mass is 1.250 kg.", "1.25"},
    {"Antwort: 70.000", "70000"},
    {"Respuesta: 0.125", "0.125"},
    {"Réponse : 12 500 000 €", "12500000"},
    {"Ответ: 0,125", "0.125"},
    {"In 2020 100 people came", "100"},
    {"CHF 12'500", "12500"},
    {"Rs. 1,25,000", "125000"},
    {"Jawaban: Rp15.000", "15000"},
    {"الإجابة: ١٢٬٥٠٠٫٥", "12500.5"},
    {"उत्तर ३६ है।", "36"},
    {"సమాధానం: ౧౮", "18"},
    {"คำตอบคือ ๒๕ บาท", "25"},
    {"合計は１，２００円です。", "1200"},
    {"It raised 2.35 billion dollars.", "2350000000"},
    {"It raised $40k.", "40000"},
    {"He paid 2 lakh 50 thousand.", "250000"},
    {"Son 3 mil millones.", "3000000000"},
    {"Итого 1,5 млн рублей.", "1500000"},
    {"利润是7万美元。", "70000"},
    {"答えは1億2千500万円です。", "125000000"},
    {"一共3万5000元", "35000"},
    {"重5千克。", "5"},
    {"정답은 3만 원입니다.", "30000"},
    {"Jibu ni milioni 2.", "2000000"},
    {"3 bags of 4. The answer is twelve.", "12"},
    {"The answer is two hundred and forty-one.", "241"},
    {"3加15。答案是十八。", "18"},
    /* Declarations. */
    {"The answer is 64. That is 8 rows of 8.", "64"},
    {"The answer is 64, since 8 * 8 = 64 and 64 < 70.", "64"},
    {"The answer is 10. No, 2 more came, so the answer is 12. See step 3.", "12"},
    {"The answer is 9 * 5 = 45. It took 2 steps.", "45"},
    {"The answer is 3 bags * 4 pears = 12 pears.", "12"},
    {"The answer is 45 = 9 * 5.", "45"},
    {"The answer is x = 7, as y = 2.", "7"},
    {"The answer is approximately 3.14 (to 2 places).", "3.14"},
    {"The answer is 120 minutes, or 2 hours.", "120"},
    {"The answer is 0.5 or 1/2.", "0.5"},
    {"The answer is 90.\nThe answer is right because 90 / 3 = 30.", "90"},
    {"**Final Answer:** Kim pays $64 for the 16 glasses.\n\nAsk me 1 more!", "64"},
    {"**Final Answer**\n\n\\[ 36 \\]\n\nI used 2 methods.", "36"},
    {"2 + 43 = 45\nAnswer: After 3 weeks she has 45 stamps.\n\nThat took 2 steps.", "45"},
    {"Answer: 3 cars are in the lot at first. 2 more come. Now there are 5.", "5"},
    {"Answer: 16 - 3 = 13 eggs are left.\nShe sells them for 13 * 2 = 26.", "26"},
    {"Answer: There are 3 bags.\nEach has 4 pears.\nSo there are 12.", "12"},
    {"{\"answer\": 17, \"confidence\": 0.9}", "17"},
    {"<answer>\nThere are 17 sheep.\n</answer> 3 tries", "17"},
    {"Die Antwort lautet 18. Probe: 18 / 2 = 9", "18"},
    {"La respuesta final es 18 dólares por 9 huevos.", "18"},
    {"La réponse est donc 18. Vérifions avec 9.", "18"},
    {"答案是18。验算：18÷2=9", "18"},
    {"答：小明还剩18个苹果，比昨天少2个。", "18"},
    {"答えは18ドルです。9個売ります。", "18"},
    {"উত্তরঃ ১৮\nধাপ ২", "18"},
    {"Jibu: 18\nHatua 2", "18"},
    {"It is **72 clips** over 2 months.", "72"},
    {"**Step 1:** 6 * 2\n**Step 2:** she then has 12", "12"},
    {"She has **12** eggs, and earns 12 * 2 = 24.", "24"},
    {"She has **12** eggs. So she earns $24.", "24"},
    {"**Day 2**\nShe walks 9 miles.", "9"},
    {"3 + 4 = 7\n#### 1,234\nNext, 5 more", "1234"},
    {"#### 7\nAnother one: 2 + 6\n#### 8", "7"},
    {"#### Step 1\nThe total is 42", "42"},
    {"#### 1. Add\nThe total is 42", "42"},
    {"#### 3 cases remain\nSo \\boxed{8}", "8"},
    {"The answer is 6.\n\nQ: What is 2 + 9?\nA: The answer is 11.", "6"},
    {"Sure.\nQuestion: What is 2 + 9?\nThe answer is 11.", "11"},
    {"Jibu ni shilingi 40 kwa vitabu 5.", "40"},
    {"答案：5个人一共吃了20个饺子。", "20"},
    {"答案：20个，一共5个人。", "20"},
    {"The answer is 25% of 80, so 20.", "20"},
    {"The answer is 25% of 80 voters.", "25"},
    {"The answer is 3 less than 10, that is 7.", "7"},
    {"The answer is at most 50. Adding gives 21 + 9 = 30.", "30"},
    {"The answer is minus twenty-one.", "-21"},
    {"The answer is six and a half days.", "6.5"},
    {"The answer is two thirds.", NULL},
    {"答案是四分之三", "0.75"},
    {"答案是百分之十五。", "15"},
    {"So Ann pays $30 for all 6 tickets.", "30"},
    {"He passes 100 on the 5th day.", "5"},
    {"**Final Answer:**\n* Cats: 3\n* Dogs: 4\n\nTotal: 7 pets\n\nAsk me 1 more!", "7"},
    {"Answer:\n- 3 cats\n- 4 dogs\n- In all, 7", "7"},
    {"Final Answer:\n3\n\nTotal time: 20 s", "3"},
    /* Answers to other questions. */
    {"The answer is 40. If the shop shut early, the answer would be 30.", "40"},
    {"The answer is 40. If it rains, the answer is 30. If it snows, the answer is 9.", "40"},
    {"So \\boxed{40}.\n\n(Note: assuming a leap year, we would get \\boxed{41}.)", "40"},
    {"Answer: 40\nThe answer would be 30 if the shop shut early.", "40"},
    {"Die Antwort ist 40. Wenn es regnet, wäre die Antwort: 30.", "40"},
    {"答案是40。如果下雨，答案是30。", "40"},
    {"If we add the 2 parts, the answer is 40. That took 3 steps.", "40"},
    {"The answer is 40. Wait, if we count Sunday, the answer is 47.", "47"},
    {"The answer is 40. Let me check. If we count Sunday, the answer is 47.", "47"},
    {"The answer is 40. A common answer is 30.", "40"},
    {"Every right answer is 2 marks, and 9 * 2 = 18.", "18"},
    {"At $2 each the answer is 18. That took 3 steps.", "18"},
    {"答案是9。\n题目：3加3是多少？\n答案是6。", "9"},
    {"The answer is 9.\n### Question 2: And 3 + 3?\nThe answer is 6.", "9"},
    {"The answer is 9.\n[Problem] And 3 + 3?\nThe answer is 6.", "9"},
    {"\\boxed{9}\nUser: And 3 + 3?\nAssistant: \\boxed{6}", "9"},
    /* Boxes. */
    {"Sie hat insgesamt $\\boxed{12.500}$ Euro.", "12500"},
    {"The mass is $\\boxed{12.500}$ kg.", "12.5"},
    {"\\boxed{0.5}, \\boxed{\\frac12}", "0.5"},
    {"It is \\boxed{72} clips, over 2 months", "72"},
    {"\\boxed{1{,}000}", "1000"},
    {"\\boxed{-\\frac{1}{2}}", "-0.5"},
    {"\\boxed{3\\frac14}", "3.25"},
    {"\\boxed{18 \\text{ cm}^{2}}", "18"},
    {"\\boxed{\\text{She makes \\$18}}", "18"},
    {"\\boxed{9 \\times 2 = 18}", "18"},
    {"\\boxed{1.5 \\text{ million}}", "1500000"},
    {"\\boxed{４２}", "42"},
    {"\\boxed{\\frac14}, so the answer is about 0.3", "0.25"},
    {"\\boxed{12}. I misread it: the answer is 15.", "15"},
    /* Answers that earn nothing. */
    {"The answer is not 12.", WITHHELD},
    {"The answer is not 12. You only get 12", WITHHELD},
    {"The answer is 12. On reflection the answer cannot be 12.", WITHHELD},
    {"The answer is not \\boxed{12}.", WITHHELD},
    {"The answer is 12. Wait, that's wrong.", WITHHELD},
    {"So \\(\\boxed{40}\\).\n\nHmm, that's not right.", WITHHELD},
    {"The answer is 40 or maybe", WITHHELD},
    {"We have insufficient information about the 4 boxes.", WITHHELD},
    {"I cannot determine the rate, but it comes to about 4.", "4"},
    {"\\boxed{40}. Oops, I miscounted: there are 41.", "41"},
    {"Her answer was 40, but the actual sum is 41.", "41"},
    {"So 12 is wrong.", WITHHELD},
    {"答案不是12。", WITHHELD},
    {"उत्तर 12 नहीं है।", WITHHELD},
    {"The answer is 12 or 15.", WITHHELD},
    {"The answer is $12 or $15.", WITHHELD},
    {"The answer is $12$ or $15$.", WITHHELD},
    {"The answer is 12 apples or 15 apples.", WITHHELD},
    {"The answer is 12 (or maybe 15).", WITHHELD},
    {"The answer is 12. Or perhaps 15.", WITHHELD},
    {"The answer could be 12, but it might be 15.", WITHHELD},
    {"The answer is between 12 and 15. I lean to 15", WITHHELD},
    {"The answer is 12 to 15.", WITHHELD},
    {"The answer is at least 12.", WITHHELD},
    {"So x = 12 or x = 15.", WITHHELD},
    {"She has either 12 or 15 apples.", WITHHELD},
    {"Die Antwort ist 12 oder 15.", WITHHELD},
    {"答案是12或15。", WITHHELD},
    {"$\\boxed{12}$ or $\\boxed{15}$", WITHHELD},
    {"There are 12 bags. The answer cannot be determined.", WITHHELD},
    {"There are 12 bags, but the answer is unknown.", WITHHELD},
    {"If the answer is 12, we are done.", WITHHELD},
    {"There are 12 bags. So the answer is", WITHHELD},
    {"There are 12 bags. So \\boxed{1", WITHHELD},
    {"The answer is not 12 but 15.", "15"},
    {"The answer is 15. The answer is not 12.", "15"},
    {"The answer is 12. Wait, I made a mistake: she has 15.", "15"},
    {"The answer is 12 or 15. Since 3 left, 12 fails.\nSo she has 15.", "15"},
};

START_TEST(reads_an_output) {
    assert_finds((tm_search){TM_FIND_NUMBER}, outputs[_i]);
}
END_TEST

static const char *const cut_outputs[][2] = {
    {"She has 3 bags, and each holds 12", WITHHELD},
    {"She has 3 * 4 = 12 pears.\nNext we", WITHHELD},
    {"12", WITHHELD},
    {"The answer is 12", WITHHELD},
    {"The answer is 3.", WITHHELD},
    {"The answer is 3. The answer is 3.", "3"},
    {"Answer: 40 pears or", WITHHELD},
    {"The answer is 12,", WITHHELD},
    {"Answer: She has 12 bags and", WITHHELD},
    {"The answer is 12.\nTo check it, 12 / 4", "12"},
    {"The answer is 12 pears", "12"},
    {"\\boxed{12}", "12"},
    {"#### 12\n", "12"},
    {"The answer is 12. The answer is 12. The answer is", "12"},
    {"The answer is 12. The answer is 12. The answer is 1", "12"},
    {"The answer is 12. Then again, the answer is 3", WITHHELD},
};

START_TEST(an_output_that_was_cut_off_has_only_what_it_declared) {
    assert_finds((tm_search){TM_FIND_NUMBER, .cut_off = true}, cut_outputs[_i]);
}
END_TEST

/* Each is made of 2s and 7s, and equals neither. */
static const char *const compounds[] = {"7\\sqrt{2}",
                                        "7\\sqrt2",
                                        "7 \\sqrt{2}",
                                        "\\sqrt{7}",
                                        "\\sqrt[7]{2}",
                                        "7√2",
                                        "√7",
                                        "7\\pi",
                                        "7π",
                                        "2^{7}",
                                        "7^2",
                                        "7²",
                                        "(2, 7)",
                                        "[2, 7)",
                                        "\\{2, 7\\}",
                                        "2:27",
                                        "7:2",
                                        "2 + 7i",
                                        "7i",
                                        "7x",
                                        "x + 7",
                                        "7xy",
                                        "2, 7",
                                        "2,7,2",
                                        "2.7.2",
                                        "7/0",
                                        "\\log_2 7",
                                        "\\sin 7",
                                        "\\binom72",
                                        "x < 7",
                                        "x \\le 7",
                                        "\\pm 7",
                                        "±7",
                                        "7e^2",
                                        "sqrt(7)",
                                        "7 pi",
                                        "7 squared",
                                        "7 sqrt 2",
                                        ">7",
                                        "7 mod 2",
                                        "2 \\pm 7",
                                        "\\frac{\\pi}{7}",
                                        "\\frac{\\sqrt{2}}{7}",
                                        "\\left( 2, 7 \\right)",
                                        "27_8",
                                        "2.\\overline{7}",
                                        "\\begin{pmatrix} 2 \\\\ 7 \\end{pmatrix}"};

START_TEST(a_number_is_never_cut_out_of_something_larger) {
    static const char *const frames[][2] = {{"", ""},
                                            {"So \\boxed{", "}."},
                                            {"The answer is ", "."},
                                            {"The answer is $", "$."},
                                            {"In the end we find \\(", "\\) as the result."},
                                            {"#### ", "\n"}};
    g_autofree char *reference =
        found_in((tm_search){TM_FIND_NUMBER, .is_reference = true}, compounds[_i]);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(frames); i++) {
        g_autofree char *text =
            g_strconcat(frames[i / 2][0], compounds[_i], frames[i / 2][1], NULL);
        g_autofree char *found = found_in((tm_search){TM_FIND_NUMBER, .is_reference = i % 2}, text);
        ck_assert_msg(g_strcmp0(found, "2") && g_strcmp0(found, "7") && g_strcmp0(found, "27"),
                      "'%s' gave a part of itself", text);
        ck_assert_msg(g_strcmp0(found, reference) == 0, "'%s' gave '%s', and alone '%s'", text,
                      found, reference);
    }
}
END_TEST

static const char *const not_three[] = {"The answer is 3 hours and 20 minutes.",
                                        "He is 5 feet 3 inches tall.",
                                        "It takes 3 and a half days.",
                                        "It is 2**3.",
                                        "It was on 1/2/3.",
                                        "\\boxed{2x + y = 3}",
                                        "\\boxed{|x| = 3}",
                                        "\\boxed{3\\text{ or more}}",
                                        "\\boxed{3!}",
                                        "\\boxed{\\ge 3}",
                                        "\\boxed{x = 1, y = 3}"};

START_TEST(nor_out_of_a_measure_a_bound_or_an_equation) {
    g_autofree char *found = found_in((tm_search){TM_FIND_NUMBER}, not_three[_i]);
    ck_assert_pstr_ne(found, "3");
}
END_TEST

static const char *const references[][2] = {
    {"Half of 36 is 36/2 = <<36/2=18>>18.\n#### 18", "18"},
    {"She sells 9 eggs and so she makes 18 dollars.", "18"},
    {"2,125", "2125"},
    {"$1.50", "1.5"},
    {"18 apples", "18"},
    {"25%", "25"},
    {"x = 5", "5"},
    {"1e-05", "0.00001"},
    {"７万", "70000"},
    {"yes", NULL},
};

START_TEST(reads_a_reference) {
    assert_finds((tm_search){TM_FIND_NUMBER, .is_reference = true}, references[_i]);
}
END_TEST

static const struct {
    const char *opening, *group, *point;
    gunichar zero;
} styles[] = {{"The answer is $", ",", ".", '0'},
              {"Antwort: ", ".", ",", '0'},
              {"Réponse : ", "\u202F", ",", '0'},
              {"So \\(", "{,}", ".", '0'},
              {"答えは", "，", "．", 0xFF10},
              {"উত্তর: ", ",", ".", 0x9E6},
              {"It comes to ", "", ".", '0'},
              {"\u0627\u0644\u062C\u0648\u0627\u0628: ", "\u066C", "\u066B", 0x660}};

/* Writes random digits in a random convention, and expects the same digits back. */
START_TEST(every_convention_gives_the_same_digits) {
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new(styles[_i].opening);
        g_autoptr(GString) plain = g_string_new(NULL);
        int whole = g_rand_int_range(random, 1, 40), places = g_rand_int_range(random, 0, 3);
        for (int i = 0; i < whole + places; i++) {
            int digit = g_rand_int_range(random, i == 0 || (places && i == whole + places - 1), 10);
            if (i > 0 && i <= whole && (whole - i) % 3 == 0)
                g_string_append(text, i == whole ? styles[_i].point : styles[_i].group);
            g_string_append_unichar(text, styles[_i].zero + digit);
            g_string_append_printf(plain, "%s%d", i == whole ? "." : "", digit);
        }
        assert_finds((tm_search){TM_FIND_NUMBER}, (const char *[]){text->str, plain->str});
    }
}
END_TEST

static const char *const boxes[][2] = {
    {"\\boxed{1} or rather \\boxed{\\dfrac{a}{b}}", "\\frac{a}{b}"},
    {"\\boxed{\\left( 1, 2 \\right)}", "(1,2)"},
    {"\\boxed{ 1,000.0 }", "1000"},
    {"\\boxed{\\text{007}}", "7"},
    {"\\boxed{45^{\\circ}}", "45"},
    {"\\boxed{\\tfrac35}, in \\boxed{} as you wished", "\\frac{3}{5}"},
    {"\\fbox{9}. The answer is 10.", "9"},
    {"\\boxed{9} or \\boxed{10}", WITHHELD},
    {"The answer is not $\\boxed{9}$", WITHHELD},
    {"$\\boxed{1}$, $\\boxed{4}$ and $\\boxed{x}$", "1,4,x"},
    {"$\\boxed{9}$. No, wait.", WITHHELD},
    {"\\boxed{cut off", WITHHELD},
    {"42", NULL},
};

START_TEST(reads_a_box) {
    assert_finds((tm_search){TM_FIND_BOXED}, boxes[_i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_an_output, 0, G_N_ELEMENTS(outputs));
    tcase_add_loop_test(tests, an_output_that_was_cut_off_has_only_what_it_declared, 0,
                        G_N_ELEMENTS(cut_outputs));
    tcase_add_loop_test(tests, a_number_is_never_cut_out_of_something_larger, 0,
                        G_N_ELEMENTS(compounds));
    tcase_add_loop_test(tests, nor_out_of_a_measure_a_bound_or_an_equation, 0,
                        G_N_ELEMENTS(not_three));
    tcase_add_loop_test(tests, reads_a_reference, 0, G_N_ELEMENTS(references));
    tcase_add_loop_test(tests, every_convention_gives_the_same_digits, 0, G_N_ELEMENTS(styles));
    tcase_add_loop_test(tests, reads_a_box, 0, G_N_ELEMENTS(boxes));
}
