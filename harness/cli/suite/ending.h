/* What follows a command's runs: the boards or the model card, the report, and the exit status. */
#pragma once

#include "cli/suite/campaign.h"

/* Whether --format asks for a model card's table, which is then all that is printed. */
bool wants_card(const struct run_options *command);

/* Its error names each run that failed or is incomplete, or else each gate that failed. */
bool campaign_conclude(campaign *self, GError **error);
