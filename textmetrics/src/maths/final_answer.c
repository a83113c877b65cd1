#include "maths/final_answer.h"

#include "maths/formula.h"
#include "maths/statement.h"
#include "reading/box.h"
#include "reading/declaration.h"

/* A plain "the answer is" further from the end than this was said along the way. */
enum { CLOSING_BYTES = 600, SHORT_OUTPUT = 300, MOST_BOXES = 64 };

/* ---- Boxes ---------------------------------------------------------------------------------- */

/* The size of the spacing or the bound of a formula that ends at `at`, or 0. */
static size_t layout_before(tm_text text, const char *at) {
    static const tm_text commands[] = {{"\\quad", 5}, {"\\qquad", 6}, {"\\text{", 6}};
    size_t room = (size_t)(at - text.data);
    if (room >= 2 && at[-2] == '\\' && tm_is_one_of(at[-1], "()[],; "))
        return 2;
    if (room == 0 || tm_is_ascii_space(at[-1]) || at[-1] == '$' || at[-1] == '*')
        return room > 0;
    for (size_t i = 0; (at[-1] == 'd' || at[-1] == '{') && i < 3; i++)
        if (room >= commands[i].size &&
            tm_after_literal(text, at - commands[i].size, commands[i].data))
            return commands[i].size;
    return 0;
}

static const char *before_layout(tm_text text, const char *at) {
    for (size_t size; (size = layout_before(text, at));)
        at -= size;
    return at;
}

static bool step_back_over(tm_text text, const char **at, const char *word) {
    size_t size = strlen(word);
    bool found = (size_t)(*at - text.data) >= size && memcmp(*at - size, word, size) == 0;
    *at = found ? before_layout(text, *at - size) : *at;
    return found;
}

/* Moves to the box before, if only a comma, "and" or "or" parts the two. Says which in *hedges. */
static bool step_to_neighbour(tm_text text, tm_box *box, bool *hedges) {
    const char *at = before_layout(text, box->start), *braced = at;
    step_back_over(text, &braced, "}"); /* of \text{ and } */
    *hedges = step_back_over(text, &braced, "or");
    bool joined = *hedges || step_back_over(text, &braced, "and");
    at = joined ? braced : at;
    joined |= step_back_over(text, &at, ",");
    if (!joined || at == text.data || at[-1] != '}')
        return false;
    const char *earliest =
        at - text.data > TM_MAX_FORMULA_BYTES ? at - TM_MAX_FORMULA_BYTES : text.data;
    tm_box before;
    if (tm_last_box(tm_between(earliest, at), &before) != TM_WHOLE_BOX || before.end != at)
        return false;
    *box = before;
    return true;
}

static tm_text join_boxes(tm_text text, tm_box last, bool several) {
    tm_box first = last, box = last;
    bool hedges = false;
    for (int i = 0; i < MOST_BOXES && step_to_neighbour(text, &box, &hedges) && (several || hedges);
         i++)
        first = box;
    return tm_between(first.start, last.end);
}

tm_text tm_answering_boxes(tm_text part, bool several) {
    tm_box last;
    if (tm_last_box(part, &last) != TM_WHOLE_BOX)
        return part;
    tm_text boxes = join_boxes(part, last, several);
    return boxes.data == last.start ? last.content : boxes;
}

/* "It is not \boxed{5}". */
static bool is_denied(tm_text text, tm_box box) {
    const char *at = before_layout(text, box.start);
    return step_back_over(text, &at, " not") || step_back_over(text, &at, "n't") ||
           step_back_over(text, &at, "\\neq");
}

/* ---- Declarations --------------------------------------------------------------------------- */

/* "The answer is east" names an answer, but "the answer is correct" only speaks of one. */
static bool is_remark(tm_text words) {
    static const char *const remarks[] = {
        "correct",  "right",     "consistent", "reasonable", "valid",    "same",
        "the",      "a",         "an",         "as",         "in",       "what",
        "verified", "confirmed", "solid",      "plausible",  "accurate", "below"};
    for (size_t i = 0; i < sizeof remarks / sizeof *remarks; i++)
        if (tm_after_spelling(words, words.data, remarks[i]))
            return true;
    return false;
}

static tm_text claimed_value(const tm_declaration *declared) {
    tm_text claim = declared->claim;
    if (claim.size == 0 || claim.size > TM_MAX_FORMULA_BYTES)
        return TM_TEXT_OF("");
    tm_text value = tm_opening_value(claim);
    if (value.size)
        return value;
    if (tm_is_bare_answer(claim) && !is_remark(claim))
        return claim;
    return tm_stated_value(claim);
}

/* The last declaration that names a value, or gives up on one. Returns whether there is one. */
static bool last_declared(tm_text text, tm_declaration *declared, tm_text *value) {
    for (int i = 0; i < MOST_BOXES && tm_previous_declaration(text, declared); i++) {
        *value = declared->stance == TM_ASSERTED ? claimed_value(declared) : TM_TEXT_OF("");
        if (value->size || (declared->stance != TM_ASSERTED && declared->stance != TM_SUPPOSED))
            return true;
    }
    return false;
}

static tm_text unboxed_answer(tm_text text, bool cut_off) {
    bool is_finished = !cut_off && (text.size <= SHORT_OUTPUT || tm_is_finished(text));
    /* An unfinished text can be long, and only a declaration near its end would count. */
    tm_text searched = text;
    if (!is_finished && text.size > CLOSING_BYTES) {
        for (searched.data = tm_end_of(text) - CLOSING_BYTES; tm_is_continuation(*searched.data);)
            searched.data++;
        searched = tm_between(searched.data, tm_end_of(text));
    }
    tm_declaration declared = {0};
    tm_text value = TM_TEXT_OF("");
    bool has_declaration = last_declared(searched, &declared, &value);
    bool is_formal = has_declaration && (declared.is_final || declared.form != TM_SENTENCE);
    if (!is_finished)
        return (declared.is_open ? !cut_off : is_formal) ? value : TM_TEXT_OF("");
    if (has_declaration &&
        (declared.form >= TM_TAG || tm_end_of(text) - declared.start <= CLOSING_BYTES) &&
        (value.size || is_formal || declared.stance != TM_HEDGED || text.size <= SHORT_OUTPUT))
        return value;
    if (!has_declaration && tm_is_bare_answer(text))
        return text;
    /* "Answer:" may head a whole worked solution, so it gives way to that solution's end. */
    tm_text closing =
        is_formal && tm_end_of(value) == tm_end_of(declared.claim) ? value : tm_closing_value(text);
    return closing.size || !is_formal ? closing : value;
}

tm_text tm_final_answer(tm_text text, bool cut_off) {
    text = tm_utf8_trim(text);
    tm_box box;
    tm_box_state state = tm_last_box(text, &box);
    if (state == TM_NO_BOX)
        return text.size ? unboxed_answer(text, cut_off) : text;
    return state == TM_CUT_BOX || is_denied(text, box) ? TM_TEXT_OF("")
                                                       : join_boxes(text, box, true);
}

tm_text tm_reference_answer(tm_text reference) {
    reference = tm_utf8_trim(reference);
    tm_box box;
    if (tm_last_box(reference, &box) == TM_WHOLE_BOX)
        return tm_answering_boxes(reference, true);
    tm_declaration declared = {0};
    tm_text value = TM_TEXT_OF("");
    return reference.size > strlen("####") && last_declared(reference, &declared, &value) &&
                   value.size
               ? value
               : reference;
}
