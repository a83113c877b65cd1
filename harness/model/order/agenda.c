#include "model/order/agenda.h"

enum {
    LARGE_FAMILY = 16, /* requests */
    /* A prefix is cached once it is read, so a long reply is not waited for. */
    WARMING_MICROSECONDS = 3 * G_USEC_PER_SEC,
    ROUNDS_AHEAD = 2, /* of requests, by which a family's first goes before the rest */
};

/* What further slots may add to the prompt tokens that a family costs. Slots speed up writing much
 * more than reading. */
static const double SHARE_TO_GENERATE = 0.15, SHARE_TO_WEIGH = 0.04;

/* How far some items have been asked for. */
struct cursor {
    const GArray *positions;
    size_t place, sample;
};

struct progress {
    const struct family *family;
    struct cursor cursor;
    size_t unasked, under_way;
    gint64 warm_at; /* 0 before its first request */
};

struct agenda {
    struct agenda_job job;
    GArray *families;
    struct progress *progress; /* for each of them */
    guint32 *family_of;        /* by position */
    struct cursor kept;        /* with an order */
    size_t begun;              /* of its items */
    GQueue open;               /* without one: the families that have begun and not ended */
    size_t opened, unasked;    /* families; and requests of the open ones */
    size_t slots;
    size_t replies, reply_bytes;
};

static bool is_lacking(const agenda *self, size_t position, size_t sample) {
    return output_index_sample(self->job.index, position, sample) != OUTPUT_STORED;
}

/* New: by position. */
static guint32 *count_requests(const agenda *self) {
    guint32 *requests = g_new0(guint32, self->job.items);
    for (guint i = 0; i < self->job.chosen->len; i++) {
        size_t position = g_array_index(self->job.chosen, size_t, i);
        for (size_t sample = 0; sample < self->job.samples; sample++)
            requests[position] += is_lacking(self, position, sample);
        if (self->job.samples_go_together)
            requests[position] = MIN(requests[position], 1);
    }
    return requests;
}

static bool needs_warming(const agenda *self, const struct family *family) {
    return family->prefix_bytes && self->job.concurrency > 1 &&
           (self->job.pays_to_write || !self->job.is_local || family->requests >= LARGE_FAMILY);
}

agenda *agenda_new(const struct agenda_job *job) {
    agenda *self = g_new(agenda, 1);
    *self = (agenda){*job, .family_of = g_new0(guint32, job->items),
                     .kept = {job->order ? job->order->positions : NULL}};
    g_autofree guint32 *requests = count_requests(self);
    self->families =
        prefixes_group(job->shared, job->chosen, requests, job->pays_to_write ? 2 : LARGE_FAMILY);
    self->progress = g_new(struct progress, self->families->len);
    for (guint i = 0; i < self->families->len; i++) {
        const struct family *family = &g_array_index(self->families, struct family, i);
        self->progress[i] = (struct progress){
            family, {family->positions}, family->requests, .warm_at = !needs_warming(self, family)};
        for (guint k = 0; k < family->positions->len; k++)
            self->family_of[g_array_index(family->positions, size_t, k)] = i;
    }
    return self;
}

void agenda_free(agenda *self) {
    g_array_unref(self->families);
    g_queue_clear(&self->open);
    g_free(self->progress);
    g_free(self->family_of);
    g_free(self);
}

bool agenda_has_families(const agenda *self) {
    return self->families->len > 1;
}

void agenda_use_slots(agenda *self, size_t slots) {
    self->slots = slots;
}

void agenda_count(agenda *self, size_t position, int change) {
    struct progress *family = &self->progress[self->family_of[position]];
    family->under_way += (size_t)change;
    if (!family->under_way)
        family->warm_at = 1;
}

void agenda_note_reply(agenda *self, size_t bytes) {
    self->replies++;
    self->reply_bytes += bytes;
}

/* ---- Whether a family may go on ------------------------------------------------------------- */

static bool is_warming(const struct progress *family) {
    return family->warm_at > 1 && g_get_monotonic_time() < family->warm_at;
}

/* Replies that are longer than the prefix gain far more from a slot than it costs. */
static size_t slots_for(const agenda *self, const struct family *family) {
    if (!family->prefix_bytes || self->reply_bytes > self->replies * family->prefix_bytes)
        return G_MAXSIZE;
    double bytes = (double)(family->prefix_bytes + family->own_bytes);
    double share = self->job.generates ? SHARE_TO_GENERATE : SHARE_TO_WEIGH;
    return 1 + (size_t)(share * bytes / (double)family->prefix_bytes);
}

/* A family is held back only by something that is under way, so the work cannot end early. */
static bool has_room(const agenda *self, const struct progress *family) {
    if (self->slots)
        return family->under_way < slots_for(self, family->family);
    const struct progress *eldest = &self->progress[family->family->eldest];
    return !(family->under_way && is_warming(family)) && !(eldest->under_way && is_warming(eldest));
}

/* ---- Taking samples ------------------------------------------------------------------------- */

static size_t position_at(const struct cursor *cursor) {
    return g_array_index(cursor->positions, size_t, cursor->place);
}

/* Moves on to a sample that is lacking. False when there is none. */
static bool seek(const agenda *self, struct cursor *cursor) {
    for (; cursor->place < cursor->positions->len; cursor->place++, cursor->sample = 0)
        for (; cursor->sample < self->job.samples; cursor->sample++)
            if (is_lacking(self, position_at(cursor), cursor->sample))
                return true;
    return false;
}

static size_t take(agenda *self, struct cursor *cursor, size_t most, struct output_key *key) {
    *key = (struct output_key){position_at(cursor), cursor->sample++};
    while (cursor->sample < MIN(key->sample + most, self->job.samples) &&
           is_lacking(self, key->item, cursor->sample))
        cursor->sample++;
    size_t count = cursor->sample - key->sample;
    struct progress *family = &self->progress[self->family_of[key->item]];
    if (!family->warm_at)
        family->warm_at = g_get_monotonic_time() + WARMING_MICROSECONDS;
    seek(self, cursor);
    return count;
}

static size_t next_in_order(agenda *self, size_t most, struct output_key *key) {
    const struct model_order *order = self->job.order;
    struct cursor *cursor = &self->kept;
    if (!seek(self, cursor))
        return 0;
    bool is_begun = self->begun > cursor->place;
    if ((!is_begun && cursor->place >= order->reach(order->context)) ||
        !has_room(self, &self->progress[self->family_of[position_at(cursor)]]))
        return 0;
    self->begun = cursor->place + 1;
    return take(self, cursor, most, key);
}

static size_t take_from(agenda *self, GList *link, size_t most, struct output_key *key) {
    struct progress *family = link->data;
    size_t count = has_room(self, family) ? take(self, &family->cursor, most, key) : 0;
    bool is_over = family->cursor.place == family->cursor.positions->len;
    size_t asked = is_over ? family->unasked : MIN(family->unasked, count > 0);
    family->unasked -= asked;
    self->unasked -= asked;
    if (is_over)
        g_queue_delete_link(&self->open, link);
    return count;
}

/* Returns its link among the open ones, or NULL if it has nothing to ask for. */
static GList *open_family(agenda *self) {
    struct progress *family = &self->progress[self->opened++];
    if (!seek(self, &family->cursor))
        return NULL;
    self->unasked += family->unasked;
    g_queue_push_tail(&self->open, family);
    return self->open.tail;
}

static size_t next_by_family(agenda *self, size_t most, struct output_key *key) {
    size_t count = 0, ahead = self->slots ? 0 : ROUNDS_AHEAD * self->job.concurrency;
    while (!count && self->unasked < ahead && self->opened < self->families->len) {
        GList *link = open_family(self);
        if (link && !((struct progress *)link->data)->warm_at)
            count = take_from(self, link, most, key);
    }
    for (GList *link = self->open.head, *next; link && !count; link = next) {
        next = link->next;
        count = take_from(self, link, most, key);
    }
    while (!count && self->slots && self->opened < self->families->len) {
        GList *link = open_family(self);
        count = link ? take_from(self, link, most, key) : 0;
    }
    return count;
}

size_t agenda_next(agenda *self, size_t most, struct output_key *key) {
    return self->job.order ? next_in_order(self, most, key) : next_by_family(self, most, key);
}

bool agenda_is_done(const agenda *self) {
    return self->job.order ? self->kept.place == self->kept.positions->len
                           : self->opened == self->families->len && !self->open.length;
}
