/* _core.evaluate: one batch through one evaluator, with the GIL released. */
#include "binding.h"

struct job {
    tm_evaluator *evaluator;
    PyObject *values[TM_ROLE_COUNT]; /* borrowed; NULL for a role that was not given */
    struct column columns[TM_ROLE_COUNT];
    size_t *samples;
    bool drops_reasoning;
    struct watcher watcher;
    tm_batch batch;
    tm_error error;
};

static void job_release(struct job *job) {
    tm_evaluator_free(job->evaluator);
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++)
        if (job->values[role])
            column_release(&job->columns[role]);
    PyMem_Free(job->samples);
}

/* Turns a tuple of each item's number of samples into offsets. */
static bool read_samples(struct job *job, PyObject *counts, size_t rows) {
    job->batch.items = rows;
    if (counts == Py_None)
        return true;
    Py_ssize_t items = PyTuple_Size(counts);
    if (items < 0)
        return false;
    size_t *offsets = job->samples = PyMem_Calloc((size_t)items + 1, sizeof *offsets);
    if (!offsets)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < items; i++) {
        size_t count = PyLong_AsSize_t(PyTuple_GetItem(counts, i));
        if (count > rows - offsets[i])
            return PyErr_Format(PyExc_ValueError, "there are more samples than rows");
        offsets[i + 1] = offsets[i] + count;
    }
    job->batch.items = (size_t)items;
    job->batch.samples = offsets;
    return true;
}

/* Returns the roles that the dict has values for. */
static tm_roles find_values(struct job *job, PyObject *columns) {
    tm_roles given = 0;
    PyObject *name = NULL, *values = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(columns, &position, &name, &values);)
        for (tm_role role = 0; role < TM_ROLE_COUNT && PyUnicode_Check(name); role++)
            if (PyUnicode_CompareWithASCIIString(name, tm_role_name(role)) == 0) {
                job->values[role] = values;
                given |= TM_ROLE(role);
                break;
            }
    return given;
}

static bool read_columns(struct job *job, size_t rows) {
    tm_roles needed = tm_evaluator_roles(job->evaluator);
    for (tm_role role = 0; role < TM_ROLE_COUNT; role++) {
        if (!(needed & TM_ROLE(role)))
            continue;
        struct column *column = &job->columns[role];
        column->takes_units = role <= TM_REFERENCE && tm_evaluator_takes_units(job->evaluator);
        if (!column_read(column, job->values[role], role, &job->error))
            return false;
        if (column->rows != rows)
            return PyErr_Format(PyExc_ValueError, "the columns differ in length");
        job->batch.columns[role] = column->view;
    }
    return true;
}

static const tm_result *run(struct job *job) {
    job->watcher.thread = PyEval_SaveThread();
    struct column *references = &job->columns[TM_REFERENCE];
    if (job->drops_reasoning) {
        column_drop_reasoning(&job->columns[TM_PREDICTION], TM_PREDICTION,
                              references->rows ? &references->view : NULL);
        column_drop_reasoning(references, TM_REFERENCE, NULL);
    }
    const tm_result *result = NULL;
    if (tm_evaluator_add(job->evaluator, &job->batch, &job->error))
        result = tm_evaluator_finish(job->evaluator, &job->error);
    PyEval_RestoreThread(job->watcher.thread);
    return job->watcher.has_raised ? NULL : result;
}

static PyObject *result_to_python(struct job *job, const tm_result *result, bool per_item,
                                  bool keeps) {
    OWNED scores = node_to_python(result->metrics);
    if (!scores || (result->groups && !set_new(scores, "groups", node_to_python(result->groups))))
        return NULL;
    if (per_item &&
        !set_new(scores, "per_item", table_to_python(tm_evaluator_item_scores(job->evaluator))))
        return NULL;
    if (keeps && !set_new(scores, "evaluator", keep_evaluator(&job->evaluator)))
        return NULL;
    return Py_NewRef(scores);
}

PyObject *evaluate(PyObject *module, PyObject *arguments) {
    PyObject *names = NULL, *columns = NULL, *samples = NULL, *report = NULL;
    Py_ssize_t rows = 0;
    int stem = 0, compat = 0, per_item = 0, drops_reasoning = 0, keeps = 0, lowercase = 0;
    tm_settings settings = {0};
    if (!PyArg_ParseTuple(arguments, "O!O!nOpppIzzpzdppzO:score", &PyTuple_Type, &names,
                          &PyDict_Type, &columns, &rows, &samples, &stem, &compat, &per_item,
                          &settings.jobs, &settings.positive, &settings.tokenizer, &lowercase,
                          &settings.ter_options, &settings.min_grade, &drops_reasoning, &keeps,
                          &settings.context, &report))
        return NULL;
    settings.stem = stem;
    settings.compat = compat;
    settings.lowercase = lowercase;
    settings.keep_stats = per_item || keeps;

    __attribute__((cleanup(job_release))) struct job job = {.drops_reasoning = drops_reasoning,
                                                            .watcher.report = report};
    settings.progress = watcher_look;
    settings.watcher = &job.watcher;
    settings.roles = find_values(&job, columns);
    job.evaluator = new_evaluator(module, names, &settings);
    const tm_result *result = NULL;
    if (job.evaluator && read_samples(&job, samples, (size_t)rows) &&
        read_columns(&job, (size_t)rows))
        result = run(&job);
    return result ? result_to_python(&job, result, per_item, keeps)
                  : raise_error(module, &job.error);
}
