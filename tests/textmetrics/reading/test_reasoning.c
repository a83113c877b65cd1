/* The forms are those of vLLM's and SGLang's reasoning parsers. The answers are model-labelled. */
#include "support/test.h"

#include "reading/tags.h"

/* The text is given in memory of its exact size, so that a sanitizer sees any read past it. */
static void assert_answer(const char *output, const char *answer) {
    size_t size = strlen(output);
    g_autofree char *exact = g_memdup2(output, MAX(size, 1));
    tm_text found = tm_without_reasoning((tm_text){exact, size});
    g_autofree char *text = g_strndup(found.data, found.size);
    ck_assert_msg(g_str_equal(text, answer), "'%s' gave '%s', not '%s'", output, text, answer);
}

static const struct {
    const char *open, *close;
    bool needs_open;
} forms[] = {
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"[THINK]", "[/THINK]"},
    {"◁think▷", "◁/think▷"},
    {"<think:6124c78e>", "</think:6124c78e>"},
    {"<seed:think>", "</seed:think>"},
    {"<mm:think>", "</mm:think>"},
    {"<ernie:think>", "</ernie:think>"},
    {"<ifm|think>", "</ifm|think>"},
    {"<ifm|think_faster>", "</ifm|think_faster>"},
    {"<|begin_of_thought|>", "<|end_of_thought|>\n\n<|begin_of_solution|>"},
    {"<|START_THINKING|>", "<|END_THINKING|><|START_TEXT|>"},
    {"<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"},
    {"<|inner_prefix|>", "<|inner_suffix|>"},
    {"<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"},
    {"<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"},
    {"<|channel>thought\n", "<channel|>"},
    {"<ctrl0><ctrl1>", "<ctrl2>"},
    {"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"},
    {"<|start|>assistant<|channel|>analysis<|message|>",
     "<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>"},
    {"<|im_start|>assistant\n<think>", "</think>"},
    {"<｜begin▁of▁sentence｜><think>", "</think>"},
    {"<|channel|>analysis<|message|>", "<|end|>", .needs_open = true},
    {"<|message_model|><|content_thinking|>", "<|end_message|><|message_model|><|content_text|>",
     .needs_open = true},
    {" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", .needs_open = true},
    {"analysis", "assistantfinal", .needs_open = true},
    {"assistantanalysis", "assistantfinal", .needs_open = true},
};

START_TEST(each_form_is_set_apart) {
    /* Every length, so that the closing tag falls at each place in a chunk. */
    for (size_t length = 0; length < 40; length++) {
        g_autofree char *filler = g_strnfill(length, 'm');
        g_autofree char *thought = g_strconcat("We try 3 < 4/5 [", filler, "].", NULL);
        g_autofree char *cut_short = g_strconcat(forms[_i].open, thought, NULL);
        g_autofree char *whole = g_strconcat(cut_short, forms[_i].close, "7", NULL);
        g_autofree char *unopened = g_strconcat(thought, forms[_i].close, "\n\n7", NULL);
        assert_answer(whole, "7");
        assert_answer(cut_short, "");
        ck_assert(tm_ends_in_reasoning((tm_text){cut_short, strlen(cut_short)}));
        ck_assert(!tm_ends_in_reasoning((tm_text){whole, strlen(whole) - 1}));
        if (!forms[_i].needs_open)
            assert_answer(unopened, "7");
    }
}
END_TEST

static const char *const answers[][2] = {
    {"Here is my thought process: 6? Here is my response: 7", "7"},
    {"Here's my thought process:\n6?\nHere's my response:\n7", "7"},
    {"assistantfinal7", "7"},
    {"commentaryOne moment.assistantfinal7", "7"},
    {"analysis6*7 is wanted.assistantfinal42", "42"},
    {"analysisLet's see", ""},
    {"analysisOkay, 6", ""},
    {"analysisQuestion: what is 6", ""},
    {"<|channel|>final<|message|>7<|return|>", "7"},
    {"<|channel|>analysis<|message|>6<|end|><|start|>assistant", ""},
    {"<|channel|>analysis<|message|>5<|end|><|start|>assistant<|channel|>analysis<|message|>6", ""},
    {"<think>5</think>\n<think>6</think>\n7", "7"},
    {"</mm:think>7", "7"},
    {"6 </think> 7", "7"},
    {"<think>not six </think> seven", "seven"},
    {"so f'(x) = 2.</think>f'(x) = 2", "f'(x) = 2"},
    {"Let's say \"six\".</think>It's \"seven\"", "It's \"seven\""},
    {"try ```x\n</think>\n```py\nx\n```", "```py\nx\n```"},
    {"<think>split at \"</think>\" then</think>\n    return 7", "    return 7"},
    {"The `</think>` tag?\n</think>\n7", "7"},
    {"<think>a</think>s.split('</think>')", "s.split('</think>')"},
    /* Wrappers. */
    {"<think>\n6\n</think>\n<answer>\n7\n</answer>", "7"},
    {"6 </think> <answer> 7 </answer><|im_end|>", "7"},
    {"<think>6</think><answer>7", "7"},
    {"<think>6</think><answer>7</answer> Anything else?", "7"},
    {"<think>6</think><answer>\n    return 7\n</answer>", "    return 7"},
    {"<think>6</think><answer></answer>", ""},
    {"<think>6</think><answer>7</answer><answer>8</answer>",
     "<answer>7</answer><answer>8</answer>"},
    {"\n<answer>7</answer>\n", "7"},
    {"6\n</think>\n<response>\n7\n</response>\n", "7"},
    {"<|START_TEXT|>7<|END_TEXT|><|END_OF_TURN_TOKEN|>", "7"},
    {"7<|close|>response<|sep|><|close|>message<|sep|>", "7"},
    {"<|begin_of_solution|>\n\n7\n\n<|end_of_solution|>", "7\n\n"},
    /* End tokens. */
    {"7<|im_end|>\n<|endoftext|><|endoftext|>", "7"},
    {"7<|eot_id|><|start_header_id|>user<|end_header_id|>And 8?", "7"},
    {"    return 7\n<|endoftext|>import os", "    return 7\n"},
    {"```\n7\n```<|EOT|>", "```\n7\n```"},
    {"<b>7</b><｜end▁of▁sentence｜>8", "<b>7</b>"},
    {"seven <|endoftext|>Chapter 1", "seven "},
    {"seven </s>", "seven "},
    {"7</s><pad><pad>", "7"},
    {"7<end_of_turn>\n<eos>\n", "7"},
    {"7[|endofturn|]", "7"},
    {"<|endoftext|>", ""},
    /* A closing tag in an invented turn. */
    {"7<|im_end|>\n<|im_start|>user\n8?<|im_end|>\n<|im_start|>assistant\nso\n</think>\n8", "7"},
    {"7<｜end▁of▁sentence｜>so</think>8", "7"},
    {"<b>7</b><|endoftext|>so[/THINK]8", "<b>7</b>"},
    {"7<|end|><|user|>8?<|end|><|assistant|>so</think>8", "7"},
    {"7<|return|><|start|>assistant<|channel|>final<|message|>8", "7"},
    {"7<|end|><|start|>user<|message|>8?<|end|><|start|>assistant<|channel|>final<|message|>8",
     "7"},
    {"<think>6<|im_end|>\n<|im_start|>assistant\n<think>so</think>8", ""},
    {"6</think>7<|im_end|>so</think>8", "7"},
    {"<think>Is `<|im_end|>` one token?</think>7", "7"},
    {"The <|im_end|> token?\n</think>\n7", "7"},
};

START_TEST(the_answer_is_found) {
    assert_answer(answers[_i][0], answers[_i][1]);
}
END_TEST

static const char *const ordinary[] = {
    "",
    " a < b, and/or [c] ",
    "analysis",
    "analysis of variance",
    "analysis: the word assistantfinal is not English",
    "analysis_result = 1",
    "analysisResult = run(1)",
    "analysisResult.push(1)",
    "analysisType: quick",
    "analysisKey must be set",
    "analysisDate, analysisName",
    "analysisUser is not known",
    "analysisItem's size",
    "analysisStatus: not yet done",
    "assistant manager",
    "commentary on the match",
    "Here is my thought process: 3 and 4 make 7.",
    "Here is my response: 7",
    "Strip <think>a</think> first.",
    "The </think> tag closes it.",
    "It ends with </think>.",
    "Look for `</think>`",
    "answer = text.split(\"</think>\")[-1]",
    "found = re.search(r'.*?</think>\\s*(.*)', text)",
    "```sh\nsed 1,/x/d <<END\n</think>\nEND\n```",
    "end = text.find(f'</think>')",
    "def clean(text):\n    # Drop all up to </think>\n    return text",
    "The <|endoftext|> token parts documents",
    "stops = [\"<|im_end|>\", \"</s>\"]",
    "Tokens: <|im_end|>, and others",
    "<|endoftext|> parts documents",
    "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant",
    "was <s>9</s>",
    "<s>9</s> 7",
    "<p>a</p><code>b</code>",
    "f <| x |> g",
    "<answer> tags hold it",
    "<answer><city>Bern</city></answer>",
    "<response>ok</response>",
};

START_TEST(ordinary_text_is_left_alone) {
    assert_answer(ordinary[_i], ordinary[_i]);
}
END_TEST

START_TEST(what_follows_reasoning_keeps_its_tags) {
    tm_text rest = tm_after_reasoning(TM_TEXT_OF("<think>6</think>\n<answer>7</answer></s>"));
    ck_assert_str_eq(rest.data, "<answer>7</answer></s>");
}
END_TEST

START_TEST(the_scan_agrees_with_a_plain_search) {
    static const char *const pieces[] = {"<", "/", "|", "[", "c", "◁", "｜", "ab", "     ", "\\"};
    g_autoptr(GRegex) starts = g_regex_new("(<[/|c]|\\[/)[a-z]{2}|<｜|◁/", 0, 0, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 90); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GMatchInfo) match = NULL;
        int at = 0;
        bool found = g_regex_match(starts, text->str, 0, &match) &&
                     g_match_info_fetch_pos(match, 0, &at, NULL);
        tm_text whole = {text->str, text->len};
        ck_assert_ptr_eq(tm_next_tag(whole), found ? text->str + at : NULL);
        ck_assert(!found || tm_may_hold_tag(whole));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_form_is_set_apart, 0, G_N_ELEMENTS(forms));
    tcase_add_loop_test(tests, the_answer_is_found, 0, G_N_ELEMENTS(answers));
    tcase_add_loop_test(tests, ordinary_text_is_left_alone, 0, G_N_ELEMENTS(ordinary));
    tcase_add_test(tests, what_follows_reasoning_keeps_its_tags);
    tcase_add_test(tests, the_scan_agrees_with_a_plain_search);
}
