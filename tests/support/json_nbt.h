/* NBT for tests, written as JSON with ' for ". Whole numbers become ints, and others doubles. */
#pragma once

#include "anvil/nbt_write.h"

/* As put_string() and its kin: with a nullptr name, only the payload. */
void put_json(struct bytes *out, const char *name, const char *json);
