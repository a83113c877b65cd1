#include "model/client/client.h"

#include "base/interrupt.h"
#include "base/terminal.h"
#include "model/client/rounds.h"
#include "model/client/traffic.h"
#include "model/client/transfer.h"
#include "model/cost/spending.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

enum {
    DEFAULT_RETRIES = 10,
    FEW_RETRIES = 3,
    NOT_IMPLEMENTED = 501,
    WAITING_PER_PLACE = 4, /* requests waiting to retry, for each that may be in flight */
    NOTABLE_DELAY_SECONDS = 10,
    LONGEST_WAIT_SECONDS = 900,
    GRACE_SECONDS = 2,
    MESSAGE_CHARACTERS = 600,
    SPARE_DESCRIPTORS = 128,
    /* Requests that are readied together leave together, and then queue behind each other at both
     * ends in every round. Small groups spread them out. */
    STARTS_AT_ONCE = 16,
    WARNING_GAP_SECONDS = 60,
};

static const double TICK_SECONDS = 0.1;

/* An exchange under way, or the transfer that one left behind. */
struct slot {
    transfer *transfer;
    CURL *flying;
    struct exchange *exchange;
    unsigned retries, doubts; /* of the current request */
    double first_tried, started, due;
    struct reservation reserved;
};

struct client {
    const endpoint *target;
    const gint *stop;
    const struct exchange_source *source;
    CURLM *multi;
    struct pace pace;
    seat *seat;
    GPtrArray *slots;
    GQueue idle, waiting; /* `waiting` is in order of `due` */
    size_t in_flight, retries, answered;
    bool connected, ran_out;
    double slowest;     /* seconds, of the requests that were answered */
    double deadline;    /* once halted */
    double quiet_until; /* no warning of a retry comes before this */
};

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void *exchange_new(size_t size, const struct exchange_type *type, struct output_key key) {
    struct exchange *self = g_malloc0(size);
    *self = (struct exchange){.type = type, .key = key};
    return self;
}

void exchange_free(struct exchange *self) {
    while (self) {
        struct exchange *next = self->next;
        if (self->type->clear)
            self->type->clear(self);
        json_decref(self->fields);
        g_clear_pointer(&self->followers, g_ptr_array_unref);
        g_free(self);
        self = next;
    }
}

void exchange_add_follower(struct exchange *self, struct exchange *follower) {
    if (!self->followers)
        self->followers = g_ptr_array_new_with_free_func((GDestroyNotify)exchange_free);
    g_ptr_array_add(self->followers, follower);
}

/* Each request in flight needs a socket, and the usual soft limit is only 1,024 files. */
static void make_room_for_sockets(client *self) {
    struct rlimit files;
    rlim_t wanted = seat_sockets_needed(self->seat) + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= wanted)
        return;
    files.rlim_cur = MIN(wanted, files.rlim_max);
    if (setrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < wanted)
        client_limit(self, files.rlim_cur / 2);
}

client *client_new(const endpoint *target, const gint *stop) {
    client *self = g_new(client, 1);
    *self = (client){.target = target,
                     .stop = stop,
                     .multi = curl_multi_init(),
                     .pace = pace_from(target->pacing),
                     .slots = g_ptr_array_new_with_free_func(g_free),
                     .deadline = INFINITY};
    self->seat = seat_new(target->pacing->traffic, target->options.base_url, target->is_judge,
                          (size_t)self->pace.ceiling, self->multi);
    make_room_for_sockets(self);
    curl_multi_setopt(self->multi, CURLMOPT_MAXCONNECTS, (long)self->pace.ceiling + 1);
    return self;
}

void client_free(client *self) {
    for (guint i = 0; i < self->slots->len; i++) {
        struct slot *slot = self->slots->pdata[i];
        if (slot->flying)
            curl_multi_remove_handle(self->multi, slot->flying);
        exchange_free(slot->exchange);
        transfer_free(slot->transfer);
    }
    g_ptr_array_unref(self->slots);
    g_queue_clear(&self->idle);
    g_queue_clear(&self->waiting);
    seat_free(self->seat);
    curl_multi_cleanup(self->multi);
    g_free(self);
}

void client_limit(client *self, size_t most) {
    pace_limit(&self->pace, most);
}

void client_halt(client *self) {
    if (client_halted(self))
        return;
    double grace = fmax(GRACE_SECONDS, 2 * self->slowest);
    self->deadline = now() + grace;
    if (self->in_flight && grace >= NOTABLE_DELAY_SECONDS)
        warn("stopping, after up to %.0f s for the replies that are under way", grace);
}

/* The user can still quit, so the wait needs no limit but the requests' own. */
static void heed_stop(client *self) {
    if (self->stop && g_atomic_int_get(self->stop))
        client_halt(self);
    if (client_halted(self) || !interrupt_came())
        return;
    self->deadline = G_MAXDOUBLE;
    if (self->in_flight)
        warn("waiting for the %zu request%s under way; Ctrl-C again quits without them",
             self->in_flight, PLURAL(self->in_flight));
}

bool client_halted(const client *self) {
    return isfinite(self->deadline);
}

bool client_ran_out(const client *self) {
    return self->ran_out;
}

size_t client_answered(const client *self) {
    return self->answered;
}

size_t client_retries(const client *self) {
    return self->retries;
}

/* ---- Starting requests ---------------------------------------------------------------------- */

static struct slot *slot_for(client *self, struct exchange *exchange) {
    struct slot *slot = g_queue_pop_head(&self->idle);
    if (!slot) {
        slot = g_new0(struct slot, 1);
        slot->transfer = transfer_new(self->target, slot);
        g_ptr_array_add(self->slots, slot);
    }
    slot->exchange = exchange;
    slot->retries = slot->doubts = 0;
    return slot;
}

static struct slot *next_slot(client *self) {
    const struct slot *first = g_queue_peek_head(&self->waiting);
    if (first && first->due <= now())
        return g_queue_pop_head(&self->waiting);
    if (self->waiting.length >= WAITING_PER_PLACE * self->pace.allowed)
        return NULL;
    struct exchange *exchange = self->source->take(self->source->context);
    return exchange ? slot_for(self, exchange) : NULL;
}

static void fly(client *self, struct slot *slot, CURL *handle) {
    slot->flying = handle;
    curl_multi_add_handle(self->multi, handle);
    self->in_flight++;
}

/* Returns false when --max-cost holds the request back. */
static bool start(client *self, struct slot *slot) {
    enum route route = ROUTE_MAIN;
    g_autoptr(json_t) body = slot->exchange->type->compose(slot->exchange, &route);
    enum leave leave = spending_reserve(self->target, route, body, &slot->reserved);
    if (leave == LEAVE_REFUSED) {
        self->ran_out = true;
        client_halt(self);
    }
    if (leave != LEAVE_GIVEN)
        return false;
    slot->started = now();
    if (!slot->retries)
        slot->first_tried = slot->started;
    fly(self, slot, transfer_prepare(slot->transfer, route, body));
    return true;
}

static int by_due(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
    return ((const struct slot *)left)->due <= ((const struct slot *)right)->due ? -1 : 1;
}

static void schedule(client *self, struct slot *slot, double wait) {
    slot->due = wait > 0 ? now() + wait : 0;
    g_queue_insert_sorted(&self->waiting, slot, by_due, NULL);
}

/* Starts a group of requests, and returns when more might start. */
static double start_group(client *self) {
    double wake = 0;
    bool has_more = true;
    for (int count = 0; wake == 0 && count < STARTS_AT_ONCE; count++) {
        bool has_room = !client_halted(self) && pace_has_room(&self->pace, self->in_flight);
        struct slot *slot = has_room ? next_slot(self) : NULL;
        if (!slot) {
            const struct slot *first = has_room ? g_queue_peek_head(&self->waiting) : NULL;
            wake = first ? first->due : INFINITY;
            has_more = false;
            break;
        }
        double time = now(), due = seat_admit(self->seat, &self->pace, self->in_flight, time);
        if (due > time) {
            slot->due = 0;
            g_queue_push_head(&self->waiting, slot);
            wake = due;
        } else if (!start(self, slot)) {
            slot->due = 0;
            g_queue_push_head(&self->waiting, slot);
            wake = time + TICK_SECONDS;
        }
    }
    seat_report(self->seat, self->in_flight, has_more);
    return wake;
}

/* ---- Ending them ---------------------------------------------------------------------------- */

/* Secrets go before the message is shortened, which could leave half of one. */
static void make_presentable(const client *self, struct fault *fault) {
    g_autofree char *safe = secrets_hide(self->target->secrets, fault->message);
    g_strdelimit(safe, "\r\n", ' ');
    bool cut = g_utf8_strlen(safe, -1) > MESSAGE_CHARACTERS;
    if (cut)
        *g_utf8_offset_to_pointer(safe, MESSAGE_CHARACTERS) = '\0';
    fault_set(fault, fault->kind, "%s%s", safe, cut ? "..." : "");
}

static void end(client *self, struct slot *slot, struct fault *fault) {
    if (fault && fault->kind == FAULT_UNREACHABLE && !self->connected)
        fault->kind = FAULT_ADDRESS;
    if (fault)
        make_presentable(self, fault);
    self->source->ended(self->source->context, slot->exchange, fault);
    g_clear_pointer(&slot->exchange, exchange_free);
    g_queue_push_head(&self->idle, slot);
}

static bool may_retry(const client *self, const struct slot *slot, const struct fault *fault) {
    double most = self->target->pacing->max_retries;
    if (fault_is_final(fault) || slot->retries >= (isnan(most) ? DEFAULT_RETRIES : most))
        return false;
    if (slot->exchange->is_shortcut && fault->kind != FAULT_BUSY)
        return slot->retries + 1 < FEW_RETRIES && fault->status != NOT_IMPLEMENTED;
    /* A server that has never answered is probably at another address. */
    if (fault->kind == FAULT_UNREACHABLE && !self->connected && isnan(most))
        return slot->retries + 1 < FEW_RETRIES;
    return fault->kind != FAULT_DOUBTFUL || slot->doubts < FEW_RETRIES;
}

/* A run that retries in silence looks as if it has hung. */
static void explain_delay(client *self, const struct slot *slot, struct fault *fault) {
    if (slot->due - slot->first_tried < NOTABLE_DELAY_SECONDS || now() < self->quiet_until)
        return;
    make_presentable(self, fault);
    warn("%s; trying again in %.0f s", fault->message, fmax(slot->due - now(), 0));
    self->quiet_until = now() + WARNING_GAP_SECONDS;
}

static void retry(client *self, struct slot *slot, struct fault *fault, double hint) {
    if (fault->kind == FAULT_BUSY)
        pace_throttled(&self->pace, slot->started, now(), hint);
    schedule(self, slot, pace_wait(&self->pace, slot->retries, fault->kind == FAULT_BUSY, hint));
    explain_delay(self, slot, fault);
    slot->retries++;
    slot->doubts += fault->kind == FAULT_DOUBTFUL;
    self->retries++;
}

static void handle_fault(client *self, struct slot *slot, struct fault *fault) {
    double hint = transfer_wait_hint(slot->transfer);
    if (hint > LONGEST_WAIT_SECONDS && !fault_is_final(fault))
        fault_set(fault, FAULT_QUOTA, "%s (it asks for a pause of %.0f minutes)", fault->message,
                  hint / 60);
    if (slot->exchange->type->adapt && slot->exchange->type->adapt(slot->exchange, fault))
        schedule(self, slot, 0);
    else if (may_retry(self, slot, fault))
        retry(self, slot, fault, hint);
    else
        end(self, slot, fault);
}

static void land(client *self, struct slot *slot, CURLcode result) {
    struct exchange *exchange = slot->exchange;
    struct fault fault = {0};
    double seconds = now() - slot->started;
    g_autoptr(json_t) reply = transfer_finish(slot->transfer, result, &fault);
    spending_settle(self->target, &slot->reserved, reply);
    self->connected |= fault.kind != FAULT_UNREACHABLE;
    bool more = reply && exchange->type->receive(exchange, reply, &fault);
    if (fault.kind) {
        handle_fault(self, slot, &fault);
        fault_clear(&fault);
        return;
    }
    pace_succeeded(&self->pace);
    self->answered++;
    exchange->milliseconds += seconds * 1000;
    self->slowest = fmax(self->slowest, seconds);
    slot->retries = slot->doubts = 0;
    if (more)
        schedule(self, slot, 0);
    else
        end(self, slot, NULL);
}

/* Returns whether any request ended. */
static bool land_all(client *self) {
    bool any = false;
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(self->multi, &left)); any = true) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        struct slot *slot = (struct slot *)owner;
        CURLcode result = message->data.result;
        curl_multi_remove_handle(self->multi, g_steal_pointer(&slot->flying));
        self->in_flight--;
        CURL *redirected = result == CURLE_OK ? transfer_follow(slot->transfer) : NULL;
        if (redirected)
            fly(self, slot, redirected);
        else
            land(self, slot, result);
    }
    return any;
}

static bool has_work(const client *self) {
    if (client_halted(self))
        return self->in_flight && now() < self->deadline;
    return self->in_flight || self->waiting.length;
}

void client_run(client *self, const struct exchange_source *source) {
    heed_stop(self);
    if (is_the_caller(self->target->options.base_url)) {
        while (!client_halted(self) &&
               round_run(source, (size_t)self->pace.ceiling, &self->answered))
            heed_stop(self);
        return;
    }
    self->source = source;
    double wake = start_group(self);
    while (has_work(self)) {
        int running;
        curl_multi_perform(self->multi, &running);
        double wait = land_all(self) ? 0 : fmin(wake - now(), TICK_SECONDS);
        if (wait > 0)
            curl_multi_poll(self->multi, NULL, 0, (int)ceil(wait * 1000), NULL);
        heed_stop(self);
        if (source->tick)
            source->tick(source->context);
        wake = start_group(self);
    }
    seat_report(self->seat, 0, false);
    /* Other clients would wait for ever on what a request that is given up still holds. */
    for (guint i = 0; i < self->slots->len; i++)
        spending_settle(self->target, &((struct slot *)self->slots->pdata[i])->reserved, NULL);
    self->source = NULL;
}

/* ---- A single request ----------------------------------------------------------------------- */

struct single {
    struct exchange exchange;
    enum route route;
    json_t *body;
};

struct single_source {
    struct exchange *exchange;
    json_t *reply;
    struct fault *fault;
};

static json_t *single_compose(struct exchange *exchange, enum route *route) {
    const struct single *self = (struct single *)exchange;
    *route = self->route;
    return json_incref(self->body);
}

static bool single_receive(struct exchange *exchange, const json_t *reply,
                           struct fault *fault G_GNUC_UNUSED) {
    exchange->fields = json_incref((json_t *)reply);
    return false;
}

static struct exchange *single_take(void *context) {
    return g_steal_pointer(&((struct single_source *)context)->exchange);
}

static void single_ended(void *context, struct exchange *exchange, const struct fault *fault) {
    struct single_source *self = context;
    self->reply = g_steal_pointer(&exchange->fields);
    if (fault) {
        fault_set(self->fault, fault->kind, "%s", fault->message);
        self->fault->status = fault->status;
    }
}

static json_t *ask_once(client *self, enum route route, const json_t *body, bool is_shortcut,
                        struct fault *fault) {
    static const struct exchange_type type = {single_compose, single_receive};
    struct single *single = exchange_new(sizeof *single, &type, (struct output_key){0});
    single->exchange.is_shortcut = is_shortcut;
    single->route = route;
    single->body = (json_t *)body;
    struct single_source source = {.exchange = &single->exchange, .fault = fault};
    fault_clear(fault);
    client_run(self, &(struct exchange_source){&source, single_take, single_ended});
    exchange_free(source.exchange);
    if (!source.reply && !fault->kind)
        fault_set(fault, FAULT_PASSING, "the run was stopped");
    return source.reply;
}

json_t *client_ask(client *self, enum route route, const json_t *body, struct fault *fault) {
    return ask_once(self, route, body, false, fault);
}

json_t *client_try(client *self, enum route route, const json_t *body) {
    struct fault fault = {0};
    json_t *reply = ask_once(self, route, body, true, &fault);
    fault_clear(&fault);
    return reply;
}
