#include "score/judge/verdicts.h"

#include "model/request_digest.h"

struct verdict {
    guint64 digest, owner;
    struct log_place place;
    guint32 passed; /* in the first with its digest: how many from there on are known to be spent */
    bool spent;     /* given out, or a failure */
};

struct verdicts {
    GArray *list;
    bool sorted; /* by digest and owner */
};

verdicts *verdicts_new(void) {
    verdicts *self = g_new0(verdicts, 1);
    self->list = g_array_new(false, false, sizeof(struct verdict));
    return self;
}

void verdicts_free(verdicts *self) {
    g_array_unref(self->list);
    g_free(self);
}

static guint64 owner_of(const char *id, size_t sample) {
    return (guint64)g_str_hash(id) << 32 | sample;
}

void verdicts_add(verdicts *self, guint64 digest, const struct log_line *line) {
    struct verdict verdict = {digest, owner_of(line->id, line->key.sample), line->place,
                              .spent = line->failed};
    g_array_append_val(self->list, verdict);
}

static int compare(const void *left, const void *right) {
    const struct verdict *a = left, *b = right;
    if (a->digest != b->digest)
        return a->digest < b->digest ? -1 : 1;
    return (a->owner > b->owner) - (a->owner < b->owner);
}

/* The verdict at an index, if it has this digest. */
static struct verdict *verdict_at(const verdicts *self, size_t index, guint64 digest) {
    if (index >= self->list->len)
        return NULL;
    struct verdict *verdict = &g_array_index(self->list, struct verdict, index);
    return verdict->digest == digest ? verdict : NULL;
}

static size_t lower_bound(verdicts *self, guint64 digest, guint64 owner) {
    if (!self->sorted)
        g_array_sort(self->list, compare);
    self->sorted = true;
    size_t low = 0;
    for (size_t high = self->list->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(&g_array_index(self->list, struct verdict, middle),
                    &(struct verdict){digest, owner}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool verdicts_take(verdicts *self, guint64 digest, const char *id, size_t sample,
                   struct log_place *place) {
    guint64 owner = owner_of(id, sample);
    size_t at = lower_bound(self, digest, owner), start = lower_bound(self, digest, 0);
    struct verdict *first = verdict_at(self, start, digest), *found = verdict_at(self, at, digest);
    while (found && found->owner == owner && found->spent)
        found = verdict_at(self, ++at, digest);
    if (first && !(found && found->owner == owner)) {
        while ((found = verdict_at(self, start + first->passed, digest)) && found->spent)
            first->passed++;
    }
    if (!found)
        return false;
    found->spent = true;
    *place = found->place;
    return true;
}

bool verdicts_mention(verdicts *self, guint64 digest) {
    return verdict_at(self, lower_bound(self, digest, 0), digest);
}

guint64 judged_digest(guint64 item_digest, tm_text answer, const value *reference) {
    value text = {VALUE_TEXT, (guint32)answer.size, .text = answer.size ? answer.data : ""};
    return request_digest(item_digest, &text, reference);
}
