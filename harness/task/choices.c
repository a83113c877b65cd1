#include "task/choices.h"

#include "base/digest.h"
#include "data/cells.h"
#include "data/texts.h"
#include "task/wording.h"

#define L(letter)                                                                                  \
    { VALUE_TEXT, 1, .text = #letter }

const char *const reference_forms[] = {"text", "letter", "index", "index_from_1", "label", NULL};

const value *choice_letter(size_t index) {
    static const value letters[MOST_CHOICES] = {
        L(A), L(B), L(C), L(D), L(E), L(F), L(G), L(H), L(I), L(J), L(K), L(L), L(M),
        L(N), L(O), L(P), L(Q), L(R), L(S), L(T), L(U), L(V), L(W), L(X), L(Y), L(Z)};
    return &letters[index];
}

static const value *fill_choices(const GPtrArray *templates, const value *record, arena *memory,
                                 GError **error) {
    value *texts = arena_new(memory, value, templates->len);
    for (size_t i = 0; i < templates->len; i++) {
        const value *text = template_fill(templates->pdata[i], record, NULL, memory, error);
        if (!text)
            return NULL;
        texts[i] = *text;
    }
    return value_new(memory, (value){VALUE_LIST, templates->len, .members = texts});
}

static const value *list_in_field(const value *record, const char *field, const char *noun,
                                  arena *memory, GError **error) {
    const value *list = template_field(record, field, error);
    if (!list)
        return NULL;
    if (list->kind == VALUE_TEXT) /* as a table holds it */
        cell_read_list(&list, false, (struct place){""}, memory, NULL);
    size_t count = value_length(list);
    if (count < 2 || count > MOST_CHOICES) {
        bad_input(error, "the %s must be a list of 2 to %d entries", noun, MOST_CHOICES);
        return NULL;
    }
    value *spelt = arena_new(memory, value, count);
    for (size_t i = 0; i < count; i++) {
        tm_text text = value_spell(memory, &list->members[i]);
        spelt[i] = (value){VALUE_TEXT, (guint32)text.size, .text = text.data};
    }
    return value_new(memory, (value){VALUE_LIST, list->size, .members = spelt});
}

const value *choices_given(const task *self, const value *record, arena *memory, GError **error) {
    return self->choices.templates
               ? fill_choices(self->choices.templates, record, memory, error)
               : list_in_field(record, self->choices.field, "choices", memory, error);
}

/* Sorts by a digest of the question and the choice. Without the question, items that share their
 * choices would share an order too. */
const value *choices_shown(const task *self, const value *record, const value *given, arena *memory,
                           GError **error) {
    if (!given || !self->choices.shuffle)
        return given;
    const struct wording *wording = wording_for(self, record, memory, error);
    if (!wording)
        return NULL;
    g_autoptr(GString) question = g_string_new(NULL);
    for (const char *const *path = template_paths(wording_text(wording)); *path; path++)
        value_append_text(question, template_field(record, *path, NULL));
    g_autoptr(digester) digest = digester_new();
    value *sorted = arena_new(memory, value, given->size);
    guint64 ranks[MOST_CHOICES];
    for (size_t i = 0; i < given->size; i++) {
        digester_add(digest, question->str, question->len + 1);
        digester_add(digest, given->members[i].text, given->members[i].size);
        guint64 rank = GUINT64_SWAP_LE_BE(digester_finish_short(digest));
        size_t place = i;
        for (; place > 0 && ranks[place - 1] > rank; place--) {
            ranks[place] = ranks[place - 1];
            sorted[place] = sorted[place - 1];
        }
        ranks[place] = rank;
        sorted[place] = given->members[i];
    }
    return value_new(memory, (value){VALUE_LIST, given->size, .members = sorted});
}

const value *choices_of(const task *self, const value *record, arena *memory, GError **error) {
    return choices_shown(self, record, choices_given(self, record, memory, error), memory, error);
}

/* ---- Reading a reference ---- */

/* The readings in the order in which they are tried. Each is 1 << its place here. */
enum { BY_TEXT, BY_LETTER, BY_INDEX, BY_NUMBER, READING_COUNT };

/* The choice that a reference names under each reading that `fits`. */
struct meanings {
    key_readings fits;
    size_t choice[READING_COUNT];
};

/* Letter case decides only between choices that differ in nothing else, such as Co and CO. */
static size_t find_text(const value *choices, tm_text wanted, arena *memory) {
    size_t count = value_length(choices), found = count;
    for (size_t i = 0; i < count; i++) {
        tm_text text = text_trimmed(value_spell(memory, &choices->members[i]));
        if (text.size != wanted.size || g_ascii_strncasecmp(text.data, wanted.data, text.size) != 0)
            continue;
        if (memcmp(text.data, wanted.data, text.size) == 0)
            return i;
        found = MIN(found, i);
    }
    return found;
}

static struct meanings meanings_of(const value *choices, const value *reference) {
    g_auto(arena) memory = {0};
    size_t count = value_length(choices), digits = 0, index = 0;
    struct meanings found = {0, {count, count, count, count}};
    if (!reference)
        return found;
    tm_text key = text_trimmed(value_spell(&memory, reference));
    found.choice[value_is_number(reference) ? BY_NUMBER : BY_TEXT] =
        find_text(choices, key, &memory);
    if (key.size == 1 && g_ascii_isalpha(*key.data))
        found.choice[BY_LETTER] = (size_t)(g_ascii_toupper(*key.data) - 'A');
    for (; digits < key.size && g_ascii_isdigit(key.data[digits]) && index < count; digits++)
        index = 10 * index + (size_t)(key.data[digits] - '0');
    if (digits > 0 && digits == key.size)
        found.choice[BY_INDEX] = index;
    for (int reading = 0; reading < READING_COUNT; reading++)
        if (found.choice[reading] < count)
            found.fits |= 1U << reading;
    return found;
}

key_readings choices_readings(const value *choices, const value *reference) {
    return meanings_of(choices, reference).fits;
}

void choices_narrow(const value *choices, const value *reference, key_readings *shared) {
    key_readings fits = choices_readings(choices, reference);
    if (fits)
        *shared &= fits;
}

/* The choice that a reference names in a stated form; past the last where it names none. */
static size_t find_stated(enum reference_form form, const value *named, tm_text key,
                          arena *memory) {
    if (form == REFERENCE_TEXT || form == REFERENCE_LABEL)
        return find_text(named, key, memory);
    if (form == REFERENCE_LETTER) {
        bool bracketed = key.size == 3 && key.data[0] == '(' && key.data[2] == ')';
        return key.size == 1 || bracketed ? (size_t)(g_ascii_toupper(key.data[bracketed]) - 'A')
                                          : SIZE_MAX;
    }
    guint64 first = form == REFERENCE_INDEX_FROM_1, number = 0;
    const char *digits = arena_copy(memory, key.data, key.size);
    return g_ascii_string_to_unsigned(digits, 10, first, G_MAXUINT32, &number, NULL)
               ? number - first
               : SIZE_MAX;
}

static bool read_stated(const task *self, const value *record, const value *given,
                        const value *reference, size_t *index, GError **error) {
    g_auto(arena) memory = {0};
    const struct choice_spec *spec = &self->choices;
    const value *named =
        spec->labels ? list_in_field(record, spec->labels, "labels", &memory, error) : given;
    if (!named)
        return false;
    if (named->size != given->size)
        return bad_input(error, "there are %u labels for %u choices", named->size, given->size);
    tm_text key = value_spell(&memory, reference);
    *index = find_stated(spec->reference, named, text_trimmed(key), &memory);
    return *index < given->size ||
           bad_input(error,
                     "the task has `reference: %s`, and by that '%s' is none of the %u choices",
                     reference_forms[spec->reference - 1], key.data, given->size);
}

bool choices_key(const task *self, const value *record, const value *shown, const value *reference,
                 key_readings shared, size_t *index, GError **error) {
    g_auto(arena) memory = {0};
    const value *given =
        self->choices.shuffle ? choices_given(self, record, &memory, error) : shown;
    if (!given ||
        !(self->choices.reference ? read_stated(self, record, given, reference, index, error)
                                  : choices_find(given, reference, shared, index, error)))
        return false;
    if (given == shown)
        return true;
    const value *right = &given->members[*index];
    for (*index = 0; !value_equal(&shown->members[*index], right);)
        ++*index;
    return true;
}

struct survey {
    const task *task;
    key_readings shared;
    arena memory;
};

static bool survey_item(void *context, const struct item *item, GError **error) {
    struct survey *self = context;
    arena_empty(&self->memory);
    const value *record = item->row.record, *reference = item->row.fields[TM_REFERENCE];
    const value *choices = choices_given(self->task, record, &self->memory, error);
    size_t index = 0;
    if (!choices || (self->task->choices.reference && reference &&
                     !read_stated(self->task, record, choices, reference, &index, error)))
        return place_locate(item->row.place, error);
    choices_narrow(choices, reference, &self->shared);
    return true;
}

bool choices_survey(const task *self, const items *set, key_readings *shared, GError **error) {
    struct survey survey = {self, KEY_ANY_WAY};
    bool surveyed = items_each(set, survey_item, &survey, error);
    arena_release(&survey.memory);
    *shared = survey.shared;
    return surveyed;
}

bool choices_find(const value *choices, const value *reference, key_readings shared, size_t *index,
                  GError **error) {
    g_auto(arena) memory = {0};
    struct meanings found = meanings_of(choices, reference);
    if (!found.fits)
        return bad_input(error,
                         "the reference '%s' is none of the %zu choices; give a choice's text, "
                         "its letter, or its index from 0",
                         value_spell(&memory, reference).data, value_length(choices));
    key_readings usable = found.fits & shared;
    *index = found.choice[__builtin_ctz(usable ? usable : found.fits)];
    if (usable || !(found.fits & KEY_AS_TEXT))
        return true;
    int other = found.fits & KEY_AS_LETTER ? BY_LETTER : BY_INDEX;
    if (!(found.fits & 1U << other) || found.choice[other] == *index)
        return true;
    return bad_input(error,
                     "the reference '%s' is the text of choice %c and the %s of choice %c, and the "
                     "other items keep to neither way; write every reference as a text, or every "
                     "one as a letter or an index",
                     value_spell(&memory, reference).data, 'A' + (int)*index,
                     other == BY_LETTER ? "letter" : "index", 'A' + (int)found.choice[other]);
}
