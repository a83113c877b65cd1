/*
 * The ends of both regions, in order, cut the line into pieces: each end, and each gap between
 * two. A region is then a bit for each piece, so unions and differences are bit operations.
 */
#include "maths/regions.h"

#include "base/utf8.h"

enum { MAX_ENDS = 31 };

typedef uint64_t pieces; /* bit 2i is the gap below end i, and bit 2i + 1 is that end */

struct line {
    tm_calculator *calculator;
    tm_point point;
    const tm_quantity *ends[MAX_ENDS]; /* in order */
    size_t count;
    tm_text subject; /* the symbol that inequalities speak of */
    bool has_symbolic_end, failed;
};

static pieces everything(const struct line *self) {
    return ((pieces)2 << 2 * self->count) - 1;
}

/* The pieces below a value, and with `inclusive` the value too. A new value becomes an end. */
static pieces below(struct line *self, const tm_formula *end, bool inclusive) {
    self->failed |= !tm_is_scalar(end) || end->is_percent;
    if (self->failed)
        return 0;
    self->has_symbolic_end |= end->has_symbol;
    tm_quantity *value = tm_take_quantity(self->calculator);
    tm_evaluate(self->calculator, end, self->point, value);
    size_t rank = 0;
    tm_order order = value->kind == TQ_UNDEFINED ? TQ_UNKNOWN : TQ_MORE;
    while (value->kind < TQ_INFINITE && rank < self->count &&
           (order = tm_order_of(self->calculator, value, self->ends[rank], end->has_symbol)) ==
               TQ_MORE)
        rank++;
    bool is_new = order != TQ_SAME && value->kind < TQ_INFINITE;
    self->failed = order > TQ_MORE || (is_new && self->count == MAX_ENDS);
    if (is_new && !self->failed) {
        for (size_t i = self->count++; i > rank; i--)
            self->ends[i] = self->ends[i - 1];
        self->ends[rank] = value;
    } else {
        self->calculator->taken--;
    }
    if (value->kind == TQ_INFINITE)
        return mpq_sgn(value->exact) > 0 ? everything(self) : 0;
    return ((pieces)2 << (2 * rank + inclusive)) - 1;
}

/* The values that stand in this relation to `end`. */
static pieces related(struct line *self, tm_relation relation, const tm_formula *end) {
    pieces less = below(self, end, false), at_most = below(self, end, true), all = everything(self);
    const pieces by_relation[] = {[TM_EQUAL] = at_most & ~less,
                                  [TM_UNEQUAL] = less | (all & ~at_most),
                                  [TM_LESS] = less,
                                  [TM_AT_MOST] = at_most,
                                  [TM_GREATER] = all & ~at_most,
                                  [TM_AT_LEAST] = all & ~less};
    return by_relation[relation];
}

static pieces region_of(struct line *self, const tm_formula *formula);

/* "x > 2", "2 < x <= 5" or "x ∈ [2, 5]". */
static pieces solve(struct line *self, const tm_formula *relation) {
    static const tm_relation mirrored[] = {
        [TM_EQUAL] = TM_EQUAL,      [TM_UNEQUAL] = TM_UNEQUAL, [TM_LESS] = TM_GREATER,
        [TM_AT_MOST] = TM_AT_LEAST, [TM_GREATER] = TM_LESS,    [TM_AT_LEAST] = TM_AT_MOST};
    const tm_formula *left = relation->first, *subject = left->next;
    if (relation->count == 2 && left->kind == TF_SYMBOL)
        subject = left;
    self->failed |= relation->count > 3 || subject->kind != TF_SYMBOL ||
                    (self->subject.size && !tm_same_text(self->subject, subject->text)) ||
                    (subject != left && subject->relation == TM_MEMBER);
    if (self->failed)
        return 0;
    self->subject = subject->text;
    pieces region = subject == left ? ~(pieces)0 : related(self, mirrored[subject->relation], left);
    const tm_formula *right = subject->next;
    if (right && right->relation == TM_MEMBER)
        region &= region_of(self, right);
    else if (right)
        region &= related(self, right->relation, right);
    return region;
}

/* Conditions joined by "and" or a comma hold together, unless nothing could satisfy them all. */
static pieces join_members(struct line *self, const tm_formula *list) {
    pieces any = 0, all = ~(pieces)0;
    bool are_conditions = list->kind == TF_LIST && list->tag != '|';
    TM_EACH_PART(member, list) {
        /* The members of a set are points, and a bare pair of brackets might be one. */
        self->failed |= list->kind == TF_SET && !tm_is_scalar(member);
        pieces region =
            tm_is_scalar(member) ? related(self, TM_EQUAL, member) : region_of(self, member);
        are_conditions &= member->kind == TF_RELATION;
        any |= region;
        all &= region;
    }
    return are_conditions && all ? all : any;
}

static pieces region_of(struct line *self, const tm_formula *formula) {
    switch (formula->kind) {
    case TF_REALS:
        return everything(self);
    case TF_RELATION:
        return solve(self, formula);
    case TF_LIST:
    case TF_SET:
        return join_members(self, formula);
    case TF_SET_JOIN: {
        pieces a = region_of(self, formula->first), b = region_of(self, formula->last);
        return formula->tag == '|' ? a | b : formula->tag == '&' ? a & b : a & ~b;
    }
    case TF_BRACKETS:
        if (formula->count == 2) {
            /* Both must be ends before either's pieces are counted. */
            below(self, formula->first, false);
            pieces to = below(self, formula->last, formula->closer == TM_SQUARE);
            pieces interval = to & ~below(self, formula->first, formula->tag == TM_ROUND);
            self->failed |= !interval; /* (5, 2) is a point */
            return interval;
        }
        __attribute__((fallthrough));
    default:
        self->failed = true;
        return 0;
    }
}

/* Whether a formula can only be meant as a region, where "(1, 2)" or "1, 2" can be other things. */
static bool is_region(const tm_formula *formula) {
    if (formula->kind == TF_RELATION)
        return formula->last->relation != TM_EQUAL;
    if (formula->kind == TF_LIST)
        TM_EACH_PART(member, formula) {
            if (is_region(member))
                return true;
        }
    if (formula->kind == TF_BRACKETS)
        return formula->last->kind == TF_INFINITY ||
               (formula->first->kind == TF_NEGATIVE && formula->first->first->kind == TF_INFINITY);
    return formula->kind == TF_REALS || formula->kind == TF_SET_JOIN;
}

bool tm_same_region(tm_calculator *calculator, const tm_formula *a, const tm_formula *b) {
    bool same = is_region(a) || is_region(b), has_symbolic_end = true;
    for (unsigned index = 0; same && has_symbolic_end && index < TM_POSITIVE_POINTS; index++) {
        size_t taken = calculator->taken;
        struct line line = {calculator, {index}};
        /* The first pass only finds the ends. */
        region_of(&line, a);
        region_of(&line, b);
        pieces first = region_of(&line, a);
        same = first == region_of(&line, b) && !line.failed && (first || !line.has_symbolic_end);
        has_symbolic_end = line.has_symbolic_end;
        calculator->taken = taken;
    }
    return same;
}
