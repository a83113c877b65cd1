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

/* New, for PyMem_Free: the texts of a tuple of str. */
static tm_text *to_texts(PyObject *tuple, size_t count) {
    tm_text *texts = PyMem_Calloc(count, sizeof *texts);
    if (!texts)
        PyErr_NoMemory();
    for (size_t i = 0; texts && i < count; i++) {
        if (!to_text(PyTuple_GetItem(tuple, (Py_ssize_t)i), &texts[i])) {
            PyMem_Free(texts);
            return NULL;
        }
    }
    return texts;
}

static bool is_finder(int number) {
    return (number >= TM_FIND_NUMBER && number <= TM_FIND_BOXED) ||
           PyErr_Format(PyExc_ValueError, "there is no finder %d", number);
}

PyObject *find_answer(PyObject *module, PyObject *arguments) {
    PyObject *string = NULL, *choices = NULL;
    int finder = 0, is_reference = 0;
    tm_text text;
    if (!PyArg_ParseTuple(arguments, "iUO!p", &finder, &string, &PyTuple_Type, &choices,
                          &is_reference) ||
        !is_finder(finder) || !to_text(string, &text))
        return NULL;
    size_t count = (size_t)PyTuple_Size(choices);
    tm_text *texts = to_texts(choices, count);
    if (!texts)
        return NULL;
    tm_search search = {(tm_finder)finder, texts, count, is_reference};
    tm_answer answer;
    tm_error error;
    PyObject *result = NULL;
    if (tm_find_answer(&search, is_reference ? text : tm_without_reasoning(text), &answer,
                       &error)) {
        OWNED spelt = is_reference && !answer.found ? Py_NewRef(string) : to_str(answer.text);
        result = spelt ? PyTuple_Pack(2, spelt, answer.found ? Py_True : Py_False) : NULL;
        tm_answer_release(&answer);
    } else {
        raise_error(module, &error);
    }
    PyMem_Free(texts);
    return result;
}

PyObject *finder_signature(PyObject *module, PyObject *argument) {
    (void)module;
    int finder = 0;
    if (!PyArg_Parse(argument, "i", &finder) || !is_finder(finder))
        return NULL;
    return PyUnicode_FromString(tm_finder_signature((tm_finder)finder));
}
