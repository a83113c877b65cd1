/*
 * Drawing k of n samples is the same as keeping each with chance k/n, given that k were kept. The
 * answers' votes are then independent binomials, whose chances multiply without overflow.
 */
#include "stats/majority.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct answer {
    size_t samples;
    double marks; /* their sum */
};

struct ballot {
    struct answer *answers; /* the commonest first */
    size_t kinds, count, k;
    double *chances;       /* of 0 to k votes */
    double *states, *next; /* [ties][votes given to rivals] */
};

/* The chances that 0 to `most` of `samples` are kept. Logarithms keep the first from underflowing.
 */
static const double *kept_chances(const struct ballot *self, size_t samples, size_t most) {
    double p = (double)self->k / (double)self->count, odds = log(p) - log1p(-p);
    double logarithm = (double)samples * log1p(-p);
    for (size_t kept = 0; kept <= most; kept++) {
        self->chances[kept] = kept <= samples ? exp(logarithm) : 0;
        logarithm += kept < samples ? odds + log((double)(samples - kept) / (double)(kept + 1)) : 0;
    }
    return self->chances;
}

/* The chance that the other k - votes go so that an answer with `votes` wins, sharing any tie. */
static double chance_of_rest(struct ballot *self, size_t winner, size_t votes) {
    size_t left = self->k - votes, width = left + 1, most_ties = 0;
    size_t harmless = self->count - self->answers[winner].samples;
    memset(self->states, 0, width * sizeof *self->states);
    self->states[0] = 1;
    /* Only a rival that could reach as many votes needs a step of its own. */
    for (size_t rival = 0;
         votes <= left && rival < self->kinds && self->answers[rival].samples >= votes; rival++) {
        if (rival == winner)
            continue;
        harmless -= self->answers[rival].samples;
        const double *chances = kept_chances(self, self->answers[rival].samples, votes);
        size_t rows = most_ties + 1;
        most_ties += (most_ties + 1) * votes <= left;
        memset(self->next, 0, (most_ties + 1) * width * sizeof *self->next);
        for (size_t ties = 0; ties < rows; ties++)
            for (size_t given = ties * votes; given <= left; given++) {
                double state = self->states[ties * width + given];
                for (size_t more = 0; state > 0 && more <= votes && given + more <= left; more++)
                    self->next[(ties + (more == votes)) * width + given + more] +=
                        state * chances[more];
            }
        double *done = self->next;
        self->next = self->states;
        self->states = done;
    }
    const double *chances = kept_chances(self, harmless, left);
    double sum = 0;
    for (size_t ties = 0; ties <= most_ties; ties++)
        for (size_t given = 0; given <= left; given++)
            sum += self->states[ties * width + given] * chances[left - given] / (double)(ties + 1);
    return sum;
}

static double chance_of_winning(struct ballot *self, size_t winner) {
    size_t samples = self->answers[winner].samples;
    double sum = 0;
    for (size_t votes = 1; votes <= samples && votes <= self->k; votes++) {
        double own = kept_chances(self, samples, votes)[votes];
        if (own > 1e-18)
            sum += own * chance_of_rest(self, winner, votes);
    }
    return sum / kept_chances(self, self->count, self->k)[self->k];
}

static int commonest_first(const void *left, const void *right) {
    const struct answer *a = left, *b = right;
    if (a->samples != b->samples)
        return a->samples < b->samples ? 1 : -1;
    return (a->marks < b->marks) - (a->marks > b->marks);
}

static double mean_mark(struct answer answer) {
    return answer.marks / (double)answer.samples;
}

static double vote_of_all(const struct ballot *self) {
    struct answer leaders = {0};
    for (size_t i = 0; i < self->kinds && self->answers[i].samples == self->answers[0].samples;
         i++) {
        leaders.samples += self->answers[i].samples;
        leaders.marks += self->answers[i].marks;
    }
    return mean_mark(leaders);
}

static double vote_of_some(struct ballot *self, struct answer silent) {
    double mark = 0, chance = NAN, lowest = silent.samples ? mean_mark(silent) : INFINITY,
           highest = -INFINITY;
    if (silent.samples >= self->k) {
        double none = kept_chances(self, silent.samples, self->k)[self->k];
        none *= kept_chances(self, self->count - silent.samples, 0)[0];
        mark = mean_mark(silent) * none / kept_chances(self, self->count, self->k)[self->k];
    }
    highest = silent.samples ? lowest : highest;
    for (size_t i = 0; i < self->kinds; i++) {
        double own = mean_mark(self->answers[i]);
        /* Answers with as many samples are as likely to win. */
        if (i > 0 && self->answers[i].samples != self->answers[i - 1].samples)
            chance = NAN;
        if (own != 0 && isnan(chance))
            chance = chance_of_winning(self, i);
        mark += own != 0 ? own * chance : 0;
        lowest = fmin(lowest, own);
        highest = fmax(highest, own);
    }
    return fmin(fmax(mark, lowest), highest); /* rounding must not take it past every mark */
}

bool tm_majority_mark(const double *marks, const uint32_t *kinds, size_t count, size_t k,
                      double *mark) {
    struct ballot self = {calloc(count, sizeof *self.answers), 0, count, k};
    double *work = k < count ? calloc((2 * k + 3) * (k + 1), sizeof *work) : NULL;
    bool sound = self.answers && (work || k == count);
    struct answer silent = {0};
    for (size_t i = 0; sound && i < count; i++) {
        struct answer *answer = kinds[i] == UINT32_MAX ? &silent : &self.answers[kinds[i]];
        self.kinds += answer != &silent && answer->samples == 0;
        answer->samples++;
        answer->marks += marks[i];
    }
    if (sound) {
        qsort(self.answers, self.kinds, sizeof *self.answers, commonest_first);
        if (work)
            self = (struct ballot){
                self.answers, self.kinds, count, k, work, work + k + 1, work + (k + 2) * (k + 1)};
        *mark = self.kinds == 0 ? mean_mark(silent)
                : work          ? vote_of_some(&self, silent)
                                : vote_of_all(&self);
    }
    free(self.answers);
    free(work);
    return sound;
}
