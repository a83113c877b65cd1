/* The report as one file: assets/report.html with its styles, scripts and data set into it. */
#pragma once

#include "base/json.h"

/* New: the page for the result of report_content. */
GString *report_page(const json_t *content);

/* The bytes that an object or list takes in the page. */
size_t report_page_cost(const json_t *value);
