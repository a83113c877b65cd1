#include "run/schedule.h"

#include "base/interrupt.h"
#include "base/lock.h"
#include "base/terminal.h"
#include "model/client/traffic.h"

/* Of one server's runs, one asks while the rest are scored. This bounds their memory. */
enum { MOST_RUNS_AT_A_SERVER = 4 };

struct lane {
    GQueue waiting; /* struct turn */
    size_t running;
    const struct turn *asking; /* the run that has samples yet to begin */
};

/* What the runs' threads have to tell the schedule's. */
struct news {
    pthread_mutex_t lock;
    pthread_cond_t came;
    GQueue events;
};

struct turn {
    const struct appointment *appointment;
    struct lane *lane;
    struct news *news;
    live *opened;
    pthread_t thread;
    run *done;
    GError *error;
};

struct event {
    struct turn *turn;
    bool has_ended; /* or else it has only begun every sample */
};

static void tell(struct turn *turn, bool has_ended) {
    g_autoptr(held_lock) held = lock_hold(&turn->news->lock);
    g_queue_push_tail(&turn->news->events,
                      g_memdup2(&(struct event){turn, has_ended}, sizeof(struct event)));
    pthread_cond_signal(&turn->news->came);
}

static bool has_news(struct news *self) {
    g_autoptr(held_lock) held = lock_hold(&self->lock);
    return self->events.length > 0;
}

/* New. */
static struct event *await_event(struct news *self) {
    g_autoptr(held_lock) held = lock_hold(&self->lock);
    while (!self->events.length)
        pthread_cond_wait(&self->came, &self->lock);
    return g_queue_pop_head(&self->events);
}

static void tell_all_begun(void *turn) {
    tell(turn, false);
}

static void *take_turn(void *context) {
    struct turn *self = context;
    warn_about(self->appointment->label);
    live_watch(self->opened, tell_all_begun, self);
    self->done = live_run(self->opened, &self->error);
    tell(self, true);
    return NULL;
}

static void open_turn(struct turn *self, const struct schedule_calls *calls) {
    if (self && !self->opened && !self->error && !interrupt_came())
        self->opened = calls->open(self->appointment->owner, &self->error);
}

static bool start(struct turn *self, const struct schedule_calls *calls) {
    open_turn(self, calls);
    if (self->error)
        return false;
    if (interrupt_came())
        return fail(&self->error, STATUS_INCOMPLETE, NOT_STARTED);
    return pthread_create(&self->thread, NULL, take_turn, self) == 0 ||
           fail(&self->error, STATUS_FAILURE, "cannot start a thread");
}

/* Starts the lane's next run if its time has come, and returns how many runs it has under way. */
static size_t advance(struct lane *lane, const struct schedule_calls *calls) {
    while (lane->waiting.length && !lane->asking && lane->running < MOST_RUNS_AT_A_SERVER) {
        struct turn *next = g_queue_pop_head(&lane->waiting);
        if (start(next, calls)) {
            lane->asking = next;
            lane->running++;
        } else {
            calls->ended(next->appointment->owner, NULL, next->error);
        }
    }
    return lane->running;
}

/* A server that loads models on demand would otherwise swap them for every task. */
static void queue_by_model(struct lane *lane, struct turn *turn) {
    GList *last = lane->waiting.tail;
    while (last && g_strcmp0(((struct turn *)last->data)->appointment->model->model,
                             turn->appointment->model->model) != 0)
        last = last->prev;
    g_queue_insert_before(&lane->waiting, last ? last->next : NULL, turn);
}

static void heed(const struct event *event, const struct schedule_calls *calls) {
    struct turn *turn = event->turn;
    if (turn->lane->asking == turn)
        turn->lane->asking = NULL;
    if (!event->has_ended)
        return;
    pthread_join(turn->thread, NULL);
    turn->lane->running--;
    calls->ended(turn->appointment->owner, turn->done, turn->error);
}

void schedule_run(const GArray *appointments, const struct schedule_calls *calls) {
    struct news news = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    /* Before 7.84, libcurl must not be started by two threads at once. */
    if (appointments->len)
        curl_global_init(CURL_GLOBAL_DEFAULT);
    g_autoptr(GHashTable) by_server = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree struct turn *turns = g_new0(struct turn, appointments->len);
    g_autofree struct lane *lanes = g_new0(struct lane, appointments->len);
    size_t count = 0;
    for (guint i = 0; i < appointments->len; i++) {
        const struct appointment *each = &g_array_index(appointments, struct appointment, i);
        char *server = traffic_server_of(each->model->base_url);
        struct lane *lane = g_hash_table_lookup(by_server, server);
        g_hash_table_insert(by_server, server, lane = lane ? lane : &lanes[count++]);
        turns[i] = (struct turn){each, lane, &news};
        queue_by_model(lane, &turns[i]);
    }
    for (;;) {
        size_t running = 0;
        for (size_t i = 0; i < count; i++)
            running += advance(&lanes[i], calls);
        if (!running)
            return;
        for (size_t i = 0; i < count && !has_news(&news); i++)
            open_turn(g_queue_peek_head(&lanes[i].waiting), calls);
        g_autofree struct event *event = await_event(&news);
        heed(event, calls);
    }
}
