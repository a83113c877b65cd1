#pragma once

#include "metric.h"
#include "pool.h"

/* The mean silhouette of points in at least two clusters. False when out of memory. */
bool tm_silhouette(const tm_pool *pool, const tm_settings *settings, tm_estimate *estimate);
