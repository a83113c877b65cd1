#include "binding.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Past this a double cannot tell whole numbers apart, so they are read as texts. */
#define LARGEST_EXACT_INTEGER 0x1p53

struct reader {
    struct column *column;
    tm_error *error;
    bool as_text;         /* the column mixes texts and numbers, so its numbers are spelled out */
    bool inexact;         /* some whole number was too large for a double */
    bool keyed, unkeyed;  /* whether values were met in dicts, and outside them */
    bool has_bytes;       /* which, unlike a str, may not be valid UTF-8 */
    bool in_other_script; /* the last str was far from ASCII, so the next is likely to be */
    char *spare;          /* for encoded texts: the rest of the newest block */
    size_t room;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *reader, const char *format,
                                                         ...) {
    tm_error *error = reader->error;
    error->status = TM_ERROR_INPUT;
    error->row = reader->column->rows;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_type(struct reader *reader, PyObject *value, const char *wanted) {
    if (value == Py_None)
        return refuse(reader, "the value is None; fill it in or drop the row");
    OWNED name = PyObject_GetAttrString((PyObject *)Py_TYPE(value), "__name__");
    const char *text = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    return text && refuse(reader, "expected %s, not %s", wanted, text);
}

static bool refuse_nan(struct reader *reader) {
    return refuse(reader, "the value is NaN; fill it in or drop the row");
}

static bool grow(struct vector *vector, size_t more, size_t size) {
    size_t capacity = 2 * vector->capacity + more;
    void *data = PyMem_Realloc(vector->data, capacity * size);
    if (!data)
        return PyErr_NoMemory();
    *vector = (struct vector){data, vector->count, capacity};
    return true;
}

static inline bool reserve(struct vector *vector, size_t more, size_t size) {
    return vector->capacity - vector->count >= more || grow(vector, more + 16, size);
}

static inline bool push(struct vector *vector, const void *value, size_t size) {
    if (!reserve(vector, 1, size))
        return false;
    memcpy((char *)vector->data + vector->count++ * size, value, size);
    return true;
}

static bool keep_alive(struct column *column, PyObject *string) {
    return push(&column->strings, &string, sizeof(PyObject *)) && Py_NewRef(string);
}

static bool start_block(struct reader *reader) {
    reader->room = 5 * (size_t)ENCODING_ROOM;
    OWNED block = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)reader->room);
    reader->spare = block ? PyBytes_AsString(block) : NULL;
    return block && keep_alive(reader->column, block);
}

/* Marks as UTF-8 the texts up to `count` that have no mark yet. */
static inline bool pad_marks(struct vector *in_units, size_t count) {
    while (in_units->count < count)
        if (!push(in_units, &(bool){false}, sizeof(bool)))
            return false;
    return true;
}

static inline bool mark_as_units(struct column *column) {
    return pad_marks(&column->in_units, column->texts.count - 1) &&
           push(&column->in_units, &(bool){true}, sizeof(bool));
}

/* An ASCII str is its own UTF-8, but the stable ABI cannot tell one, so the last text is the guide.
 */
static inline bool read_str(struct reader *reader, PyObject *string, tm_text *text) {
    size_t length = (size_t)PyUnicode_GetLength(string);
    Py_ssize_t size = 0;
    if (reader->in_other_script) {
        if (reader->room < ENCODING_ROOM && !start_block(reader))
            return false;
        bool in_units = reader->column->takes_units;
        size = (Py_ssize_t)encode_string(string, length, reader->spare, &in_units);
        *text = (tm_text){reader->spare, (size_t)size};
        size_t used = (size_t)(size + size % 2);
        reader->spare += used;
        reader->room -= used;
        if (in_units)
            return mark_as_units(reader->column);
    }
    if (size == 0)
        text->data = PyUnicode_AsUTF8AndSize(string, &size);
    text->size = (size_t)size;
    reader->in_other_script = text->size > length + length / 4 && length <= MAX_ENCODED_LENGTH;
    if (text->data || !PyErr_ExceptionMatches(PyExc_UnicodeError))
        return text->data;
    PyErr_Clear();
    return refuse(reader, "the text holds a lone surrogate, which is not Unicode");
}

static bool read_bytes(struct reader *reader, PyObject *bytes, tm_text *text) {
    reader->has_bytes = true;
    *text = (tm_text){PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
    return text->data;
}

/* Something else must keep the string alive. */
static inline bool borrow_string(struct reader *reader, PyObject *string) {
    struct vector *texts = &reader->column->texts;
    if (!reserve(texts, 1, sizeof(tm_text)))
        return false;
    tm_text *text = (tm_text *)texts->data + texts->count++;
    return PyUnicode_CheckExact(string) || PyUnicode_Check(string)
               ? read_str(reader, string, text)
               : read_bytes(reader, string, text);
}

static bool add_string(struct reader *reader, PyObject *string) {
    return keep_alive(reader->column, string) && borrow_string(reader, string);
}

static bool is_string(PyObject *value) {
    return PyUnicode_CheckExact(value) || PyUnicode_Check(value) || PyBytes_Check(value);
}

/* The exact types come first because, in the stable ABI, every other test is a call. */
static bool is_plain_number(PyObject *value) {
    return PyFloat_CheckExact(value) || PyLong_CheckExact(value) || PyBool_Check(value);
}

static bool to_number(struct reader *reader, PyObject *value, const char *wanted, double *number) {
    *number = PyLong_CheckExact(value) ? PyLong_AsDouble(value) : PyFloat_AsDouble(value);
    if (*number == -1 && PyErr_Occurred()) {
        bool too_large = PyErr_ExceptionMatches(PyExc_OverflowError);
        PyErr_Clear();
        return too_large ? refuse(reader, "the number is too large")
                         : refuse_type(reader, value, wanted);
    }
    return !isnan(*number) || refuse_nan(reader);
}

static bool add_scalar(struct reader *reader, PyObject *value, bool as_text) {
    if (!is_plain_number(value) && is_string(value))
        return add_string(reader, value);
    double number = 0;
    if (!to_number(reader, value, "a text or a number", &number))
        return false;
    if (as_text) {
        OWNED spelled = PyObject_Str(value);
        return spelled && add_string(reader, spelled);
    }
    reader->inexact |= fabs(number) >= LARGEST_EXACT_INTEGER && PyIndex_Check(value);
    return push(&reader->column->numbers, &number, sizeof number);
}

static bool add_dict(struct reader *reader, PyObject *dict) {
    PyObject *borrowed_key = NULL, *borrowed_value = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &borrowed_key, &borrowed_value);) {
        /* Converting one of them can run Python code that empties the dict. */
        OWNED key = Py_NewRef(borrowed_key);
        OWNED value = Py_NewRef(borrowed_value);
        double number = 0;
        if (!add_scalar(reader, key, true) || !to_number(reader, value, "a number", &number) ||
            !push(&reader->column->numbers, &number, sizeof number))
            return false;
        reader->keyed = true;
    }
    return true;
}

/* Adds a list that holds only floats, or else nothing. No Python code runs, so the list cannot
 * change, and need not be copied first. */
static bool add_floats(struct vector *numbers, PyObject *list, Py_ssize_t count) {
    double *added = (double *)numbers->data + numbers->count;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *value = PyList_GetItem(list, i);
        added[i] = PyFloat_CheckExact(value) ? PyFloat_AsDouble(value) : NAN;
        if (isnan(added[i]))
            return false;
    }
    numbers->count += (size_t)count;
    return true;
}

static bool add_list(struct reader *reader, PyObject *list) {
    struct vector *numbers = &reader->column->numbers;
    Py_ssize_t size = PyList_CheckExact(list) && !reader->as_text ? PyList_Size(list) : 0;
    if (size && PyFloat_CheckExact(PyList_GetItem(list, 0))) {
        reader->unkeyed = true;
        if (!reserve(numbers, (size_t)size, sizeof(double)))
            return false;
        if (add_floats(numbers, list, size))
            return true;
    }
    OWNED values = PySequence_Tuple(list);
    if (!values)
        return false;
    Py_ssize_t count = PyTuple_Size(values);
    reader->unkeyed |= count > 0;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!add_scalar(reader, PyTuple_GetItem(values, i), reader->as_text))
            return false;
    return true;
}

static bool is_list(PyObject *cell) {
    if (is_plain_number(cell) || is_string(cell) || !PySequence_Check(cell))
        return false;
    /* An array of no dimensions passes for a sequence, but has no length. */
    bool sized = PySequence_Size(cell) >= 0;
    PyErr_Clear();
    return sized;
}

static bool push_offset(struct column *column, size_t offset) {
    return push(&column->offsets, &offset, sizeof offset);
}

/* Offsets are kept from the first cell that needs them; each row before it held one value. */
static bool start_offsets(struct column *column) {
    for (size_t row = column->offsets.count; row <= column->rows; row++)
        if (!push_offset(column, row))
            return false;
    return true;
}

static bool add_cell(struct reader *reader, PyObject *cell) {
    struct column *column = reader->column;
    if (PyUnicode_CheckExact(cell) || is_plain_number(cell)) {
        reader->unkeyed = true;
        return PyUnicode_CheckExact(cell) ? borrow_string(reader, cell)
                                          : add_scalar(reader, cell, reader->as_text);
    }
    if (PyDict_Check(cell))
        return start_offsets(column) && add_dict(reader, cell);
    tm_role role = reader->error->role;
    bool unordered = role == TM_REFERENCE || role == TM_RELEVANT;
    if (is_list(cell) || (unordered && PyAnySet_Check(cell)))
        return start_offsets(column) && add_list(reader, cell);
    reader->unkeyed = true;
    return add_scalar(reader, cell, reader->as_text);
}

static bool add_cells(struct reader *reader, PyObject *cells) {
    struct column *column = reader->column;
    size_t count = (size_t)PyTuple_Size(cells);
    if (count && PyUnicode_CheckExact(PyTuple_GetItem(cells, 0)) &&
        !reserve(&column->texts, count, sizeof(tm_text)))
        return false;
    for (; column->rows < count; column->rows++) {
        if (!add_cell(reader, PyTuple_GetItem(cells, (Py_ssize_t)column->rows)))
            return false;
        if (reader->keyed && reader->unkeyed)
            return refuse(reader, "dicts are mixed with other values; give one kind");
        size_t values = column->numbers.count + (reader->keyed ? 0 : column->texts.count);
        if (column->offsets.count && !push_offset(column, values))
            return false;
    }
    return true;
}

static bool read_cells(struct reader *reader, PyObject *cells) {
    struct column *column = reader->column;
    if (!add_cells(reader, cells))
        return false;
    bool mixed = !reader->keyed && column->texts.count && column->numbers.count;
    bool as_text = mixed || reader->inexact;
    /* Bytes have to be checked, and the check would not pass units. */
    if (as_text || (reader->has_bytes && column->in_units.count)) {
        column_release(column);
        *reader = (struct reader){column, reader->error, .as_text = as_text};
        if (!add_cells(reader, cells))
            return false;
    }
    if (column->in_units.count && !pad_marks(&column->in_units, column->texts.count))
        return false;
    static const tm_text no_texts[1];
    column->view = (tm_column){column->texts.data, column->numbers.data, column->offsets.data,
                               .valid_utf8 = !reader->has_bytes, .in_units = column->in_units.data};
    if (!column->view.texts && !column->view.numbers)
        column->view.texts = no_texts;
    return true;
}

static bool holds_whole_numbers(const Py_buffer *buffer) {
    return strcmp(buffer->format, "l") == 0 || strcmp(buffer->format, "q") == 0;
}

static bool is_readable(const Py_buffer *buffer) {
    return (holds_whole_numbers(buffer) || strcmp(buffer->format, "d") == 0) &&
           buffer->itemsize == sizeof(int64_t) && (buffer->ndim == 1 || buffer->ndim == 2) &&
           buffer->len > 0 && (uintptr_t)buffer->buf % sizeof(int64_t) == 0;
}

PyObject *is_readable_in_place(PyObject *module, PyObject *array) {
    (void)module;
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0) {
        PyErr_Clear();
        Py_RETURN_FALSE;
    }
    bool readable = is_readable(&buffer);
    PyBuffer_Release(&buffer);
    return PyBool_FromLong(readable);
}

static bool borrow_buffer(struct reader *reader, PyObject *array) {
    struct column *column = reader->column;
    Py_buffer *buffer = &column->buffer;
    if (PyObject_GetBuffer(array, buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0)
        return false;
    bool whole = holds_whole_numbers(buffer);
    if (!is_readable(buffer))
        return PyErr_Format(PyExc_TypeError, "expected 64-bit numbers in one or two dimensions");
    size_t rows = (size_t)buffer->shape[0];
    size_t width = buffer->ndim == 2 ? (size_t)buffer->shape[1] : 1;
    for (size_t row = 0; buffer->ndim == 2 && row <= rows; row++)
        if (!push_offset(column, row * width))
            return false;
    column->rows = rows;
    column->view = (tm_column){.numbers = whole ? NULL : buffer->buf,
                               .offsets = column->offsets.data,
                               .integers = whole ? buffer->buf : NULL};
    return true;
}

bool column_read(struct column *column, PyObject *values, tm_role role, tm_error *error) {
    struct reader reader = {column, error};
    error->role = role;
    return PyTuple_Check(values) ? read_cells(&reader, values) : borrow_buffer(&reader, values);
}

bool column_read_cell(struct column *column, PyObject *cell, tm_role role, tm_error *error) {
    Py_ssize_t size = 0;
    const char *text = PyUnicode_CheckExact(cell) ? PyUnicode_AsUTF8AndSize(cell, &size) : NULL;
    if (text) {
        column->only_text = (tm_text){text, (size_t)size};
        column->view = (tm_column){&column->only_text, .valid_utf8 = true};
        return true;
    }
    PyErr_Clear();
    OWNED cells = PyTuple_Pack(1, cell);
    return cells && column_read(column, cells, role, error);
}

static bool is_in_units(const tm_column *column, size_t index) {
    return column->in_units && column->in_units[index];
}

static bool is_unanswerable(const tm_column *references, size_t row) {
    const size_t *offsets = references->offsets;
    for (size_t i = offsets ? offsets[row] : row; i < (offsets ? offsets[row + 1] : row + 1); i++) {
        if (!references->texts || is_in_units(references, i))
            return false;
        tm_text text = references->texts[i];
        for (size_t at = 0; at < text.size; at++)
            if ((unsigned char)text.data[at] > ' ')
                return false;
    }
    return true;
}

void column_drop_reasoning(struct column *column, tm_role role, const tm_column *references) {
    bool is_single = column->view.texts == &column->only_text;
    tm_text *texts = is_single ? &column->only_text : column->texts.data;
    size_t count = is_single ? 1 : column->texts.count;
    /* The keys of a dict, and the members of a ranking, are names. */
    if (column->view.numbers || (role == TM_PREDICTION && column->view.offsets))
        return;
    for (size_t i = 0; i < count; i++) {
        if (is_in_units(&column->view, i))
            continue;
        tm_text answer = tm_without_reasoning(texts[i]);
        if (answer.size == texts[i].size || (answer.size == 0 && role != TM_PREDICTION))
            continue;
        bool is_cut_off = answer.size == 0 && references && is_unanswerable(references, i) &&
                          tm_ends_in_reasoning(texts[i]);
        texts[i] = is_cut_off ? (tm_text){TM_UNFINISHED, sizeof TM_UNFINISHED - 1} : answer;
    }
}

void column_release(struct column *column) {
    PyObject **strings = column->strings.data;
    for (size_t i = 0; i < column->strings.count; i++)
        Py_DECREF(strings[i]);
    PyMem_Free(column->strings.data);
    PyMem_Free(column->texts.data);
    PyMem_Free(column->numbers.data);
    PyMem_Free(column->offsets.data);
    PyMem_Free(column->in_units.data);
    PyBuffer_Release(&column->buffer);
    *column = (struct column){0};
}
