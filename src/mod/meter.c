/* The sections of the metered module. Nothing is inserted before an existing index. */
#include "mod/meter_io.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum section_id : uint8_t {
	SECTION_CUSTOM,
	SECTION_TYPE,
	SECTION_IMPORT,
	SECTION_FUNCTION,
	SECTION_TABLE,
	SECTION_MEMORY,
	SECTION_GLOBAL,
	SECTION_EXPORT,
	SECTION_START,
	SECTION_ELEMENT,
	SECTION_CODE,
	SECTION_DATA,
	SECTION_DATA_COUNT,
	SECTION_TAG
};

enum external : uint8_t {
	EXTERNAL_FUNCTION,
	EXTERNAL_MEMORY = 2,
	EXTERNAL_GLOBAL
};

struct module {
	struct meter meter;
	struct reader sections[SECTION_TAG]; /* `at` is nullptr for those that are absent */
};

struct name {
	const uint8_t *bytes;
	uint32_t size;
};

static struct name read_name(struct meter *m)
{
	uint32_t size = meter_read_u32(m);
	const uint8_t *bytes = reader_take(&m->in, size);
	return bytes ? (struct name){bytes, size} : (struct name){(const uint8_t *)"", 0};
}

static bool name_is(struct name name, const char *text)
{
	return name.size == strlen(text) && memcmp(name.bytes, text, name.size) == 0;
}

static void copy_rest(struct meter *m)
{
	meter_put(m, m->in.at, reader_left(&m->in));
}

/* Copies a section as it is, and looks at each of its items. */
static void copy_items(struct meter *m, void (*check)(struct meter *m))
{
	copy_rest(m);
	for (uint32_t left = meter_read_u32(m); left && meter_ok(m); left--) {
		check(m);
	}
}

static void check_type(struct meter *m)
{
	if (reader_u8(&m->in) != 0x60) {
		meter_refuse_feature(m, "garbage collection");
	}
	for (int list = 0; list < 2; list++) {
		for (uint32_t left = meter_read_u32(m); left && meter_ok(m); left--) {
			meter_read_value_type(m);
		}
	}
}

static void check_import(struct meter *m)
{
	struct name module = read_name(m);
	struct name field = read_name(m);
	if (!name_is(module, "vox") || !name_is(field, "host") ||
	    reader_u8(&m->in) != EXTERNAL_FUNCTION) {
		meter_refuse(
			m, "it imports %.*s.%.*s, but a mod may import only the function vox.host",
			(int)MIN(module.size, 60), module.bytes, (int)MIN(field.size, 60),
			field.bytes);
	}
	meter_read_u32(m);
}

static void check_element(struct meter *m)
{
	uint32_t flags = meter_read_u32(m);
	if ((flags & 3) == 2) {
		meter_read_u32(m);
	}
	if (!(flags & 1)) {
		meter_read_constant(m);
	}
	if (flags & 3) {
		if (flags & 4) {
			meter_read_value_type(m);
		} else {
			reader_u8(&m->in);
		}
	}
	for (uint32_t left = meter_read_u32(m); left && meter_ok(m); left--) {
		if (flags & 4) {
			meter_read_constant(m);
		} else {
			meter_read_u32(m);
		}
	}
}

static void check_data(struct meter *m)
{
	uint32_t flags = meter_read_u32(m);
	if (flags == 2) {
		meter_read_u32(m);
	}
	if (flags != 1) {
		meter_read_constant(m);
	}
	read_name(m);
}

/* Returns the least, and lowers `most` to the declared maximum. */
static uint32_t read_limits(struct meter *m, uint32_t *most)
{
	uint8_t flags = reader_u8(&m->in);
	if (flags > 1) {
		meter_refuse_feature(m, flags & 2   ? "threads"
					: flags & 4 ? "64-bit memory"
						    : "custom page sizes");
	}
	uint32_t least = meter_read_u32(m);
	uint32_t declared = flags ? meter_read_u32(m) : UINT32_MAX;
	*most = MIN(*most, declared);
	return least;
}

static void put_limits(struct meter *m, uint32_t least, uint32_t most)
{
	meter_put_byte(m, 1);
	meter_put_number(m, least);
	meter_put_number(m, most);
}

static void rewrite_tables(struct meter *m)
{
	uint32_t count = meter_read_u32(m);
	if (count > METER_MAX_TABLES) {
		meter_refuse(m, "it has more than %d tables", METER_MAX_TABLES);
	}
	meter_put_number(m, count);
	for (uint32_t i = 0; i < count && meter_ok(m); i++) {
		const uint8_t *type = m->in.at;
		meter_read_value_type(m);
		meter_put(m, type, meter_ok(m));
		uint32_t most = METER_MAX_TABLE_ENTRIES;
		uint32_t least = read_limits(m, &most);
		if (least > METER_MAX_TABLE_ENTRIES) {
			meter_refuse(m, "a table has more than %d entries",
				     METER_MAX_TABLE_ENTRIES);
		}
		put_limits(m, least, most);
	}
}

static void rewrite_memory(struct meter *m)
{
	uint32_t count = meter_read_u32(m);
	if (count == 0) {
		meter_refuse(m, "it has no memory");
	} else if (count > 1) {
		meter_refuse_feature(m, "multiple memories");
	}
	m->most_pages = METER_MAX_PAGES;
	m->first_pages = read_limits(m, &m->most_pages);
	if (m->first_pages > METER_MAX_PAGES) {
		meter_refuse(m, "it needs more than %u MiB of memory", METER_INPUT_ADDRESS >> 20);
	}
	meter_put_byte(m, 1);
	put_limits(m, METER_MAX_PAGES + 1, METER_MAX_PAGES + 1);
}

static void rewrite_globals(struct meter *m)
{
	m->global_count = meter_read_u32(m);
	meter_put_number(m, m->global_count + GLOBAL_ADDED);
	copy_rest(m);
	for (uint32_t i = 0; i < m->global_count && meter_ok(m); i++) {
		meter_read_value_type(m);
		reader_u8(&m->in);
		meter_read_constant(m);
	}
	for (uint32_t i = 0; i < GLOBAL_ADDED; i++) {
		meter_put(m, "\x7f\x01\x41", 3); /* a mutable i32, and i32.const */
		meter_put_number(m, i == GLOBAL_PAGES ? m->first_pages : 0);
		meter_put_byte(m, 0x0b);
	}
}

static void put_export(struct meter *m, const char *name, enum external kind, uint32_t index)
{
	meter_put_number(m, (uint32_t)strlen(name));
	meter_put(m, name, strlen(name));
	meter_put_byte(m, kind);
	meter_put_number(m, index);
}

static void rewrite_exports(struct meter *m, struct reader start)
{
	uint32_t count = meter_read_u32(m);
	bool has_entry = false;
	meter_put_number(m, count + (start.at ? 4 : 3));
	copy_rest(m);
	for (uint32_t i = 0; i < count && meter_ok(m); i++) {
		struct name name = read_name(m);
		uint8_t kind = reader_u8(&m->in);
		meter_read_u32(m);
		has_entry |= kind == EXTERNAL_FUNCTION && name_is(name, METER_ENTRY);
		if (name.size >= 4 && memcmp(name.bytes, "vox.", 4) == 0) {
			meter_refuse(m, "it exports a name that begins with \"vox.\"");
		}
	}
	if (!has_entry) {
		meter_refuse(m, "it does not export " METER_ENTRY "; is VOX_MOD() missing?");
	}
	put_export(m, METER_FUEL, EXTERNAL_GLOBAL, m->global_count + GLOBAL_FUEL);
	put_export(m, METER_DEPTH, EXTERNAL_GLOBAL, m->global_count + GLOBAL_DEPTH);
	put_export(m, METER_MEMORY, EXTERNAL_MEMORY, 0);
	if (start.at && meter_ok(m)) {
		m->in = start;
		put_export(m, METER_START, EXTERNAL_FUNCTION, meter_read_u32(m));
	}
}

static void rewrite_code(struct meter *m)
{
	uint32_t count = meter_read_u32(m);
	meter_put_number(m, count);
	for (uint32_t i = 0; i < count && meter_ok(m); i++) {
		struct name body = read_name(m);
		struct reader rest = m->in;
		size_t size = meter_put_blank(m);
		m->in = reader_over(body.bytes, body.size);
		meter_function(m);
		meter_fill_size(m, size);
		if (meter_ok(m)) {
			m->in = rest;
		}
	}
}

static void rewrite_section(struct module *module, enum section_id id)
{
	static void (*const checks[SECTION_TAG])(struct meter *) = {
		[SECTION_TYPE] = check_type,
		[SECTION_IMPORT] = check_import,
		[SECTION_ELEMENT] = check_element,
		[SECTION_DATA] = check_data,
	};
	struct meter *m = &module->meter;
	m->in = module->sections[id];
	meter_put_byte(m, id);
	size_t size = meter_put_blank(m);
	if (checks[id]) {
		copy_items(m, checks[id]);
	} else if (id == SECTION_TABLE) {
		rewrite_tables(m);
	} else if (id == SECTION_MEMORY) {
		rewrite_memory(m);
	} else if (id == SECTION_GLOBAL) {
		rewrite_globals(m);
	} else if (id == SECTION_EXPORT) {
		rewrite_exports(m, module->sections[SECTION_START]);
	} else if (id == SECTION_CODE) {
		rewrite_code(m);
	} else {
		copy_rest(m);
	}
	meter_fill_size(m, size);
}

static void find_sections(struct module *module)
{
	struct meter *m = &module->meter;
	const uint8_t *header = reader_take(&m->in, 8);
	if (header && memcmp(header, "\0asm\1\0\0\0", 8) != 0) {
		meter_refuse(m, "it is not a core wasm module of version 1");
	}
	meter_put(m, header, header ? 8 : 0);
	while (reader_left(&m->in)) {
		uint8_t id = reader_u8(&m->in);
		struct name payload = read_name(m);
		if (id == SECTION_TAG) {
			meter_refuse_feature(m, "exception handling");
		} else if (id > SECTION_TAG) {
			meter_refuse(m, "it has the unknown section %u", id);
		} else {
			module->sections[id] = reader_over(payload.bytes, payload.size);
		}
	}
	/* These are always written: an absent one is one with no items. */
	for (enum section_id id = SECTION_MEMORY; id <= SECTION_EXPORT; id++) {
		if (!module->sections[id].at) {
			module->sections[id] = reader_over("", 1);
		}
	}
}

int meter_module(const void *module, size_t size, uint8_t **out, size_t *out_size,
		 char why[METER_WHY_BYTES])
{
	static const enum section_id order[] = {SECTION_TYPE,   SECTION_IMPORT,  SECTION_FUNCTION,
						SECTION_TABLE,  SECTION_MEMORY,  SECTION_GLOBAL,
						SECTION_EXPORT, SECTION_ELEMENT, SECTION_DATA_COUNT,
						SECTION_CODE,   SECTION_DATA};
	struct module parts = {.meter = {.in = reader_over(module, size), .why = why}};
	struct meter *m = &parts.meter;
	if (size > METER_MAX_MODULE_BYTES) {
		meter_refuse(m, "it is larger than %u MiB", METER_MAX_MODULE_BYTES >> 20);
	}
	find_sections(&parts);
	for (size_t i = 0; i < ARRAY_LEN(order) && meter_ok(m); i++) {
		if (parts.sections[order[i]].at) {
			rewrite_section(&parts, order[i]);
		}
	}
	if (!meter_ok(m)) {
		if (m->error != -ENOEXEC) {
			snprintf(why, METER_WHY_BYTES, "%s",
				 m->error ? "out of memory" : "it is truncated or malformed");
		}
		free(m->out);
		return m->error ? m->error : -ENOEXEC;
	}
	*out = m->out;
	*out_size = m->size;
	return 0;
}
