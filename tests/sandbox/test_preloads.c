/* Interpreters that have heavy modules loaded must be quicker, and otherwise make no difference. */
#include "support/boxes.h"

/* A Python whose numpy is a stand-in, which notes the process that loaded it. It has no pytest. */
static test_box *box_with_numpy(void) {
    write_file("numpy/__init__.py", "import os; loader = os.getpid(); state = []");
    write_file("numpy/random/__init__.py", "seeds = []; seed = seeds.append");
    g_autoptr(outcome) made = shell("PATH=/usr/bin:$PATH python3 -m venv --without-pip venv && "
                                    "mv numpy venv/lib/*/site-packages");
    ck_assert_msg(made->status == 0, "%s", made->err);
    struct sb_language python = *sb_language_find("python");
    python.tool = "venv/bin/python";
    return test_box_new(&python, false);
}

#define IS_PRELOADED "import os\nassert numpy.loader != os.getpid()"

START_TEST(the_text_alone_chooses_the_interpreter) {
    g_autoptr(test_box) box = box_with_numpy();
    for (int i = 0; i < 2; i++) {
        assert_verdict(box, "numpy = __import__('numpy')", IS_PRELOADED, NULL, SB_FAILED);
        assert_verdict(box, "import numpy", IS_PRELOADED, NULL, SB_PASSED);
        assert_verdict(box, "", "import numpy\n" IS_PRELOADED, NULL, SB_PASSED);
        assert_verdict(box, "import numpy.random, random; numpy.state.append(1)",
                       "assert numpy.state == [1] and numpy.random.seeds == [0]\n"
                       "assert random.random() == 0.8444218515250481",
                       NULL, SB_PASSED);
        assert_verdict(box, "import pytest", NULL, NULL, SB_FAILED);
        assert_contains(box->result.detail, "No module named 'pytest'");
    }
}
END_TEST

START_TEST(support_files_come_before_preloaded_modules) {
    static const struct {
        const char *file, *source;
    } rows[] = {
        {"numpy.py", "import numpy; assert numpy.own"},
        {"numpy/__init__.py", "import numpy, sys; assert numpy.own\n"
                              "assert 'numpy.random' not in sys.modules"},
        {"numpy/data.txt", "import numpy\n" IS_PRELOADED},
        {"string.py", "import string; assert string.own"},
        {"random.py", "import random; assert random.own"},
        {"helper.py", "assert __import__('num' 'py.random').random.seeds == [0]"},
    };
    g_autoptr(test_box) box = box_with_numpy();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct sb_file file = {rows[i].file, as_text("own = True")};
        assert_verdict(box, rows[i].source, NULL,
                       &(struct sb_program){.files = &file, .file_count = 1}, SB_PASSED);
        assert_verdict(box, "import numpy", IS_PRELOADED, NULL, SB_PASSED);
    }
}
END_TEST

START_TEST(preloaded_modules_count_as_memory) {
    g_autoptr(test_box) box = box_with_numpy();
    g_autoptr(outcome) grown = shell("cd venv/lib/*/site-packages && "
                                     "echo 'data = b\"x\" * (80 << 20)' >numpy/__init__.py");
    ck_assert_int_eq(grown->status, 0);
    const struct sb_program small = {.memory_mb = 64};
    assert_verdict(box, "import numpy", NULL, &small, SB_OUT_OF_MEMORY);
    assert_verdict(box, "import numpy", NULL, NULL, SB_PASSED);
    assert_verdict(box, "import math", NULL, &small, SB_PASSED);
}
END_TEST

START_TEST(interpreters_are_replaced_when_there_are_too_many) {
    g_autoptr(test_box) box = box_with_numpy();
    for (int i = 0; i < 9; i++) {
        g_autofree char *source =
            g_strdup_printf("import sys # %s %s %s\nassert ('numpy' in sys.modules) == %d",
                            i & 1 ? "import numpy" : "", i & 2 ? "import unittest" : "",
                            i & 4 ? "import pytest" : "", i & 1);
        assert_verdict(box, source, NULL, NULL, SB_PASSED);
    }
    /* The supervisor, six interpreters and a fork of each. */
    if (sb_runner_layers(box->runner)->active[SB_LAYER_NAMESPACES])
        assert_verdict(box, "import os", "assert sum(map(str.isdigit, os.listdir('/proc'))) == 13",
                       NULL, SB_PASSED);
}
END_TEST

static enum sb_verdict signal_other_interpreter(bool unsafe) {
    g_autoptr(test_box) box = test_box_new(sb_language_find("python"), unsafe);
    assert_verdict(box, "import os; os.write(2, b'%d' % os.getppid()) # import pytest", NULL, NULL,
                   SB_PASSED);
    g_autofree char *source = g_strdup_printf("import os; os.kill(%s, 0)", box->result.detail);
    return test_box_run(box, source, NULL, &(struct sb_program){.processes = true});
}

START_TEST(a_sample_cannot_signal_another_interpreter) {
    become_host(_i);
    ck_assert_int_eq(signal_other_interpreter(false), SB_FAILED);
}
END_TEST

START_TEST(an_unconfined_sample_can_signal_another_interpreter) {
    ck_assert_int_eq(signal_other_interpreter(true), SB_PASSED);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_text_alone_chooses_the_interpreter);
    tcase_add_test(tests, support_files_come_before_preloaded_modules);
    tcase_add_test(tests, preloaded_modules_count_as_memory);
    tcase_add_test(tests, interpreters_are_replaced_when_there_are_too_many);
    tcase_add_test(tests, an_unconfined_sample_can_signal_another_interpreter);
    tcase_add_loop_test(tests, a_sample_cannot_signal_another_interpreter, 0, HOST_COUNT);
}
