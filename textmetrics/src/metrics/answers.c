/* Metrics of answers that are right or wrong: by a verdict, a label or the likeliest choice. */
#include "metrics/families.h"

#include "base/label.h"
#include "base/utf8.h"

enum kind { ACCURACY, ACC_NORM };

static const tm_roles BY_LIKELIHOOD = TM_ROLE(TM_LOGLIKELIHOODS) | TM_ROLE(TM_REFERENCE);

static bool setup(tm_instance *metric, tm_error *error) {
    (void)error;
    tm_roles given = metric->settings->roles;
    bool normalised = metric->descriptor->kind == ACC_NORM;
    if ((given & TM_ROLE(TM_VERDICT)) && !normalised)
        metric->reads = TM_ROLE(TM_VERDICT);
    else if (given & TM_ROLE(TM_LOGLIKELIHOODS))
        metric->reads =
            BY_LIKELIHOOD | (normalised ? TM_ROLE(TM_CHOICES) : given & TM_ROLE(TM_CHOICES));
    else
        metric->reads = TM_PREDICTION_AND_REFERENCE;
    if (normalised && !(given & TM_ROLE(TM_LOGLIKELIHOODS)))
        metric->unavailable = "it needs the log-likelihood of each choice, and these answers were "
                              "generated";
    return true;
}

static bool read_verdicts(tm_slice *slice, double *right) {
    const double *verdicts = tm_slice_numbers(slice, TM_VERDICT);
    for (size_t row = 0; verdicts && row < slice->rows; row++) {
        right[row] = verdicts[row];
        if (right[row] != 0 && right[row] != 1 && !tm_row_failed(slice, row))
            return tm_slice_fail(slice, TM_VERDICT, row, "a verdict must be 1, 0, true or false");
    }
    return verdicts;
}

static bool match_numbers(tm_slice *slice, double *right) {
    const double *predictions = tm_slice_numbers(slice, TM_PREDICTION);
    const double *references = predictions ? tm_slice_numbers(slice, TM_REFERENCE) : NULL;
    for (size_t row = 0; references && row < slice->rows; row++)
        right[row] = predictions[row] == references[row] ? 1.0 : 0.0;
    return references;
}

static bool match_labels(tm_slice *slice, double *right) {
    const tm_column *columns = slice->columns;
    if (!columns[TM_PREDICTION].texts && !columns[TM_REFERENCE].texts &&
        !columns[TM_REFERENCE].offsets)
        return match_numbers(slice, right);
    const tm_text *predictions = tm_slice_texts(slice, TM_PREDICTION);
    const tm_text *references = predictions ? tm_slice_references(slice) : NULL;
    for (size_t row = 0; references && row < slice->rows; row++) {
        size_t end = tm_row_start(slice, TM_REFERENCE, row + 1);
        size_t i = tm_row_start(slice, TM_REFERENCE, row);
        while (i < end && !tm_labels_match(predictions[row], references[i], slice->arena))
            i++;
        right[row] = i < end;
    }
    return references;
}

/* One multiple-choice question. */
struct question {
    size_t count;
    const double *likelihoods;
    const tm_text *choices; /* may be NULL */
};

/* An index or a letter comes before a choice's text, as choices may be numbers themselves.
 * Returns the count when the reference names no choice. */
static size_t named_choice(const struct question *question, tm_text reference, tm_arena *arena) {
    tm_text key = tm_label_key(reference, arena);
    double index = -1;
    if (key.size == 1 && key.data[0] >= 'a' && key.data[0] <= 'z')
        index = key.data[0] - 'a';
    else if (!tm_text_number(key, &index) || !tm_same_text(key, tm_label_name(reference, arena)))
        index = -1; /* "true" and "false" are choices' texts, not indices */
    if (index >= 0 && index < (double)question->count && index == floor(index))
        return (size_t)index;
    for (size_t i = 0; question->choices && i < question->count; i++)
        if (tm_labels_match(question->choices[i], reference, arena))
            return i;
    return question->count;
}

/* The first of the likeliest. An empty choice counts as one character. */
static size_t likeliest(const struct question *question, bool per_character) {
    size_t best = 0;
    double highest = -INFINITY;
    for (size_t i = 0; i < question->count; i++) {
        double score = question->likelihoods[i];
        if (per_character)
            score /= fmax(1, (double)tm_utf8_characters(question->choices[i]));
        if (score > highest) {
            highest = score;
            best = i;
        }
    }
    return best;
}

static bool mark_question(tm_slice *slice, size_t row, const struct question *question,
                          bool per_character, double *right) {
    if (question->choices && tm_row_size(slice, TM_CHOICES, row) != question->count)
        return tm_slice_fail(slice, TM_LOGLIKELIHOODS, row,
                             "there are %zu log-likelihoods for %zu choices", question->count,
                             tm_row_size(slice, TM_CHOICES, row));
    size_t picked = likeliest(question, per_character);
    const tm_text *references =
        slice->checked_texts[TM_REFERENCE] + tm_row_start(slice, TM_REFERENCE, row);
    *right = 0;
    for (size_t i = 0; i < tm_row_size(slice, TM_REFERENCE, row); i++) {
        size_t choice = named_choice(question, references[i], slice->arena);
        if (choice == question->count)
            return tm_slice_fail(slice, TM_REFERENCE, row,
                                 "the reference '%.*s' names none of the %zu choices; give a "
                                 "letter, or an index from 0",
                                 TM_EXCERPT(references[i]), question->count);
        if (choice == picked)
            *right = 1;
    }
    return true;
}

static bool pick_choices(tm_slice *slice, const tm_instance *metric, double *right) {
    const double *likelihoods = tm_slice_number_lists(slice, TM_LOGLIKELIHOODS);
    bool has_choices = metric->reads & TM_ROLE(TM_CHOICES);
    if (!likelihoods || !tm_slice_references(slice) ||
        (has_choices && !tm_slice_text_lists(slice, TM_CHOICES)))
        return false;
    for (size_t row = 0; row < slice->rows; row++) {
        struct question question = {tm_row_size(slice, TM_LOGLIKELIHOODS, row),
                                    likelihoods + tm_row_start(slice, TM_LOGLIKELIHOODS, row)};
        if (has_choices)
            question.choices =
                slice->checked_texts[TM_CHOICES] + tm_row_start(slice, TM_CHOICES, row);
        if (!tm_row_failed(slice, row) &&
            !mark_question(slice, row, &question, metric->descriptor->kind == ACC_NORM,
                           &right[row]))
            return false;
    }
    return true;
}

static bool mark(tm_slice *slice, const tm_instance *metric, double *right) {
    if (metric->reads & TM_ROLE(TM_VERDICT))
        return read_verdicts(slice, right);
    if (metric->reads & TM_ROLE(TM_LOGLIKELIHOODS))
        return pick_choices(slice, metric, right);
    return match_labels(slice, right);
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!mark(slice, requests[i].metric, requests[i].stats))
            return false;
    return true;
}

static void sign(const tm_instance *metric, tm_signature *signature) {
    if (metric->reads & TM_ROLE(TM_VERDICT))
        tm_sign(signature, "by", "verdict");
    else
        tm_sign(signature, "by",
                metric->reads & TM_ROLE(TM_LOGLIKELIHOODS) ? "likelihood" : "label");
}

static const tm_descriptor metrics[] = {
    {{"accuracy", "code and answers", "the share of answers that are right",
      "predictions and references, or a log-likelihood for each choice", "0 to 1",
      .roles = TM_ANSWER_ROLES, .passes_or_fails = true},
     ACCURACY,
     .high = 1,
     .worst = TM_WORST_ZEROS,
     TM_STATS("right"),
     .sign = sign},
    {{"acc_norm", "code and answers", "accuracy by log-likelihood per character of the choice",
      "choices, their log-likelihoods and a reference", "0 to 1", .roles = TM_CHOICE_ROLES,
      .passes_or_fails = true},
     ACC_NORM,
     .high = 1,
     .worst = TM_WORST_ZEROS,
     TM_STATS("right"),
     .sign = sign},
};

const tm_family tm_answer_family = {metrics, TM_COUNT(metrics), measure, .setup = setup};
