/* The library's readers of answers, a str at a time. */
#include "binding.h"

static bool to_text(PyObject *string, tm_text *text) {
    Py_ssize_t size = 0;
    text->data = PyUnicode_AsUTF8AndSize(string, &size);
    text->size = (size_t)size;
    return text->data;
}

static PyObject *to_str(tm_text text) {
    return PyUnicode_FromStringAndSize(text.data, (Py_ssize_t)text.size);
}

PyObject *without_reasoning(PyObject *module, PyObject *string) {
    (void)module;
    tm_text output;
    if (!to_text(string, &output))
        return NULL;
    tm_text answer = tm_without_reasoning(output);
    return answer.size == output.size ? Py_NewRef(string) : to_str(answer);
}
