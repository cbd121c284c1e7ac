/* The machine's cards and connectors as plain values, read without a seat or a modeset. */
#pragma once

#include "kms/ops.h"

#include <jansson.h>

/*
 * {cards, free_outputs}: the last counts the monitors that could be lit now. `device` is as
 * in struct kms_options. nullptr when out of memory.
 */
json_t *kms_survey(const struct kms_ops *ops, const char *device);
