/*
 * Markdown (GitHub's) and LaTeX on standard output. Whatever a text holds, it is shown as text.
 *
 * Tables are those of views/table.h. A cell may also be {text, bold, small, mark}: `small` follows
 * the text in brackets, and `mark` is raised.
 */
#pragma once

#include "base/json.h"

void markdown_heading(int level, const char *text);
void markdown_paragraph(const json_t *cell);
void markdown_list(const json_t *texts);
void markdown_table(const json_t *table, const char *alignment);

/* What is printed between these two is folded away under the title. */
void markdown_fold(const char *title);
void markdown_unfold(void);

/* The packages that latex_table needs. */
#define LATEX_PACKAGES "booktabs,graphicx"

void latex_paragraph(const json_t *cell);

/* No wider than the line. A long one is split, so that pages can break between its parts. */
void latex_table(const json_t *table, const char *alignment);

/* For a table of texts that are too long for columns: a paragraph for each row. */
void latex_rows(const json_t *table);
