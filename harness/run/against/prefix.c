#include "run/against/prefix.h"

#include "data/fingerprint.h"

#include <pthread.h>

/*
 * The model may be ahead of the scoring by a few times its concurrency, so that a slow reply does
 * not leave the server idle, and by a share of what is scored, which bounds what a stalled reply
 * can waste. Where they take turns, half of that lead is wasted on average, so it is shorter.
 */
enum { LEAD_ROUNDS = 8, TURN_ROUNDS = 2, LEAD_SHARE = 8 };

struct prefix {
    struct prefix_job job;
    struct model_order order;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    /* The samples that have failed in this run. The index also has failures of earlier ones, which
     * are being asked for again. */
    GHashTable *failed;
    size_t length, reach;
    size_t granted; /* the reach that the model last saw */
    bool model_waits, model_is_done, is_closed;
};

/* ---- The order ------------------------------------------------------------------------------ */

struct lot {
    guint64 number;
    size_t position;
};

static int lowest_first(const void *left, const void *right) {
    const struct lot *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

GArray *shuffled_positions(const items *set, const GArray *positions) {
    static const guint64 seed = 0x616761696e737421;
    g_autofree struct lot *lots = g_new(struct lot, positions->len);
    for (size_t i = 0; i < positions->len; i++) {
        size_t position = g_array_index(positions, size_t, i);
        guint64 id = fingerprint_mix(fingerprint_of_id(items_id(set, position)));
        lots[i] = (struct lot){fingerprint_mix(id ^ seed), position};
    }
    qsort(lots, positions->len, sizeof *lots, lowest_first);
    GArray *order = g_array_sized_new(false, false, sizeof(size_t), positions->len);
    for (size_t i = 0; i < positions->len; i++)
        g_array_append_val(order, lots[i].position);
    return order;
}

/* ---- Asking --------------------------------------------------------------------------------- */

static void *sample_key(const prefix *self, size_t position, size_t sample) {
    return GSIZE_TO_POINTER(position * self->job.samples + sample);
}

static size_t grant_reach(void *context) {
    prefix *self = context;
    pthread_mutex_lock(&self->lock);
    size_t reach = self->granted = self->reach;
    pthread_mutex_unlock(&self->lock);
    return reach;
}

static void note_line(void *context, struct output_key key, bool failed) {
    prefix *self = context;
    pthread_mutex_lock(&self->lock);
    if (failed)
        g_hash_table_add(self->failed, sample_key(self, key.item, key.sample));
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static bool await_reach(void *context) {
    prefix *self = context;
    pthread_mutex_lock(&self->lock);
    self->model_waits = true;
    pthread_cond_broadcast(&self->changed);
    while (self->reach <= self->granted && !self->is_closed)
        pthread_cond_wait(&self->changed, &self->lock);
    self->model_waits = false;
    bool has_grown = self->reach > self->granted;
    pthread_mutex_unlock(&self->lock);
    return has_grown;
}

prefix *prefix_new(const struct prefix_job *job) {
    prefix *self = g_new(prefix, 1);
    *self = (prefix){*job,
                     {job->order, self, grant_reach, note_line, await_reach},
                     PTHREAD_MUTEX_INITIALIZER,
                     PTHREAD_COND_INITIALIZER,
                     g_hash_table_new(NULL, NULL)};
    prefix_advance(self, 0);
    return self;
}

void prefix_free(prefix *self) {
    g_hash_table_unref(self->failed);
    g_free(self);
}

const struct model_order *prefix_model_order(const prefix *self) {
    return &self->order;
}

void prefix_end_asking(prefix *self) {
    pthread_mutex_lock(&self->lock);
    self->model_is_done = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* ---- Scoring -------------------------------------------------------------------------------- */

static bool has_ended(const prefix *self, size_t position) {
    for (size_t sample = 0; sample < self->job.samples; sample++)
        if (output_index_sample(self->job.index, position, sample) != OUTPUT_STORED &&
            !g_hash_table_contains(self->failed, sample_key(self, position, sample)))
            return false;
    return true;
}

/* Under the lock. */
static size_t extend(prefix *self) {
    while (self->length < self->reach &&
           has_ended(self, g_array_index(self->job.order, size_t, self->length)))
        self->length++;
    return self->length;
}

size_t prefix_length(prefix *self) {
    pthread_mutex_lock(&self->lock);
    size_t length = extend(self);
    pthread_mutex_unlock(&self->lock);
    return length;
}

void prefix_advance(prefix *self, size_t scored) {
    size_t rounds = self->job.takes_turns ? TURN_ROUNDS : LEAD_ROUNDS;
    size_t lead = rounds * self->job.concurrency + scored / LEAD_SHARE;
    pthread_mutex_lock(&self->lock);
    self->reach = MIN(scored + lead, self->job.order->len);
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

size_t prefix_await(prefix *self, size_t scored) {
    prefix_advance(self, scored);
    pthread_mutex_lock(&self->lock);
    while (!self->model_is_done && scored < self->reach &&
           (self->job.takes_turns ? !self->model_waits || self->granted < self->reach
                                  : extend(self) == scored))
        pthread_cond_wait(&self->changed, &self->lock);
    size_t length = extend(self);
    pthread_mutex_unlock(&self->lock);
    return length;
}

void prefix_close(prefix *self, bool asks_rest) {
    pthread_mutex_lock(&self->lock);
    self->is_closed = true;
    self->reach = asks_rest ? self->job.order->len : 0;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}
