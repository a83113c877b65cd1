#include "reading/finder.h"

#include "base/failure.h"
#include "maths/final_answer.h"
#include "maths/spelling.h"
#include "reading/box.h"
#include "reading/context.h"
#include "reading/number_context.h"
#include "reading/number_value.h"

enum { MOST_REJECTED = 8, MOST_BOXES = 8, MOST_ASIDES = 3, NEAR_BOX = 80 /* bytes */ };
enum { WIDE_COLON = 0xFF1A };

/* ---- Boxes ---------------------------------------------------------------------------------- */

/* Moves to the box before, if only a comma, "and" or "or" parts the two. */
static tm_joint step_to_neighbour(tm_text text, tm_box *box) {
    tm_text before = tm_between(tm_back_from(text, box->start, NEAR_BOX), box->start);
    if (tm_last_box(before, box) != TM_WHOLE_BOX)
        return TM_APART;
    const char *at = tm_after_delimiters(before, box->end);
    tm_joint joint = tm_read_joint(before, &at);
    return tm_after_delimiters(before, at) == tm_end_of(before) ? joint : TM_APART;
}

/* Reads the last box with its neighbours: "\boxed{2} and \boxed{3}" is the list "2, 3", and
 * "\boxed{5} or \boxed{6}" a hedge. */
static tm_finding read_box(const tm_finder_rules *rules, const tm_inquiry *self, tm_box box,
                           tm_text *answer) {
    tm_text list = box.content, other;
    tm_finding finding = rules->read_box(self, list, answer);
    if (rules->joins_boxes)
        return finding;
    tm_joint joint;
    for (int i = 0;
         i < MOST_BOXES && finding == TM_FOUND && (joint = step_to_neighbour(self->text, &box));
         i++) {
        if (rules->read_box(self, box.content, &other) != TM_FOUND || tm_same_text(other, *answer))
            continue;
        if (joint == TM_ALTERNATIVE)
            return self->search->is_reference ? TM_FOUND : TM_WITHHELD;
        list = tm_joined(box.content, ", ", list, self->arena);
        finding = rules->read_box(self, list, answer);
    }
    return finding;
}

/* ---- Weighing declarations ------------------------------------------------------------------ */

/* What the declarations passed so far, which are the later ones, have left behind. */
struct doubts {
    tm_text rejected[MOST_REJECTED];
    size_t count;
    bool any;
    const char *supposition_end; /* prose up to here may only follow from a supposed answer */
    bool is_cut;                 /* the text ends within a declaration */
    tm_text stub;                /* what there is of its claim */
    tm_declaration decisive;     /* the one that gave the answer, if one did */
};

static bool is_rejected(const struct doubts *self, tm_text answer) {
    for (size_t i = 0; i < self->count; i++)
        if (tm_same_text(self->rejected[i], answer))
            return true;
    return false;
}

/* Reads the text from `at` on, where no declaration stands. */
static tm_finding read_rest(const tm_finder_rules *rules, const tm_inquiry *self, const char *at,
                            bool must_conclude, const struct doubts *doubts, tm_text *answer) {
    if (doubts->is_cut)
        return TM_WITHHELD;
    at = doubts->supposition_end && doubts->supposition_end > at ? doubts->supposition_end : at;
    tm_text rest = tm_between(at, tm_end_of(self->text));
    tm_finding finding = rules->read_prose(self, rest, must_conclude, answer);
    if (finding == TM_FOUND ? is_rejected(doubts, *answer) : doubts->any)
        return TM_WITHHELD;
    return finding;
}

/* By GSM8K's convention the first "####" ends the solution, and what follows is invented. */
static void prefer_first_marker(const tm_finder_rules *rules, const tm_inquiry *self,
                                tm_declaration found, tm_text *answer) {
    tm_text earlier;
    if (!memmem(self->text.data, (size_t)(found.start - self->text.data), "####", 4))
        return;
    while (tm_previous_declaration(self->text, &found))
        if (found.form == TM_MARKER && found.stance == TM_ASSERTED &&
            !memchr(found.claim.data, ' ', found.claim.size) &&
            rules->read_claim(self, &found, &earlier) == TM_FOUND)
            *answer = earlier;
}

/* What one declaration comes to, given what it claims. TM_NOTHING leaves it to the one before. */
static tm_finding weigh(const tm_finder_rules *rules, const tm_inquiry *self,
                        const tm_declaration *found, tm_finding claimed, struct doubts *doubts,
                        tm_text *answer) {
    const tm_language *language = found->language;
    if (found->stance == TM_CUT_OFF ||
        (found->is_open && self->search->cut_off && claimed == TM_WITHHELD)) {
        doubts->is_cut = true;
        doubts->stub = found->claim;
        return TM_NOTHING;
    }
    bool abstains = found->stance != TM_ASSERTED &&
                    tm_after_word(self->text, found->claim.data, TM_NO_ANSWER, &language);
    /* "None of the above" may be the text of a choice. */
    if (abstains && found->stance == TM_HEDGED && claimed == TM_FOUND && rules == &tm_letter_rules)
        return TM_FOUND;
    if (claimed == TM_NOTHING && !abstains)
        return TM_NOTHING;
    doubts->any = true;
    if (!abstains && (found->stance == TM_REJECTED || found->stance == TM_SUPPOSED)) {
        if (found->stance == TM_SUPPOSED && !doubts->supposition_end)
            doubts->supposition_end = tm_end_of(found->claim);
        if (claimed == TM_FOUND && found->stance == TM_REJECTED && doubts->count < MOST_REJECTED)
            doubts->rejected[doubts->count++] = *answer;
        return TM_NOTHING;
    }
    if (claimed == TM_FOUND && found->stance == TM_ASSERTED && !is_rejected(doubts, *answer)) {
        /* A model that loops is cut off in the same answer; one that changes its mind is not. */
        tm_text stub = doubts->stub;
        if (stub.size && !memmem(found->claim.data, found->claim.size, stub.data, stub.size) &&
            !memmem(answer->data, answer->size, stub.data, stub.size))
            return TM_WITHHELD;
        if (found->form == TM_MARKER)
            prefer_first_marker(rules, self, *found, answer);
        doubts->decisive = *found;
        return TM_FOUND;
    }
    bool is_hedged = abstains || claimed == TM_WITHHELD || found->stance == TM_HEDGED;
    /* A bound is a step of the working, which may well go on to the answer. */
    return read_rest(rules, self, tm_end_of(found->claim), is_hedged && !found->is_bound, doubts,
                     answer);
}

/* Weighs the declarations of a part of the text that start before `limit`, from the last back. */
static tm_finding weigh_claims(const tm_finder_rules *rules, const tm_inquiry *self, tm_text part,
                               const char *limit, struct doubts *doubts, tm_text *answer) {
    tm_finding finding = TM_NOTHING;
    bool follows_box = part.data > self->text.data;
    for (tm_declaration found = {limit};
         !finding && rules->read_claim && tm_previous_declaration(part, &found);) {
        /* Where a text was cut off, "1." may have been on its way to "1.5". */
        const char *end = tm_end_of(found.claim);
        found.is_open |= end + 1 == tm_end_of(part) && *end == '.' &&
                         tm_digit_value(tm_code_before(part, end)) >= 0;
        /* After a box, "the answer is about 0.33" only rounds what it holds. */
        if (!(follows_box && found.is_approximate))
            finding =
                weigh(rules, self, &found, rules->read_claim(self, &found, answer), doubts, answer);
    }
    return finding;
}

/* A box is a declaration of its own, but takes the stance of "the answer is not" before it. */
static tm_declaration box_as_declaration(tm_text text, const tm_box *box) {
    tm_declaration own = {box->start, tm_between(box->start, box->end), .language = tm_languages};
    tm_text near = tm_between(tm_back_from(text, box->start, NEAR_BOX), box->end);
    tm_declaration found = {box->start};
    if (tm_previous_declaration(near, &found) &&
        tm_after_delimiters(near, found.claim.data) == box->start)
        own.stance = found.stance;
    if (own.stance == TM_ASSERTED &&
        tm_is_retracted(text, tm_after_delimiters(text, box->end), tm_languages))
        own.stance = TM_WITHDRAWN;
    return own;
}

/* What the last box or declaration that gives an answer comes to. */
static tm_finding read_last_declared(const tm_finder_rules *rules, const tm_inquiry *self,
                                     struct doubts *doubts, tm_text *answer) {
    tm_text text = self->text;
    tm_box box;
    tm_box_state state = tm_last_box(text, &box);
    if (state != TM_WHOLE_BOX)
        return state == TM_CUT_BOX ? TM_WITHHELD
                                   : weigh_claims(rules, self, text, NULL, doubts, answer);
    tm_finding finding =
        weigh_claims(rules, self, tm_between(box.end, tm_end_of(text)), NULL, doubts, answer);
    if (!finding) {
        tm_declaration own = box_as_declaration(text, &box);
        finding = weigh(rules, self, &own, read_box(rules, self, box, answer), doubts, answer);
    }
    return finding ? finding : weigh_claims(rules, self, text, box.start, doubts, answer);
}

/* ---- Answers to other questions ------------------------------------------------------------- */

/* The start of the sentence in which a declaration depends on a condition, or NULL. */
static const char *aside_start(tm_text text, const tm_declaration *found) {
    if (!found->start || found->is_final || found->form >= TM_TAG)
        return NULL;
    /* "The answer would be 16 if she ate 4." */
    tm_text claim = found->claim;
    if (claim.size > strlen("1 if x") && memmem(claim.data, claim.size, " if ", 4) &&
        memmem(found->start, (size_t)(claim.data - found->start), "would", 5))
        return tm_sentence_start(text, found->start);
    return tm_condition_start(text, found->start);
}

/* As read_last_declared. But "If she ate 4, the answer would be 16" gives way to an answer before
 * it, unless the text has had second thoughts since. */
static tm_finding read_declared(const tm_finder_rules *rules, const tm_inquiry *self,
                                struct doubts *doubts, tm_text *answer) {
    tm_finding finding = read_last_declared(rules, self, doubts, answer);
    tm_declaration last = doubts->decisive;
    const char *aside = NULL;
    for (int i = 0; i < MOST_ASIDES && (aside = aside_start(self->text, &last)); i++) {
        tm_inquiry before = {self->search, tm_between(self->text.data, aside), self->arena};
        struct doubts earlier = {0};
        tm_text plain;
        if (read_last_declared(rules, &before, &earlier, &plain) != TM_FOUND ||
            !earlier.decisive.start ||
            tm_has_doubts(tm_between(earlier.decisive.start, last.start)))
            break;
        last = earlier.decisive;
        if (!aside_start(self->text, &last) && !is_rejected(doubts, plain))
            *answer = plain;
    }
    return finding;
}

/* ---- Outputs that run on -------------------------------------------------------------------- */

/* Whether a label's word ends at `at`: its colon or bracket follows, after any number. */
static bool closes_label(tm_text text, const char *at) {
    while (at < tm_end_of(text) && (tm_is_one_of(*at, " *_") || (uint8_t)(*at - '0') < 10))
        at++;
    int32_t code = tm_code_at(text, at);
    return code == ':' || code == ']' || code == WIDE_COLON;
}

/* The start of the first line, after the text's first, that opens with "Question:", "### Q 2:",
 * "[Problem]" or "问题：". */
static const char *next_question(tm_text text) {
    const char *line = text.data, *end = tm_end_of(text);
    while (line < end && (line = memchr(line, '\n', (size_t)(end - line)))) {
        while (line < end && *line == '\n')
            line++;
        const char *word = line, *at;
        while (word < end && tm_is_one_of(*word, " \t*_#["))
            word++;
        /* A label's first letter and its shape are quicker to test than its word. */
        if (word == end || ((uint8_t)*word < 0x80 && !tm_is_one_of(*word | 0x20, "dfhpqsu")))
            continue;
        for (at = word; at < end && (uint8_t)((*at | 0x20) - 'a') < 26;)
            at++;
        bool may_be_label =
            at < end && ((uint8_t)*at >= 0x80 || (at > word && closes_label(text, at)));
        if (may_be_label && (at = tm_after_word(text, word, TM_QUESTION, TM_ANY_LANGUAGE)) &&
            closes_label(text, at))
            return line;
    }
    return NULL;
}

static tm_finding settle(const tm_finder_rules *rules, const tm_inquiry *self, tm_text *answer) {
    if (rules->is_bare && rules->is_bare(self)) {
        *answer = self->text;
        return TM_FOUND;
    }
    tm_finding finding = TM_NOTHING;
    /* A base model goes on to invent more questions, and answers those too. */
    const char *question = self->search->is_reference ? NULL : next_question(self->text);
    if (question) {
        tm_search whole = *self->search;
        whole.cut_off = false;
        tm_inquiry first = {&whole, tm_between(self->text.data, question), self->arena};
        if ((finding = read_declared(rules, &first, &(struct doubts){0}, answer)))
            return finding;
    }
    struct doubts doubts = {0};
    if ((finding = read_declared(rules, self, &doubts, answer)))
        return finding;
    return read_rest(rules, self, self->text.data, false, &doubts, answer);
}

/* ---- The boxed finder ----------------------------------------------------------------------- */

static tm_finding spell_box(const tm_inquiry *self, tm_text content, tm_text *answer) {
    *answer = tm_tidy_formula(content, self->arena);
    return TM_FOUND;
}

static tm_finding spell_reference(const tm_inquiry *self, tm_text prose, bool must_conclude,
                                  tm_text *answer) {
    (void)must_conclude;
    return self->search->is_reference ? spell_box(self, prose, answer) : TM_NOTHING;
}

static const tm_finder_rules boxed_rules = {.read_box = spell_box, .read_prose = spell_reference};

/* ---- The public calls ----------------------------------------------------------------------- */

static const struct {
    const char *signature;
    const tm_finder_rules *rules;
} finders[] = {
    [TM_FIND_NUMBER] = {"number-2", &tm_number_rules},
    [TM_FIND_LETTER] = {"letter-2", &tm_letter_rules},
    [TM_FIND_BOXED] = {"boxed-2", &boxed_rules},
    [TM_FIND_MATH] = {"math", &tm_maths_rules},
};

const char *tm_finder_signature(tm_finder finder) {
    return finders[finder].signature;
}

bool tm_find_answer(const tm_search *search, tm_text text, tm_answer *answer, tm_error *error) {
    tm_arena arena = {0};
    tm_inquiry reading = {search, text.size ? tm_utf8_trim_end(text) : TM_TEXT_OF(""), &arena};
    /* White space after an answer shows that it is whole. */
    if (search->cut_off && text.size)
        reading.text = text;
    tm_text spelt = {0};
    tm_finding finding = settle(finders[search->finder].rules, &reading, &spelt);
    bool is_void = !search->is_reference && (finding == TM_WITHHELD || search->cut_off);
    *answer = (tm_answer){finding == TM_FOUND ? spelt
                          : is_void           ? TM_TEXT_OF("")
                                              : text,
                          finding == TM_FOUND, arena.blocks};
    if (!arena.failed)
        return true;
    tm_answer_release(answer);
    return tm_out_of_memory(error);
}

void tm_answer_release(tm_answer *answer) {
    if (answer->memory)
        tm_arena_release(&(tm_arena){answer->memory});
    *answer = (tm_answer){0};
}
