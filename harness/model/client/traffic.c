#include "model/client/traffic.h"

#include "model/endpoint/address.h"

#include <math.h>
#include <pthread.h>

struct server {
    GQueue seats; /* in order of precedence */
    double next_start;
};

struct traffic {
    pthread_mutex_t lock; /* guards what follows, and every server and seat */
    GHashTable *servers;
    size_t sockets;
};

struct seat {
    traffic *traffic;
    bool owns_traffic, is_judge;
    struct server *server;
    CURLM *sleeper;
    size_t most, held;
    bool has_more;
};

traffic *traffic_new(void) {
    traffic *self = g_new(traffic, 1);
    *self = (traffic){PTHREAD_MUTEX_INITIALIZER,
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return self;
}

void traffic_free(traffic *self) {
    g_hash_table_unref(self->servers);
    g_free(self);
}

char *traffic_server_of(const char *url) {
    g_autofree char *origin = origin_of(url);
    GString *name = g_string_ascii_down(g_string_new(origin));
    g_string_replace(name, "//localhost:", "//127.0.0.1:", 1);
    return g_string_free(name, false);
}

static int judges_first(const void *seated, const void *coming, void *unused G_GNUC_UNUSED) {
    return ((const seat *)seated)->is_judge >= ((const seat *)coming)->is_judge ? -1 : 1;
}

seat *seat_new(traffic *shared, const char *url, bool is_judge, size_t most, CURLM *sleeper) {
    seat *self = g_new(seat, 1);
    traffic *all = shared ? shared : traffic_new();
    g_autofree char *name = traffic_server_of(url);
    pthread_mutex_lock(&all->lock);
    struct server *server = g_hash_table_lookup(all->servers, name);
    if (!server)
        g_hash_table_insert(all->servers, g_strdup(name), server = g_new0(struct server, 1));
    *self = (seat){all, !shared, is_judge, server, sleeper, most};
    g_queue_insert_sorted(&server->seats, self, judges_first, NULL);
    all->sockets += most;
    pthread_mutex_unlock(&all->lock);
    return self;
}

void seat_free(seat *self) {
    seat_report(self, 0, false);
    pthread_mutex_lock(&self->traffic->lock);
    g_queue_remove(&self->server->seats, self);
    self->traffic->sockets -= self->most;
    pthread_mutex_unlock(&self->traffic->lock);
    if (self->owns_traffic)
        traffic_free(self->traffic);
    g_free(self);
}

size_t seat_sockets_needed(const seat *self) {
    pthread_mutex_lock(&self->traffic->lock);
    size_t sockets = self->traffic->sockets;
    pthread_mutex_unlock(&self->traffic->lock);
    return sockets;
}

/* With the lock held. */
static bool has_room(const seat *self, const struct pace *pace, size_t in_flight) {
    bool is_ahead = true;
    for (const GList *link = self->server->seats.head; link; link = link->next) {
        const seat *other = link->data;
        is_ahead &= other != self;
        if (is_ahead && other->has_more)
            return false;
        in_flight += other == self ? 0 : other->held;
    }
    return pace_has_room(pace, in_flight);
}

double seat_admit(seat *self, struct pace *pace, size_t in_flight, double now) {
    pthread_mutex_lock(&self->traffic->lock);
    pace->next_start = fmax(pace->next_start, self->server->next_start);
    bool fits = has_room(self, pace, in_flight);
    double due = fits ? fmax(now, pace->next_start) : INFINITY;
    /* Set under the same lock as the refusal, so that no wake-up is missed. */
    self->has_more |= !fits;
    if (due == now) {
        pace_started(pace, now);
        self->held = MAX(self->held, in_flight + 1);
    }
    self->server->next_start = pace->next_start;
    pthread_mutex_unlock(&self->traffic->lock);
    return due;
}

void seat_report(seat *self, size_t in_flight, bool has_more) {
    pthread_mutex_lock(&self->traffic->lock);
    bool yields = in_flight < self->held || has_more < self->has_more;
    self->held = in_flight;
    self->has_more = has_more;
    for (const GList *link = self->server->seats.head; yields && link; link = link->next) {
        const seat *other = link->data;
        if (other != self && other->has_more)
            curl_multi_wakeup(other->sleeper);
    }
    pthread_mutex_unlock(&self->traffic->lock);
}
