/* sacreBLEU's tokenisers. */
#pragma once

#include "text/tokens/scan.h"

bool tm_13a_words(tm_workspace *workspace, tm_text text, tm_words *words);
bool tm_intl_words(tm_workspace *workspace, tm_text text, tm_words *words);
bool tm_zh_words(tm_workspace *workspace, tm_text text, tm_words *words);
