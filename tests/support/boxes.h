/* For tests of the sandbox: kinds of host, and a box to run programs in. */
#pragma once

#include "support/test.h"

#include <sandbox.h>

enum host {
    HOST_ROOT, /* for an ordinary user, the root of a user namespace */
    HOST_USER,
    HOST_ROOT_WITHOUT_NAMESPACES,   /* as in Docker */
    HOST_USER_WITHOUT_NAMESPACES,   /* as on Ubuntu 24.04 */
    HOST_FIRST_LANDLOCK,            /* no namespaces, and only what Linux 5.13 had */
    HOST_WITHOUT_LANDLOCK,          /* as on many clusters */
    HOST_WITHOUT_NETWORK_NAMESPACE, /* nor Landlock, as on other clusters */
    HOST_COUNT,
};

/* Makes a system call fail in this process and its children, as a host's policy would. */
void refuse_call(const char *name, int error_number);

/* Makes the test's process that kind of host, with $TMPDIR a new folder "tmp". Skips the test
 * where this machine cannot pose as one. CI allows that only for want of user namespaces. */
void become_host(enum host host);

typedef struct test_box {
    struct sb_language language;
    sb_runner *runner;
    sb_box *box;
    struct sb_result result; /* of the last program */
} test_box;

test_box *test_box_new(const struct sb_language *language, bool unsafe);
void test_box_free(test_box *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_box, test_box_free)

/* A box for a built-in language. Outside CI, a missing toolchain skips the test. */
test_box *test_box_for(const char *language);

/* New: a Python that has pytest, or the same skip. */
char *need_pytest(void);

struct sb_text as_text(const char *string);

/* Runs `program` with this source and these tests. NULL is a program with the default limits.
 * Unless it says otherwise, a case's output must be the expected one, apart from space around it.
 */
enum sb_verdict test_box_run(test_box *self, const char *source, const char *tests,
                             const struct sb_program *program);

/* The same, asserting the verdict. */
void assert_verdict(test_box *self, const char *source, const char *tests,
                    const struct sb_program *program, enum sb_verdict wanted);

/* Puts /usr/bin early in PATH: a version manager's shim takes longer to start than most tests. */
void prefer_system_tools(void);
