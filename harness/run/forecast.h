/* What --dry-run says that a command would ask for and pay, on standard error. */
#pragma once

#include "run/resume.h"

/* The sum of several runs' forecasts. It begins zeroed. */
struct forecast {
    size_t runs, requests, reused;
    double input_tokens, most_output_tokens;
    double least_cost, most_cost;
    size_t priced; /* of the runs */
};

/* Prints each request of a run on standard output, and then its forecast, which joins the total. */
bool forecast_run(const struct live_wish *wish, model *asked, struct forecast *total,
                  GError **error);

/* Prints nothing for a single run. */
void forecast_print_total(const struct forecast *total);
