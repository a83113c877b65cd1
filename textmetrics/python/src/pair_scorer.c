/*
 * _core.PairScorer: precision, recall and F1 for one prediction at a time. A call takes a few
 * microseconds, less than handing over the GIL, so it keeps the GIL, which also guards the
 * evaluator.
 */
#include "binding.h"

struct pair_scorer {
    PyObject ob_base;
    tm_evaluator *evaluator;
    PyObject *names;          /* a tuple of the metrics */
    PyTypeObject *score_type; /* a named tuple of precision, recall and F1 */
    size_t *columns;          /* where the library's table holds those three, for each metric */
    bool compat;
};

static const char *const suffixes[] = {"_precision", "_recall", ""};
enum { PARTS = sizeof suffixes / sizeof *suffixes };

static const tm_table *score_pair(struct pair_scorer *self, tm_column prediction,
                                  tm_column references, tm_error *error) {
    tm_batch item = {.items = 1,
                     .columns = {[TM_PREDICTION] = prediction, [TM_REFERENCE] = references}};
    return tm_evaluator_score_item(self->evaluator, &item, error);
}

static size_t find_column(const tm_table *table, const char *name, const char *suffix) {
    size_t length = strlen(name), column = 0;
    while (column < table->count && (strncmp(table->names[column], name, length) != 0 ||
                                     strcmp(table->names[column] + length, suffix) != 0))
        column++;
    return column;
}

/* Scores an empty pair to learn the table's layout. */
static bool locate_columns(struct pair_scorer *self, PyObject *module) {
    size_t count = (size_t)PyTuple_Size(self->names) * PARTS;
    self->columns = PyMem_Calloc(count, sizeof *self->columns);
    if (!self->columns)
        return PyErr_NoMemory();
    tm_error error;
    tm_column empty = {.texts = &(tm_text){"", 0}};
    const tm_table *table = score_pair(self, empty, empty, &error);
    if (!table)
        return raise_error(module, &error);
    for (size_t i = 0; i < count; i++) {
        PyObject *name = PyTuple_GetItem(self->names, (Py_ssize_t)(i / PARTS));
        self->columns[i] =
            find_column(table, PyUnicode_AsUTF8AndSize(name, NULL), suffixes[i % PARTS]);
        if (self->columns[i] == table->count)
            return PyErr_Format(PyExc_ValueError, "%U is not a ROUGE type; use score()", name);
    }
    return true;
}

static PyObject *pair_scorer_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *names = NULL, *score_type = NULL;
    int stem = 0, compat = 0;
    if (!PyArg_ParseTuple(arguments, "O!ppO!", &PyTuple_Type, &names, &stem, &compat, &PyType_Type,
                          &score_type))
        return NULL;
    if (!PyType_IsSubtype((PyTypeObject *)score_type, &PyTuple_Type))
        return PyErr_Format(PyExc_TypeError, "the score type must be a tuple");
    OWNED object = PyType_GenericAlloc(type, 0);
    if (!object)
        return NULL;
    struct pair_scorer *self = (struct pair_scorer *)object;
    self->compat = compat;
    self->names = Py_NewRef(names);
    self->score_type = (PyTypeObject *)Py_NewRef(score_type);
    tm_settings settings = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE),
                            .jobs = 1,
                            .stem = stem,
                            .compat = compat};
    PyObject *module = PyType_GetModule(type);
    self->evaluator = new_evaluator(module, names, &settings);
    return self->evaluator && locate_columns(self, module) ? Py_NewRef(object) : NULL;
}

static void pair_scorer_free(PyObject *object) {
    struct pair_scorer *self = (struct pair_scorer *)object;
    PyTypeObject *type = Py_TYPE(object);
    tm_evaluator_free(self->evaluator);
    Py_XDECREF(self->names);
    Py_XDECREF((PyObject *)self->score_type);
    PyMem_Free(self->columns);
    PyObject_Free(object);
    Py_DECREF((PyObject *)type);
}

/* tuple.__new__(Score, parts), which skips the named tuple's constructor: that is Python code. */
static PyObject *new_score(const struct pair_scorer *self, const double parts[PARTS]) {
    OWNED numbers = PyTuple_New(PARTS);
    for (int i = 0; numbers && i < PARTS; i++) {
        PyObject *number = PyFloat_FromDouble(parts[i]);
        if (!number || PyTuple_SetItem(numbers, i, number) < 0)
            return NULL;
    }
    OWNED arguments = numbers ? PyTuple_Pack(1, numbers) : NULL;
    newfunc new_tuple = (newfunc)PyType_GetSlot(&PyTuple_Type, Py_tp_new);
    PyObject *score = arguments ? new_tuple(self->score_type, arguments, NULL) : NULL;
    if (score)
        PyObject_GC_UnTrack(score); /* floats form no cycle, so spare the collector a visit */
    return score;
}

static PyObject *new_scores(const struct pair_scorer *self, const double *parts, size_t count) {
    OWNED scores = PyDict_New();
    for (size_t i = 0; scores && i < count; i++) {
        OWNED score = new_score(self, parts + i * PARTS);
        PyObject *name = PyTuple_GetItem(self->names, (Py_ssize_t)i);
        if (!score || PyDict_SetItem(scores, name, score) < 0)
            return NULL;
    }
    return Py_XNewRef(scores);
}

/* The numbers are copied out first: making an object can run the garbage collector, and with it
 * another thread, whose call would overwrite the table. */
static PyObject *scores_to_python(const struct pair_scorer *self, const tm_table *table) {
    size_t count = (size_t)PyTuple_Size(self->names);
    double *parts = PyMem_Malloc(count * PARTS * sizeof *parts);
    if (!parts)
        return PyErr_NoMemory();
    for (size_t i = 0; i < count * PARTS; i++)
        parts[i] = table->columns[self->columns[i]].numbers[0];
    PyObject *scores = new_scores(self, parts, count);
    PyMem_Free(parts);
    return scores;
}

static PyObject *pair_scorer_score(PyObject *object, PyObject *const *arguments, Py_ssize_t count) {
    struct pair_scorer *self = (struct pair_scorer *)object;
    if (count != 2)
        return PyErr_Format(PyExc_TypeError, "score() takes a prediction and its references");
    __attribute__((cleanup(column_release))) struct column prediction = {0};
    __attribute__((cleanup(column_release))) struct column references = {0};
    tm_error error;
    const tm_table *table = NULL;
    if (column_read_cell(&prediction, arguments[0], TM_PREDICTION, &error) &&
        column_read_cell(&references, arguments[1], TM_REFERENCE, &error)) {
        if (!self->compat) {
            column_drop_reasoning(&prediction, TM_PREDICTION, NULL);
            column_drop_reasoning(&references, TM_REFERENCE, NULL);
        }
        table = score_pair(self, prediction.view, references.view, &error);
    }
    return table ? scores_to_python(self, table)
                 : raise_error(PyType_GetModule(Py_TYPE(object)), &error);
}

static PyMethodDef methods[] = {
    {"score", (PyCFunction)(void (*)(void))pair_scorer_score, METH_FASTCALL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, pair_scorer_new},
    {Py_tp_dealloc, pair_scorer_free},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec pair_scorer_spec = {
    .name = "textmetrics._core.PairScorer",
    .basicsize = sizeof(struct pair_scorer),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
