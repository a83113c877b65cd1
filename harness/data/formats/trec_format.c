/* Runs and judgements in columns with no header: TREC's, and MS MARCO's. */
#include "data/formats/rankings.h"
#include "data/formats/trec_line.h"

enum { LINES_TRIED = 8 };

static enum trec_kind full_kind(const row_file *self) {
    return is_run(self) ? TREC_RUN : TREC_QRELS;
}

/* In a file that is named as a table, the mark that parts the first line's cells; else NUL. */
static char table_separator(const row_file *self) {
    const char *path = self->facts.request.path;
    if (!has_extension(path, ".csv") && !has_extension(path, ".tsv"))
        return '\0';
    const struct input *input = &self->input;
    const char *end = memchr(input->data, input->line_end, input->size);
    for (const char *mark = "\t;,"; *mark; mark++)
        if (memchr(input->data, *mark, end ? (size_t)(end - input->data) : input->size))
            return *mark;
    return '\0';
}

/* Until the metrics are known, a line of words or numbers may well be a text to be scored. */
static bool fits(const row_file *self, enum trec_kind kind, const struct trec_line *line) {
    if (kind == TREC_TRIPLE)
        return self->facts.request.side != SIDE_BOTH;
    if (kind != full_kind(self))
        return false;
    tm_text word = line->iteration;
    return (word.size == 2 && g_ascii_strncasecmp(word.data, "Q0", 2) == 0) ||
           (g_ascii_isdigit(word.data[0]) && (!line->goes_on || surely_ranks(self)));
}

static bool recognise_trec(const row_file *self) {
    const char *at = self->input.data, *end = at + self->input.size;
    if (!may_rank(self) || self->facts.request.columns)
        return false;
    size_t fitting = 0;
    char separator = table_separator(self);
    bool sure = false;
    for (size_t i = 0; i < LINES_TRIED && at < end; i++) {
        const char *line_end = memchr(at, self->input.line_end, (size_t)(end - at));
        tm_text text = {at, (size_t)((line_end ? line_end : end) - at)};
        at = line_end ? line_end + 1 : end;
        struct trec_line line;
        enum trec_kind kind = trec_line_parse(text, separator, &line);
        if (kind == TREC_EMPTY)
            continue;
        if (!fits(self, kind, &line))
            return sure && fitting > 1; /* a broken line, for open_trec to name */
        fitting++;
        sure |= kind != TREC_TRIPLE || separator || memchr(text.data, '\t', text.size) ||
                (surely_ranks(self) && !memchr(text.data, ',', text.size));
    }
    return sure;
}

static bool fail_line(const row_file *self, enum trec_kind expected, struct place place,
                      GError **error) {
    static const char *const forms[][2] = {
        {"QUERY 0 DOCUMENT GRADE", "QUERY DOCUMENT GRADE"},
        {"QUERY Q0 DOCUMENT RANK SCORE TAG", "QUERY DOCUMENT RANK"}};
    return fail_at(place, error, "expected a line of the form %s",
                   forms[is_run(self)][expected == TREC_TRIPLE]);
}

/* The last column of a run of triples is a rank in MS MARCO, and a score in some other tools. */
static bool settle_numbers(row_file *self, bool in_digits, GError **error) {
    struct rank_survey survey = rankings_survey(self->state);
    if (!survey.unfit_line && (survey.ascend || (in_digits && !survey.have_gaps)))
        rankings_use_ranks(self->state, survey);
    else if (in_digits)
        return fail_at((struct place){self->name, MAX(survey.unfit_line, 1)}, error,
                       "the third column has whole numbers, but a query's do not count 1, 2, 3 as "
                       "ranks do; say what they are with a first line of query-id, corpus-id, and "
                       "rank or score, parted by tabs");
    return true;
}

static bool open_trec(row_file *self, GError **error) {
    struct input *input = &self->input;
    self->state = rankings_new(self, NULL);
    self->held = true;
    enum trec_kind expected = TREC_EMPTY;
    char separator = table_separator(self);
    bool in_digits = true;
    for (size_t blank_from = input->line, end = 0;;) {
        struct place place = input_place(input);
        if (!check_blank_rows(self, blank_from, place.line, error) ||
            !input_find_line_end(input, &end, error))
            return false;
        if (!input->size)
            return expected != TREC_TRIPLE || !is_run(self) ||
                   settle_numbers(self, in_digits, error);
        tm_text text = input_take_line(input, end);
        if (!check_utf8(text, place, error))
            return false;
        struct trec_line line;
        enum trec_kind kind = trec_line_parse(text, separator, &line);
        if (kind == TREC_EMPTY)
            continue;
        if (expected == TREC_EMPTY)
            expected = kind == TREC_TRIPLE ? kind : full_kind(self);
        if (kind != expected)
            return fail_line(self, expected, place, error);
        rankings_choose_query(self->state, line.query, place.line);
        rankings_add(self->state, line.document, line.number);
        in_digits &= line.in_digits;
        blank_from = input->line;
    }
}

const struct format trec_format = {
    .name = "trec",
    .extensions = {".trec", ".qrels"},
    .recognise = recognise_trec,
    .open = open_trec,
    RANKINGS_FORMAT,
};
