/*
 * The Hugging Face hub's API for data sets, on loopback. tests/parity/hub.py checks it against the
 * hub's own client. It serves a folder:
 *
 *     OWNER/NAME/COMMIT/...   the files at a commit
 *     OWNER/NAME/REVISION     a file that holds a branch's commit
 *     OWNER/NAME/gated        if this is there, the files need FAKE_HUB_TOKEN
 *     OWNER/NAME/private      and then everything does
 *
 * Parquet and gzipped files are in LFS, so a request for one is redirected to a second server.
 */
#pragma once

#include "support/fake_server.h"

#define FAKE_HUB_TOKEN "hf_madeUpForTests"

typedef struct fake_hub {
    char *root;
    fake_server *site, *store; /* both record their requests */
    /* Faults, which may be set between requests. */
    gint busy;      /* so many requests get status 429 or 503 */
    gint cut_after; /* a file's transfer ends after so many bytes; 0: never */
    gint cuts_left; /* after so many of those, each gets status 403 */
    gint delay_ms;  /* before a file is sent */
    gint no_ranges; /* a request for a part of a file gets all of it */
    gint corrupts;  /* a file's first byte is changed */
    gint hides_lfs; /* a gated set's listing has stars for hashes, without the token */
} fake_hub;

fake_hub *fake_hub_start(const char *root);
void fake_hub_stop(fake_hub *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fake_hub, fake_hub_stop)
