/* What the two halves of the metering pass share. Failure is sticky, and ends all reading. */
#pragma once

#include "base/reader.h"
#include "base/util.h"
#include "mod/meter.h"

/* The added globals, in order, after the module's own. */
enum meter_global {
	GLOBAL_FUEL,
	GLOBAL_DEPTH,
	GLOBAL_PAGES,
	GLOBAL_SCRATCH,
	GLOBAL_ADDED
};

struct meter {
	struct reader in;
	uint8_t *out;
	size_t size, capacity;
	int error;
	char *why;
	uint32_t global_count; /* the module's own */
	uint32_t first_pages, most_pages;
};

PRINTF_LIKE(2) void meter_refuse(struct meter *m, const char *format, ...);
/* Names a proposal that is not accepted. */
void meter_refuse_feature(struct meter *m, const char *feature);

static inline bool meter_ok(const struct meter *m)
{
	return !m->error && !m->in.failed;
}

uint32_t meter_read_u32(struct meter *m);
/* Passes over a signed number of up to 64 bits. */
void meter_skip_number(struct meter *m);
void meter_read_value_type(struct meter *m);
/* A constant expression, with its `end`. */
void meter_read_constant(struct meter *m);

void meter_put(struct meter *m, const void *bytes, size_t size);
void meter_put_byte(struct meter *m, uint8_t byte);
/* Right as a signed number too, below 2^31. */
void meter_put_number(struct meter *m, uint32_t value);
/* Leaves room for a number, to be filled in when it is known. Returns where. */
size_t meter_put_blank(struct meter *m);
void meter_fill_blank(struct meter *m, size_t at, size_t value);
/* Fills a blank with the count of bytes put since. */
void meter_fill_size(struct meter *m, size_t at);

/* Rewrites the function body that is all of `m->in`. */
void meter_function(struct meter *m);
