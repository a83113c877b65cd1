/* Fails each of the library's allocations in turn. */
#include "support/evaluation.h"

/* A sanitizer has its own allocator, and only glibc lends out the real one under these names. */
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) &&       \
    !defined(__clang__)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static long countdown; /* the allocation that brings it to 0 fails */
static long live;

static bool must_fail(void) {
    return countdown > 0 && --countdown == 0;
}

static void *counted(void *memory) {
    live += memory != NULL;
    return memory;
}

void *malloc(size_t size) {
    return must_fail() ? NULL : counted(__libc_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return must_fail() ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *memory, size_t size) {
    if (!memory)
        return malloc(size);
    return must_fail() ? NULL : __libc_realloc(memory, size);
}

void free(void *memory) {
    live -= memory != NULL;
    __libc_free(memory);
}

/* The sizes vary where in the work an arena needs its next block. */
START_TEST(every_failure_is_reported_and_leaks_nothing) {
    size_t kind = _i % RANDOM_KINDS;
    int first = (int)strcspn(random_metrics[kind], " ");
    g_autofree char *metrics =
        g_strdup_printf("%s group_mean:%.*s", random_metrics[kind], first, random_metrics[kind]);
    for (size_t items = 3; items < 400; items += 1 + items / 4) {
        g_autoptr(evaluation) run =
            evaluate_json(metrics, random_input(kind, items, 1 + items % 2, 4));
        run->settings.jobs = 1;
        run->settings.keep_stats = _i >= RANDOM_KINDS;
        g_autofree char *expected = result_text(evaluation_run(run));
        for (long nth = 1, left = 0; left == 0; nth++) {
            g_clear_pointer(&run->evaluator, tm_evaluator_free);
            long before = live;
            countdown = nth;
            evaluation_run(run);
            left = countdown;
            countdown = 0;
            char *found = run->result ? result_text(run->result) : NULL;
            bool right =
                found ? strcmp(found, expected) == 0 : run->error.status == TM_ERROR_MEMORY;
            g_free(found);
            g_clear_pointer(&run->evaluator, tm_evaluator_free);
            if (!right || (!found && live != before))
                ck_abort_msg("allocation %ld of %zu items: %s", nth, items,
                             right ? "a leak" : run->error.message);
        }
    }
}
END_TEST
#else
START_TEST(every_failure_is_reported_and_leaks_nothing) {
    skip_test("it needs glibc's allocator, GCC and no sanitizer");
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_failure_is_reported_and_leaks_nothing, 0, 2 * RANDOM_KINDS);
}
