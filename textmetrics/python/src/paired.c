/* _core.compare: the paired test between two evaluators that _core.evaluate has kept. */
#include "binding.h"

#include <math.h>

#define CAPSULE "textmetrics._core.evaluator"

static void free_capsule(PyObject *capsule) {
    tm_evaluator_free(PyCapsule_GetPointer(capsule, CAPSULE));
}

PyObject *keep_evaluator(tm_evaluator **evaluator) {
    PyObject *capsule = PyCapsule_New(*evaluator, CAPSULE, free_capsule);
    if (capsule)
        *evaluator = NULL;
    return capsule;
}

static const double *item_scores(const tm_evaluator *evaluator, const char *name) {
    const tm_table *table = tm_evaluator_item_scores(evaluator);
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->names[i], name) == 0)
            return table->columns[i].numbers;
    return NULL;
}

static PyObject *changes_to_python(const double *before, const double *after, size_t items,
                                   int sign) {
    tm_changes changes = tm_find_changes(before, after, items, sign);
    OWNED largest = PyList_New(0);
    for (size_t i = 0; largest && i < changes.count && i < TM_LARGEST_CHANGES; i++) {
        size_t item = changes.largest[i];
        OWNED entry = Py_BuildValue("{sn sd sd}", "id", (Py_ssize_t)item, "base", before[item],
                                    "new", after[item]);
        if (!entry || PyList_Append(largest, entry) < 0)
            return NULL;
    }
    return largest ? Py_BuildValue("{sn sO}", "count", (Py_ssize_t)changes.count, "items", largest)
                   : NULL;
}

static PyObject *finite_or_none(double number) {
    return isfinite(number) ? PyFloat_FromDouble(number) : Py_NewRef(Py_None);
}

static PyObject *test_to_python(const tm_comparison *test, int direction) {
    OWNED interval = isfinite(test->low) && isfinite(test->high)
                         ? Py_BuildValue("[dd]", test->low, test->high)
                         : Py_NewRef(Py_None);
    OWNED result = Py_BuildValue(
        "{sN sN sN sN sO sN ss sN sO ss}", "base", finite_or_none(test->base), "new",
        finite_or_none(test->candidate), "difference", finite_or_none(test->difference), "stderr",
        finite_or_none(test->standard_error), "ci95", interval, "p", finite_or_none(test->p),
        "test", test->test, "detectable", finite_or_none(test->detectable), "lower_is_better",
        direction == 0  ? Py_None
        : direction < 0 ? Py_True
                        : Py_False,
        "outcome", tm_comparison_outcome(test, direction));
    if (result && test->reason && !set_new(result, "reason", PyUnicode_FromString(test->reason)))
        return NULL;
    return Py_XNewRef(result);
}

PyObject *compare(PyObject *module, PyObject *arguments) {
    PyObject *first = NULL, *second = NULL;
    Py_ssize_t index = 0;
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "OOns", &first, &second, &index, &name))
        return NULL;
    const tm_evaluator *base = PyCapsule_GetPointer(first, CAPSULE);
    const tm_evaluator *candidate = base ? PyCapsule_GetPointer(second, CAPSULE) : NULL;
    tm_error error = {0};
    tm_comparison test;
    const tm_metric *metric = candidate ? tm_metric_find(name, &error) : NULL;
    if (!metric || !tm_compare(base, candidate, (size_t)index, &test, &error))
        return raise_error(module, &error);

    int better = metric->lower_is_better ? -1 : 1; /* with no direction, a rise is a gain */
    OWNED result = test_to_python(&test, metric->has_no_direction ? 0 : better);
    const double *before = item_scores(base, name), *after = item_scores(candidate, name);
    size_t items = tm_evaluator_item_scores(base)->rows;
    if (result && before && after &&
        !(set_new(result, "gained", changes_to_python(before, after, items, better)) &&
          set_new(result, "lost", changes_to_python(before, after, items, -better))))
        return NULL;
    return Py_XNewRef(result);
}
