#include "binding.h"

PyObject *raise_error(PyObject *module, const tm_error *error) {
    if (PyErr_Occurred())
        return NULL;
    if (error->status == TM_ERROR_MEMORY)
        return PyErr_NoMemory();
    /* A message that quotes the input may have been cut inside a character. */
    OWNED message =
        PyUnicode_DecodeUTF8(error->message, (Py_ssize_t)strlen(error->message), "replace");
    const char *role = error->role < TM_ROLE_COUNT ? tm_role_name(error->role) : NULL;
    Py_ssize_t row = error->row == TM_NO_ROW ? -1 : (Py_ssize_t)error->row;
    OWNED details = message ? Py_BuildValue("(Ozn)", message, role, row) : NULL;
    OWNED type = details ? PyObject_GetAttrString(module, "Refusal") : NULL;
    if (type)
        PyErr_SetObject(type, details);
    return NULL;
}

tm_evaluator *new_evaluator(PyObject *module, PyObject *names, const tm_settings *settings) {
    Py_ssize_t count = PyTuple_Size(names), read = 0;
    const char **metrics = PyMem_Calloc((size_t)count, sizeof *metrics);
    while (metrics && read < count &&
           PyArg_Parse(PyTuple_GetItem(names, read), "s;a metric must be a name", &metrics[read]))
        read++;
    tm_error error = {.status = TM_ERROR_MEMORY};
    tm_evaluator *evaluator = NULL;
    if (metrics && read == count)
        evaluator = tm_evaluator_new(metrics, (size_t)count, settings, &error);
    PyMem_Free(metrics);
    if (!evaluator)
        raise_error(module, &error);
    return evaluator;
}

static PyObject *role_names(tm_roles roles) {
    OWNED names = PyList_New(0);
    for (tm_role role = 0; names && role < TM_ROLE_COUNT; role++) {
        OWNED name = PyUnicode_FromString(tm_role_name(role));
        if (!name || ((roles & TM_ROLE(role)) && PyList_Append(names, name) < 0))
            return NULL;
    }
    return Py_XNewRef(names);
}

static PyObject *list_metrics(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    OWNED rows = PyList_New(0);
    const tm_metric *metric = NULL;
    for (size_t i = 0; rows && (metric = tm_metric_at(i)); i++) {
        OWNED row = Py_BuildValue(
            "{ss ss ss ss ss sN sN}", "name", metric->pattern, "family", metric->family, "meaning",
            metric->meaning, "input", metric->input, "range", metric->range, "lower_is_better",
            metric->has_no_direction ? Py_NewRef(Py_None)
                                     : PyBool_FromLong(metric->lower_is_better),
            "roles", role_names(metric->roles));
        if (!row || PyList_Append(rows, row) < 0)
            return NULL;
    }
    return Py_XNewRef(rows);
}

/* Adds a new reference, which it drops, and which is NULL after a failure. */
static bool add_new(PyObject *module, const char *name, PyObject *value) {
    OWNED owned = value;
    return PyModule_AddObjectRef(module, name, owned) == 0;
}

static int fill_module(PyObject *module) {
    bool filled =
        add_new(module, "VERSION", PyUnicode_FromString(tm_version())) &&
        add_new(module, "ROLES", role_names(~0U)) &&
        add_new(module, "Refusal", PyErr_NewException("textmetrics._core.Refusal", NULL, NULL)) &&
        add_new(module, "PairScorer", PyType_FromModuleAndSpec(module, &pair_scorer_spec, NULL));
    return filled ? 0 : -1;
}

static PyMethodDef functions[] = {
    {"evaluate", evaluate, METH_VARARGS},
    {"compare", compare, METH_VARARGS},
    {"is_readable_in_place", is_readable_in_place, METH_O},
    {"without_reasoning", without_reasoning, METH_O},
    {"find_answer", find_answer, METH_VARARGS},
    {"finder_signature", finder_signature, METH_O},
    {"list_metrics", list_metrics, METH_NOARGS, "The metric table, a dict for each row."},
    {0},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill_module}, {0}};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "textmetrics._core",
    .m_methods = functions,
    .m_slots = slots,
};

PyMODINIT_FUNC PyInit__core(void) {
    return PyModuleDef_Init(&definition);
}
