#include "anvil/palette.h"

#include "base/log.h"

#include <errno.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* One state can be stored as many different bytes, so the cache needs a limit of its own. */
constexpr int CACHE_LIMIT = 2 * STATE_LIMIT;

/* Room for the strings of one entry. */
struct strings {
	size_t used;
	bool failed;
	char bytes[STATE_MAX_TEXT_BYTES];
};

static const char *keep(struct strings *strings, struct nbt_string string)
{
	size_t room = sizeof(strings->bytes) - strings->used;
	if (string.length == 0 || string.length >= room) {
		strings->failed = true;
		return "";
	}
	char *copy = strings->bytes + strings->used;
	strings->used += string.length + 1;
	return nbt_string_copy(string, copy, room);
}

static void read_properties(struct nbt compound, struct strings *strings,
			    struct stored_state *state)
{
	strings->failed |= compound.type != NBT_COMPOUND && compound.type != NBT_END;
	for (struct nbt_tag tag; compound.type == NBT_COMPOUND && !strings->failed &&
				 nbt_read_tag(&compound.payload, &tag);) {
		if (state->property_count == STATE_MAX_PROPERTIES) {
			strings->failed = true;
			return;
		}
		struct state_property *property = &state->properties[state->property_count++];
		property->key = keep(strings, tag.name);
		property->value = keep(strings, nbt_string(nbt_take(&compound.payload, tag.type)));
	}
}

/* The entry itself if it is a string, or the string in a {"": name}. */
static struct nbt bare_name(struct nbt entry)
{
	return entry.type == NBT_STRING ? entry : nbt_get(entry, "");
}

static int32_t intern_block(struct states *states, struct nbt entry, int32_t data_version)
{
	struct strings strings = {};
	struct stored_state state = {.data_version = data_version};
	struct nbt name = nbt_get(entry, "Name");
	if (name.type == NBT_END) {
		state.omits_defaults = true;
		name = nbt_get(entry, "id");
	}
	state.name = keep(&strings, nbt_string(name.type == NBT_END ? bare_name(entry) : name));
	read_properties(nbt_get(entry, state.omits_defaults ? "properties" : "Properties"),
			&strings, &state);
	int32_t id = strings.failed ? -EINVAL : states_intern(states, &state);
	if (id != -EINVAL) {
		return id;
	}
	uint32_t known = states_count(states);
	id = states_parse(states, PALETTE_UNRECOGNISED);
	if (id >= (int32_t)known) {
		log_warn(
			"a chunk has a palette entry of an unrecognised form, or past the limit of "
			"%d properties or %d bytes; it is drawn as a placeholder. The world may be "
			"from a newer version of the game",
			STATE_MAX_PROPERTIES, STATE_MAX_TEXT_BYTES - 1);
	}
	return id;
}

static int32_t intern_biome(struct states *states, struct nbt entry)
{
	char name[STATE_MAX_TEXT_BYTES];
	int32_t id = states_biome(states, nbt_text(bare_name(entry), name, sizeof(name)));
	return id == -EINVAL ? BIOME_PLAINS : id;
}

/* Negative if it is not there. */
static int32_t recall(const struct palette_cache *cache, uint64_t key)
{
	return (int32_t)(uintptr_t)map_get(&cache->ids, key) - 1;
}

static int32_t remember(struct palette_cache *cache, uint64_t key, int32_t id)
{
	if (cache->ids.count >= CACHE_LIMIT) {
		map_finish(&cache->ids);
	}
	if (id >= 0 && map_put(&cache->ids, key, (void *)(uintptr_t)(id + 1)) < 0) {
		return -ENOMEM;
	}
	return id;
}

int palette_read(struct palette_cache *cache, enum palette_kind kind, int32_t data_version,
		 struct reader *r, struct nbt_list list, uint16_t *ids)
{
	uint64_t era = data_version ? states_era(cache->states, data_version) + 1 : 0;
	uint64_t salt = era << 16 | (uint64_t)list.type << 8 | kind;
	for (uint32_t i = 0; i < list.count; i++) {
		const uint8_t *start = r->at;
		nbt_skip(r, list.type);
		if (r->failed) {
			return 0;
		}
		size_t size = (size_t)(r->at - start);
		uint64_t key = XXH3_64bits(start, size) ^ salt;
		int32_t id = recall(cache, key);
		if (id < 0) {
			struct nbt entry = {list.type, reader_over(start, size)};
			id = remember(cache, key,
				      kind == PALETTE_BLOCKS
					      ? intern_block(cache->states, entry, data_version)
					      : intern_biome(cache->states, entry));
		}
		if (id < 0) {
			return id;
		}
		ids[i] = (uint16_t)id;
	}
	return 0;
}

int32_t palette_numbered_biome(struct palette_cache *cache, int32_t number)
{
	uint64_t key = (uint32_t)number;
	int32_t id = recall(cache, key);
	return id >= 0 ? id : remember(cache, key, states_numbered_biome(cache->states, number));
}

void palette_cache_finish(struct palette_cache *cache)
{
	map_finish(&cache->ids);
}
