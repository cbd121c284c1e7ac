#include "anvil/nbt_write.h"

#include "anvil/section.h"
#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>

uint8_t *bytes_room(struct bytes *out, size_t size)
{
	out->failed |= alloc_reserve(&out->data, &out->capacity, out->size + size + 1, 1) < 0;
	return out->failed ? nullptr : out->data + out->size;
}

void bytes_add(struct bytes *out, const void *data, size_t size)
{
	uint8_t *room = bytes_room(out, size);
	if (room && size) {
		memcpy(room, data, size);
		out->size += size;
	}
}

void bytes_add_number(struct bytes *out, int64_t value, size_t size)
{
	uint64_t big = htobe64((uint64_t)value);
	bytes_add(out, (const uint8_t *)&big + sizeof(big) - size, size);
}

void bytes_finish(struct bytes *bytes)
{
	free(bytes->data);
	*bytes = (struct bytes){};
}

static void add_text(struct bytes *out, const char *text)
{
	bytes_add_number(out, (int64_t)strlen(text), 2);
	bytes_add(out, text, strlen(text));
}

static void put_head(struct bytes *out, enum nbt_type type, const char *name)
{
	if (name) {
		bytes_add_number(out, type, 1);
		add_text(out, name);
	}
}

void put_integer(struct bytes *out, enum nbt_type type, const char *name, int64_t value)
{
	put_head(out, type, name);
	bytes_add_number(out, value, (size_t)1 << (type - NBT_BYTE));
}

void put_real(struct bytes *out, enum nbt_type type, const char *name, double value)
{
	union {
		float value;
		int32_t bits;
	} narrow = {(float)value};
	union {
		double value;
		int64_t bits;
	} wide = {value};
	put_head(out, type, name);
	bytes_add_number(out, type == NBT_FLOAT ? narrow.bits : wide.bits,
			 type == NBT_FLOAT ? 4 : 8);
}

void put_string(struct bytes *out, const char *name, const char *text)
{
	put_head(out, NBT_STRING, name);
	add_text(out, text);
}

void put_list(struct bytes *out, enum nbt_type type, const char *name, enum nbt_type item_type,
	      uint32_t count)
{
	put_head(out, type, name);
	if (type == NBT_LIST) {
		bytes_add_number(out, item_type, 1);
	}
	bytes_add_number(out, count, 4);
}

void put_compound(struct bytes *out, const char *name)
{
	put_head(out, NBT_COMPOUND, name);
}

void put_end(struct bytes *out)
{
	bytes_add_number(out, NBT_END, 1);
}

static void put_palette_entry(struct bytes *out, const char *state)
{
	char text[STATE_MAX_TEXT_BYTES];
	snprintf(text, sizeof(text), "%s", state);
	char *rest = text;
	put_string(out, "Name", strsep(&rest, "["));
	if (rest) {
		put_compound(out, "Properties");
		while (rest && rest[0]) {
			const char *key = strsep(&rest, "=");
			put_string(out, key, strsep(&rest, ",]"));
		}
		put_end(out);
	}
	put_end(out);
}

void put_block_states(struct bytes *out, const char *const *palette, uint32_t count,
		      const uint64_t *words)
{
	put_compound(out, "block_states");
	put_list(out, NBT_LIST, "palette", NBT_COMPOUND, count);
	for (uint32_t i = 0; i < count; i++) {
		put_palette_entry(out, palette[i]);
	}
	uint32_t word_count = section_index_words(section_index_bits(count));
	if (word_count) {
		put_list(out, NBT_LONG_ARRAY, "data", NBT_END, word_count);
	}
	for (uint32_t i = 0; i < word_count; i++) {
		bytes_add_number(out, (int64_t)words[i], 8);
	}
	put_end(out);
}

void put_biome(struct bytes *out, const char *name)
{
	put_compound(out, "biomes");
	put_list(out, NBT_LIST, "palette", NBT_STRING, 1);
	put_string(out, nullptr, name);
	put_end(out);
}
