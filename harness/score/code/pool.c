#include "score/code/pool.h"

#include "base/digest.h"

#include <pthread.h>

enum {
    /* Identical programs answer the same item, so they come close together. */
    EXECUTIONS_REMEMBERED = 16384,
    OFFERS_WAITING = 1024,
};

struct execution {
    char *key;
    size_t holders; /* `remembered`, `waiting` or a worker, and each caller */
    problem *tests; /* these two until it is done */
    char *code;
    bool done;
    struct outcome outcome;
};

struct worker {
    pool *pool;
    sb_box *box;
    pthread_t thread;
};

struct pool {
    const sb_runner *runner;
    sb_box *first;        /* until a worker takes it */
    pthread_mutex_t lock; /* guards what follows, and every execution */
    pthread_cond_t work_came, work_done;
    GQueue waiting, remembered, errands;
    GHashTable *by_key; /* of those remembered */
    struct worker *workers;
    size_t jobs, started, idle;
    size_t awaiting; /* workers in errand_await that are free for an errand */
    bool closing;
};

/* The programs running in all pools, since --jobs holds for a command's runs together. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t fell;
    size_t count;
} running = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void begin_running(size_t most) {
    pthread_mutex_lock(&running.lock);
    while (running.count >= most)
        pthread_cond_wait(&running.fell, &running.lock);
    running.count++;
    pthread_mutex_unlock(&running.lock);
}

static void end_running(void) {
    pthread_mutex_lock(&running.lock);
    running.count--;
    pthread_cond_broadcast(&running.fell);
    pthread_mutex_unlock(&running.lock);
}

static void release(void *data) {
    execution *self = data;
    if (--self->holders > 0)
        return;
    g_clear_pointer(&self->tests, problem_unref);
    g_free(self->key);
    g_free(self->code);
    g_free(self->outcome.detail);
    g_free(self);
}

static void forget(pool *self, const execution *known) {
    if (g_hash_table_lookup(self->by_key, known->key) == known)
        g_hash_table_remove(self->by_key, known->key);
}

static void finish(pool *self, execution *ended, struct outcome outcome) {
    /* A fault says nothing of the program, and a grader may be given it again hours later. */
    if (outcome.verdict == SB_FAULT)
        forget(self, ended);
    ended->outcome = outcome;
    ended->done = true;
    g_clear_pointer(&ended->tests, problem_unref);
    g_clear_pointer(&ended->code, g_free);
    release(ended);
    pthread_cond_broadcast(&self->work_done);
}

/* Called and returns with the lock held. A fault gets a second try, since its cause may be only
 * that something killed the supervisor. */
static void run_execution(struct worker *worker, execution *next) {
    pthread_mutex_unlock(&worker->pool->lock);
    begin_running(worker->pool->jobs);
    struct outcome outcome = problem_run(next->tests, next->code, worker->box, worker->pool);
    if (outcome.verdict == SB_FAULT) {
        g_free(outcome.detail);
        outcome = problem_run(next->tests, next->code, worker->box, worker->pool);
    }
    end_running();
    pthread_mutex_lock(&worker->pool->lock);
    finish(worker->pool, next, outcome);
}

/* Likewise. `free_count` counts the caller while it is not at work. */
static void run_errand(pool *self, sb_box *box, size_t *free_count) {
    struct errand *next = g_queue_pop_head(&self->errands);
    --*free_count;
    pthread_mutex_unlock(&self->lock);
    next->run(next->context, box);
    pthread_mutex_lock(&self->lock);
    ++*free_count;
    next->done = true;
    pthread_cond_broadcast(&self->work_done);
}

static void *work(void *data) {
    struct worker *worker = data;
    pool *self = worker->pool;
    pthread_mutex_lock(&self->lock);
    while (!self->closing) {
        if (self->errands.length > 0) {
            run_errand(self, worker->box, &self->idle);
        } else if (self->waiting.length > 0) {
            self->idle--;
            run_execution(worker, g_queue_pop_head(&self->waiting));
            self->idle++;
        } else {
            pthread_cond_wait(&self->work_came, &self->lock);
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void start_worker(pool *self) {
    struct worker *worker = &self->workers[self->started];
    *worker = (struct worker){self, self->first ? g_steal_pointer(&self->first)
                                                : sb_box_new(self->runner)};
    if (worker->box && pthread_create(&worker->thread, NULL, work, worker) == 0) {
        self->started++;
        self->idle++;
    } else {
        g_clear_pointer(&worker->box, sb_box_free);
    }
}

bool errand_start(pool *workers, struct errand *self) {
    pthread_mutex_lock(&workers->lock);
    if (workers->idle + workers->awaiting <= workers->errands.length && !workers->closing &&
        workers->started < workers->jobs)
        start_worker(workers);
    size_t spare = workers->idle - MIN(workers->idle, workers->waiting.length);
    bool started = workers->errands.length < spare + workers->awaiting;
    if (started) {
        g_queue_push_tail(&workers->errands, self);
        pthread_cond_signal(&workers->work_came);
        pthread_cond_broadcast(&workers->work_done);
    }
    pthread_mutex_unlock(&workers->lock);
    return started;
}

/* An errand waits only for later ones, so none can wait for ever. */
void errand_await(pool *workers, struct errand *self, sb_box *box) {
    pthread_mutex_lock(&workers->lock);
    workers->awaiting++;
    while (!self->done)
        if (workers->errands.length > 0)
            run_errand(workers, box, &workers->awaiting);
        else
            pthread_cond_wait(&workers->work_done, &workers->lock);
    workers->awaiting--;
    pthread_mutex_unlock(&workers->lock);
}

/* With the lock held. */
static execution *find_or_start(pool *self, const char *key, problem *tests, const char *code) {
    execution *found = g_hash_table_lookup(self->by_key, key);
    if (found)
        return found;
    execution *added = g_new(execution, 1);
    *added = (execution){g_strdup(key), .holders = 2, problem_ref(tests), g_strdup(code)};
    g_hash_table_insert(self->by_key, added->key, added);
    g_queue_push_tail(&self->remembered, added);
    if (self->remembered.length > EXECUTIONS_REMEMBERED) {
        execution *oldest = g_queue_pop_head(&self->remembered);
        forget(self, oldest);
        release(oldest);
    }
    if (self->waiting.length >= self->idle && self->started < self->jobs)
        start_worker(self);
    if (self->started == 0) {
        finish(self, added,
               (struct outcome){SB_FAULT, g_strdup("cannot start a thread for the sandbox")});
    } else {
        g_queue_push_tail(&self->waiting, added);
        pthread_cond_signal(&self->work_came);
    }
    return added;
}

static char *program_key(const problem *tests, const char *code) {
    g_autofree char *digest = digest_hex(code, strlen(code));
    return g_strdup_printf("%zu:%s", tests->position, digest);
}

execution *pool_submit(pool *self, problem *tests, const char *code) {
    g_autofree char *key = program_key(tests, code);
    pthread_mutex_lock(&self->lock);
    execution *submitted = find_or_start(self, key, tests, code);
    submitted->holders++;
    pthread_mutex_unlock(&self->lock);
    return submitted;
}

void pool_offer(pool *self, problem *tests, const char *code) {
    g_autofree char *key = program_key(tests, code);
    pthread_mutex_lock(&self->lock);
    if (self->waiting.length < OFFERS_WAITING)
        find_or_start(self, key, tests, code);
    pthread_mutex_unlock(&self->lock);
}

struct outcome pool_collect(pool *self, execution *submitted) {
    pthread_mutex_lock(&self->lock);
    while (!submitted->done)
        pthread_cond_wait(&self->work_done, &self->lock);
    struct outcome outcome = submitted->outcome;
    outcome.detail = g_strdup(outcome.detail);
    release(submitted);
    pthread_mutex_unlock(&self->lock);
    return outcome;
}

pool *pool_new(const sb_runner *runner, sb_box *first, size_t jobs) {
    pool *self = g_new0(pool, 1);
    self->runner = runner;
    self->first = first;
    self->jobs = MAX(jobs, 1);
    self->workers = g_new0(struct worker, self->jobs);
    self->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->work_came, NULL);
    pthread_cond_init(&self->work_done, NULL);
    return self;
}

void pool_free(pool *self) {
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_broadcast(&self->work_came);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->started; i++)
        sb_box_cancel(self->workers[i].box);
    for (size_t i = 0; i < self->started; i++) {
        pthread_join(self->workers[i].thread, NULL);
        sb_box_free(self->workers[i].box);
    }
    sb_box_free(self->first);
    g_hash_table_unref(self->by_key);
    g_queue_clear_full(&self->waiting, release);
    g_queue_clear_full(&self->remembered, release);
    pthread_cond_destroy(&self->work_came);
    pthread_cond_destroy(&self->work_done);
    pthread_mutex_destroy(&self->lock);
    g_free(self->workers);
    g_free(self);
}
