#include "binding.h"

#include <math.h>

bool set_new(PyObject *dict, const char *key, PyObject *value) {
    OWNED owned = value;
    return owned && PyDict_SetItemString(dict, key, owned) == 0;
}

static PyObject *number_to_python(double number) {
    return isnan(number) ? Py_NewRef(Py_None) : PyFloat_FromDouble(number);
}

static PyObject *children_to_python(const tm_node *node) {
    bool is_map = node->kind == TM_NODE_MAP;
    OWNED children = is_map ? PyDict_New() : PyList_New(0);
    for (const tm_node *child = node->first; children && child; child = child->next) {
        OWNED value = node_to_python(child);
        if (!value || (is_map ? PyDict_SetItemString(children, child->key, value)
                              : PyList_Append(children, value)) < 0)
            return NULL;
    }
    return Py_XNewRef(children);
}

PyObject *node_to_python(const tm_node *node) {
    switch (node->kind) {
    case TM_NODE_NUMBER:
        return number_to_python(node->number);
    case TM_NODE_COUNT:
        return PyLong_FromDouble(node->number);
    case TM_NODE_TEXT:
        return PyUnicode_FromString(node->text);
    default:
        return children_to_python(node);
    }
}

static PyObject *numbers_to_python(const double *numbers, size_t count) {
    OWNED list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *number = number_to_python(numbers[i]);
        if (!number || PyList_SetItem(list, (Py_ssize_t)i, number) < 0)
            return NULL;
    }
    return Py_XNewRef(list);
}

PyObject *table_to_python(const tm_table *table) {
    OWNED columns = PyDict_New();
    for (size_t i = 0; columns && i < table->count; i++) {
        OWNED list = numbers_to_python(table->columns[i].numbers, table->rows);
        if (!list || PyDict_SetItemString(columns, table->names[i], list) < 0)
            return NULL;
    }
    return Py_XNewRef(columns);
}
