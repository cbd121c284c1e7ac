#include "mod/meter_io.h"

#include "base/alloc.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

constexpr int BLANK_BYTES = 5;

void meter_refuse(struct meter *m, const char *format, ...)
{
	/* What is read past the end is zeros, which are no reason to give. */
	if (meter_ok(m)) {
		va_list arguments;
		va_start(arguments, format);
		vsnprintf(m->why, METER_WHY_BYTES, format, arguments);
		va_end(arguments);
		m->error = -ENOEXEC;
	}
	reader_fail(&m->in);
}

void meter_refuse_feature(struct meter *m, const char *feature)
{
	meter_refuse(m, "it uses %s, which mods may not; build it without that feature", feature);
}

uint32_t meter_read_u32(struct meter *m)
{
	uint32_t value = 0;
	for (uint32_t shift = 0; shift < 35; shift += 7) {
		uint8_t byte = reader_u8(&m->in);
		value |= (uint32_t)(byte & 0x7f) << shift;
		if (byte < (shift == 28 ? 0x10 : 0x80)) {
			return value;
		}
	}
	reader_fail(&m->in);
	return 0;
}

void meter_skip_number(struct meter *m)
{
	for (int i = 0; i < 10; i++) {
		if (reader_u8(&m->in) < 0x80) {
			return;
		}
	}
	reader_fail(&m->in);
}

void meter_read_value_type(struct meter *m)
{
	uint8_t type = reader_u8(&m->in);
	bool number = type >= 0x7c && type <= 0x7f;
	bool reference = type == 0x70 || type == 0x6f;
	if (type == 0x7b) {
		meter_refuse_feature(m, "SIMD");
	} else if (type == 0x69) {
		meter_refuse_feature(m, "exception handling");
	} else if (!number && !reference) {
		meter_refuse_feature(m, "garbage collection or typed references");
	}
}

void meter_read_constant(struct meter *m)
{
	uint8_t opcode = reader_u8(&m->in);
	if (opcode == 0x41 || opcode == 0x42 || opcode == 0xd2) {
		meter_skip_number(m);
	} else if (opcode == 0x43 || opcode == 0x44) {
		reader_take(&m->in, opcode == 0x43 ? 4 : 8);
	} else if (opcode == 0xd0) {
		meter_read_value_type(m);
	} else {
		meter_refuse_feature(m, "extended constant expressions");
	}
	if (reader_u8(&m->in) != 0x0b) {
		meter_refuse_feature(m, "extended constant expressions");
	}
}

void meter_put(struct meter *m, const void *bytes, size_t size)
{
	if (m->error || !size) {
		return;
	}
	m->error = alloc_reserve(&m->out, &m->capacity, m->size + size, 1);
	if (!m->error) {
		memcpy(m->out + m->size, bytes, size);
		m->size += size;
	}
}

void meter_put_byte(struct meter *m, uint8_t byte)
{
	meter_put(m, &byte, 1);
}

void meter_put_number(struct meter *m, uint32_t value)
{
	for (; value >= 0x40; value >>= 7) {
		meter_put_byte(m, (uint8_t)(value | 0x80));
	}
	meter_put_byte(m, (uint8_t)value);
}

size_t meter_put_blank(struct meter *m)
{
	size_t at = m->size;
	meter_put(m, "\x80\x80\x80\x80\x00", BLANK_BYTES);
	return at;
}

void meter_fill_blank(struct meter *m, size_t at, size_t value)
{
	for (size_t i = 0; i < BLANK_BYTES && !m->error; i++, value >>= 7) {
		m->out[at + i] |= value & 0x7f;
	}
}

void meter_fill_size(struct meter *m, size_t at)
{
	meter_fill_blank(m, at, m->size - at - BLANK_BYTES);
}
