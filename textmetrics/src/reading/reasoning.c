/* A reasoning model's thinking is not its answer, and nor are the tokens around that answer. */
#include "reading/tags.h"

#include "metric.h"
#include "text/unicode.h"

/* ---- Reasoning ------------------------------------------------------------------------------- */

enum form_kind {
    /* Tags. A chat template may have written the first, so the second is enough; it must be one
     * that tm_next_tag finds. */
    TAGS,
    BLOCK,  /* tags of which the second has other uses, and means nothing alone */
    PHRASE, /* plain words, which mean nothing unless both are there */
    CHANNEL /* the same, but the first is enough where it runs straight into a sentence */
};

/* Of the rows that an output opens, the first that it closes is taken. */
static const struct form {
    const char *open, *close;
    enum form_kind kind;
} forms[] = {
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"[THINK]", "[/THINK]"},
    {"◁think▷", "◁/think▷"},
    {"<think:*>", "</think:*>"},
    {"<seed:think>", "</seed:think>"},
    {"<mm:think>", "</mm:think>"},
    {"<ernie:think>", "</ernie:think>"},
    {"<ifm|think*>", "</ifm|think*>"},
    {"<|begin_of_thought|>", "<|end_of_thought|>"},
    {"<|START_THINKING|>", "<|END_THINKING|>"},
    {"<|inner_prefix|>", "<|inner_suffix|>"},
    {"<|open|>think<|sep|>", "<|close|>think<|sep|>"},
    {"<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"},
    {"<|channel>", "<channel|>"},
    {"<ctrl1>", "<ctrl2>"},
    {"<|channel|>analysis", "<|channel|>final*<|message|>"},
    {"<|channel|>analysis", "<|end|>", BLOCK},
    {"<|content_thinking|>", "<|end_message|>", BLOCK},
    {"to=self<|message|>", "to=user<|message|>", BLOCK},
    {"to=self<|message|>", "<|eom|>", BLOCK},
    /* gpt-oss's channels, decoded without their special tokens. */
    {"analysis", "assistantfinal", CHANNEL},
    {"assistantanalysis", "assistantfinal", CHANNEL},
    {"assistant", "assistantfinal", PHRASE},
    {"commentary", "assistantfinal", PHRASE},
    {"Here*s my thought process:", "Here*s my response:", PHRASE},
};

/* What starts a model's turn, or the next message in it. */
static const char *const turn_starts[] = {
    "<|start|>assistant",      "<|message_model|>", "<ctrl0>",
    "<|im_start|>assistant\n", "<|assistant|>",     "<｜Assistant｜>",
    "<｜begin▁of▁sentence｜>"};

/* Whatever follows one of these is another turn or document, or padding. */
static const char *const end_tokens[] = {
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|EOT|>",
    "<|eot|>",
    "<|eom|>",
    "<|end|>",
    "<|return|>",
    "<|call|>",
    "<|user|>",
    "<|endofturn|>",
    "<|end_of_turn|>",
    "<|end_of_msg|>",
    "<|end_message|>",
    "<|message_sep|>",
    "<|ernie:im_end|>",
    "<|plamo:tag|>",
    "<|end_of_solution|>",
    "<|END_RESPONSE|>",
    "<|END_TEXT|>",
    "<|END_OF_TURN_TOKEN|>",
    "<|close|>response<|sep|>",
    "<|close|>message<|sep|>",
    "<|content_model_end_sampling|>",
    "<｜end▁of▁sentence｜>",
};

/* How gpt-oss begins to think. After "analysis", any other word may be the rest of a name, as in
 * "analysisId is required". */
static const char *const first_words[] = {
    "We",        "I",       "You",       "They",     "It",     "The",     "A",         "This",
    "That",      "These",   "There",     "Here",     "Let",    "Okay",    "Ok",        "Alright",
    "Hmm",       "Well",    "So",        "First",    "Now",    "To",      "If",        "For",
    "In",        "Need",    "Given",     "Just",     "Simple", "Compute", "Calculate", "Solve",
    "Find",      "Provide", "Explain",   "What",     "Which",  "How",     "User asks", "User wants",
    "User says", "User:",   "Question:", "Problem:", "Task:",
};

/* A text with more mentions of tags than this is about them. */
enum { MAX_MENTIONS = 16 };

static tm_text from(tm_text text, const char *start) {
    return tm_between(start, tm_end_of(text));
}

static tm_text without_leading_space(tm_text text) {
    while (text.size > 0 && tm_is_ascii_space((uint8_t)*text.data))
        text = from(text, text.data + 1);
    return text;
}

/* Blank lines after the tag go, but the indentation of a first line of code stays. */
static tm_text after_tag(tm_text text, const char *tag_end) {
    const char *word = without_leading_space(from(text, tag_end)).data;
    const char *line = word;
    while (line > tag_end && line[-1] != '\n')
        line--;
    return from(text, line > tag_end ? line : word);
}

/* The size of whichever of the tags the text starts with, or 0. */
static size_t any_tag_size(tm_text text, const char *const *tags, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count && !size; i++)
        size = tm_tag_size(text, tags[i]);
    return size;
}

/* A model that was not stopped writes on past its end token. Only the first special token in
 * `part` of the text is looked at: a text with others before it shows a chat template. */
static tm_text find_end_token(tm_text text, tm_text part) {
    const char *at = tm_next_tag(part);
    while (at && at[1] != '|' && !tm_tag_size(from(text, at), "<｜"))
        at = tm_next_tag(from(part, at + 1));
    if (!at || at == text.data)
        return (tm_text){0};
    tm_text token = {at, any_tag_size(from(text, at), end_tokens, TM_COUNT(end_tokens))};
    /* A model's own token touches a word on one side at least, or has a line to itself. */
    tm_text next = from(text, tm_end_of(token));
    bool is_set_off =
        strchr(" ([{=", at[-1]) && !(next.size && tm_is_ascii_alphanumeric((uint8_t)*next.data));
    return !token.size || is_set_off || tm_tag_is_mentioned(text, token) ? (tm_text){0} : token;
}

/* Whether the model's turn ends in `part`, so that a later tag closes only an invented one. But
 * gpt-oss's turn goes on with its next message, or with a tool's. */
static bool ends_turn(tm_text text, tm_text part) {
    /* Reasoning is long and seldom has a special token, and memchr is the quickest through it. */
    const char *at = part.data;
    while ((at = memchr(at, '<', (size_t)(tm_end_of(part) - at))) && at[1] != '|' &&
           at[1] != "｜"[0])
        at++;
    tm_text token = at ? find_end_token(text, from(part, at)) : (tm_text){0};
    if (!token.size)
        return false;
    tm_text rest = from(text, token.data),
            next = without_leading_space(from(text, tm_end_of(token)));
    return !tm_tag_size(rest, "<|call|>") &&
           !(tm_tag_size(rest, "<|end|>") &&
             (tm_tag_size(next, "<|start|>assistant") || tm_tag_size(next, "<|channel|>")));
}

static bool has_first_word(tm_text text) {
    for (size_t i = 0; i < TM_COUNT(first_words); i++) {
        size_t size = tm_tag_size(text, first_words[i]);
        if (size && size < text.size && !tm_is_ascii_alphanumeric((uint8_t)text.data[size]))
            return true;
    }
    return false;
}

/* Tells "analysisWe need" from "analysis of" and from the code "analysisResult = 1". */
static bool starts_sentence(tm_text text) {
    const char *at = text.data, *end = tm_end_of(text);
    if (!has_first_word(text))
        return false;
    for (at++; at < end && *at >= 'a' && *at <= 'z';)
        at++;
    tm_text rest = from(text, at);
    if (tm_tag_size(rest, "'") || tm_tag_size(rest, "’") || tm_tag_size(rest, ", "))
        return true;
    if (tm_tag_size(rest, ": ")) { /* "Question: what is", but not "Type: string" */
        while (++at + 1 < end && at[1] != '\n')
            if (at[1] == ' ')
                return true;
        return false;
    }
    return rest.size > 1 && at[0] == ' ' && !strchr("=+-*/%<>|&^?:{", at[1]);
}

/* Reasoning may speak of its own closing tag before it closes. */
static tm_text find_close(tm_text text, const struct form *form) {
    tm_text first = tm_find_tag(text, form->close), close = first;
    for (int i = 0; close.data && i < MAX_MENTIONS; i++) {
        /* Where a line starts it closes, which spares most outputs the look for mentions. */
        if (close.data == text.data || close.data[-1] == '\n' || !tm_tag_is_mentioned(text, close))
            return close;
        close = tm_find_tag(from(text, tm_end_of(close)), form->close);
    }
    return form->kind <= BLOCK ? first : (tm_text){0};
}

/* Whether a form, or any tag, may start the text. Unrolled, the loop is a few comparisons. */
TM_INLINE bool may_open(tm_text text) {
    enum { HEAD = 4 }; /* no opening is shorter, or has its * sooner */
    if (text.size < HEAD)
        return false;
    bool found = text.data[0] == '<';
#pragma GCC unroll 64
    for (size_t i = 0; i < TM_COUNT(forms); i++)
        found = found || (forms[i].open[0] != '<' && memcmp(text.data, forms[i].open, HEAD) == 0);
    return found;
}

enum reasoning { NO_REASONING, CLOSED, UNCLOSED };

/* Moves past reasoning that opens where the text starts. */
static enum reasoning skip_opened(tm_text *text) {
    tm_text start = without_leading_space(*text);
    if (!may_open(start))
        return NO_REASONING;
    start = from(start, start.data + any_tag_size(start, turn_starts, TM_COUNT(turn_starts)));
    start = without_leading_space(start);
    bool is_cut_short = false;
    for (const struct form *form = forms; form < forms + TM_COUNT(forms); form++) {
        size_t size = tm_tag_size(start, form->open);
        tm_text close = size ? find_close(start, form) : (tm_text){0};
        if (close.data && form->kind == TAGS && close.data > start.data + size &&
            ends_turn(start, tm_between(start.data + size, close.data)))
            close.data = NULL;
        if (close.data) {
            *text = after_tag(start, tm_end_of(close));
            return CLOSED;
        }
        is_cut_short |=
            size && (form->kind <= BLOCK ||
                     (form->kind == CHANNEL && starts_sentence(from(start, start.data + size))));
    }
    if (is_cut_short)
        *text = from(start, tm_end_of(start));
    return is_cut_short ? UNCLOSED : NO_REASONING;
}

/* Moves past reasoning that the prompt opened. `tag` is the first that the text may hold. */
static void skip_unopened(tm_text *text, const char *tag) {
    const char *first = tag;
    for (int mentions = 0; tag && mentions < MAX_MENTIONS;
         tag = tm_next_tag(from(*text, tag + 1))) {
        for (const struct form *form = forms; form < forms + TM_COUNT(forms); form++) {
            if (form->kind != TAGS || form->close[1] != tag[1])
                continue;
            tm_text close = {tag, tm_tag_size(from(*text, tag), form->close)};
            if (!close.size)
                continue;
            /* An opening tag further in is text about tags, such as code that strips them. */
            if (!tm_find_tag(tm_between(text->data, tag), form->open).data &&
                !tm_tag_is_mentioned(*text, close)) {
                if (!ends_turn(*text, tm_between(first, tag)))
                    *text = after_tag(*text, tm_end_of(close));
                return;
            }
            mentions++;
        }
    }
}

/* NO_REASONING is for a text that surely holds none, and no closing tag or special token. */
static enum reasoning skip_reasoning(tm_text *text) {
    enum reasoning last = skip_opened(text);
    if (last == NO_REASONING) {
        const char *tag = tm_may_hold_tag(*text) ? tm_next_tag(*text) : NULL;
        if (!tag)
            return NO_REASONING;
        skip_unopened(text, tag);
    }
    /* Each look for a closing tag may read to the end, so only so many blocks are followed. */
    for (int blocks = 0; blocks < MAX_MENTIONS && last != UNCLOSED; blocks++)
        if ((last = skip_opened(text)) == NO_REASONING)
            return CLOSED;
    return last;
}

tm_text tm_after_reasoning(tm_text output) {
    if (output.size > 0)
        skip_reasoning(&output);
    return output;
}

bool tm_ends_in_reasoning(tm_text output) {
    return output.size > 0 && skip_reasoning(&output) == UNCLOSED;
}

/* ---- What surrounds the answer --------------------------------------------------------------- */

static const char *const answer_starts[] = {
    "<|begin_of_solution|>",
    "<|START_RESPONSE|>",
    "<|START_TEXT|>",
    "<|open|>response<|sep|>",
    "<|content_text|>",
    "to=user<|message|>",
    "<|channel|>commentary<|message|>",
};

/* These could be markup, so they count only at the very end. */
static const char *const last_tokens[] = {
    "</s>",      "<eos>", "<pad>", "<end_of_turn>", "<turn|>",       "<seed:eos>",
    "<ctrl100>", "<eop>", "[EOS]", "[EOT]",         "[|endofturn|]",
};

static const struct wrapper {
    const char *open, *close;
    bool needs_reasoning; /* without any before it, it is the root of a document */
} wrappers[] = {
    {"<answer>", "</answer>"},
    {"<|begin_of_box|>", "<|end_of_box|>"},
    {"<response>", "</response>", .needs_reasoning = true},
};

static tm_text without_trailing_space(tm_text text) {
    while (text.size > 0 && tm_is_ascii_space((uint8_t)text.data[text.size - 1]))
        text.size--;
    return text;
}

static tm_text without_first(tm_text text, const char *const *tags, size_t count) {
    tm_text start = without_leading_space(text);
    size_t size = any_tag_size(start, tags, count);
    return size ? after_tag(start, start.data + size) : text;
}

/* The size of whichever of the tokens the text ends with, or 0. */
static size_t last_token_size(tm_text text, const char *const *tokens, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(tokens[i]);
        if (size <= text.size && memcmp(tm_end_of(text) - size, tokens[i], size) == 0)
            return size;
    }
    return 0;
}

static tm_text without_last_tokens(tm_text text) {
    bool is_html = tm_find_tag(text, "<s>").data; /* where </s> ends struck-out text */
    for (;;) {
        tm_text rest = without_trailing_space(text);
        size_t size = last_token_size(rest, last_tokens, TM_COUNT(last_tokens));
        if (!size)
            size = last_token_size(rest, end_tokens, TM_COUNT(end_tokens));
        if (!size || (is_html && tm_tag_size(from(rest, tm_end_of(rest) - size), "</s>")))
            return text;
        text.size = rest.size - size;
    }
}

/* After reasoning, a stop may have taken the closing tag, or remarks may follow it. */
static tm_text unwrapped(tm_text text, const struct wrapper *wrapper, bool has_reasoned) {
    tm_text whole = without_trailing_space(without_leading_space(text));
    size_t size = tm_tag_size(whole, wrapper->open);
    if (!size)
        return text;
    tm_text inside = after_tag(whole, whole.data + size);
    tm_text close = tm_find_tag(inside, wrapper->close);
    bool is_only_text = close.data && tm_end_of(close) == tm_end_of(whole) &&
                        *without_leading_space(inside).data != '<';
    if (tm_find_tag(inside, wrapper->open).data ||
        !(has_reasoned || (is_only_text && !wrapper->needs_reasoning)))
        return text;
    return close.data ? without_trailing_space(tm_between(inside.data, close.data)) : inside;
}

static bool may_end_in_token(tm_text text) {
    text = without_trailing_space(text);
    if (text.size < 2)
        return false;
    const char *last = tm_end_of(text) - 1;
    return *last == '>' ||
           (*last == ']' && last_token_size(text, last_tokens, TM_COUNT(last_tokens)));
}

__attribute__((noinline)) static tm_text find_answer(tm_text output) {
    tm_text text = output;
    if (skip_reasoning(&text) == NO_REASONING && !may_end_in_token(text))
        return output;
    bool has_reasoned = text.size < output.size;
    text = without_first(text, turn_starts, TM_COUNT(turn_starts));
    text = without_first(text, answer_starts, TM_COUNT(answer_starts));
    tm_text end = find_end_token(text, text);
    text = without_last_tokens(end.data ? tm_between(text.data, end.data) : text);
    for (size_t i = 0; i < TM_COUNT(wrappers); i++)
        text = unwrapped(text, &wrappers[i], has_reasoned);
    return text;
}

/* Every output comes here, and nearly all are plain, which takes a few nanoseconds to see. */
tm_text tm_without_reasoning(tm_text output) {
    if (output.size < strlen("</s>"))
        return output;
    char first = output.data[0], last = output.data[output.size - 1];
    bool is_plain = (uint8_t)first > ' ' && (uint8_t)last > ' ' && last != ']' &&
                    !may_open(output) && !tm_may_hold_tag(output);
    return is_plain ? output : find_answer(output);
}
