#include "world/things/maps.h"

#include "anvil/inflate.h"
#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int MAP_SIDE = 128;
constexpr size_t MAP_FILE_LIMIT_BYTES = MIB;
constexpr int MAP_SHADES = 4;

/* A byte is a base colour and a shade. Where nothing was explored, the paper shows. */
static void make_palette(const struct looks *looks, uint32_t palette[256])
{
	static const float shades[MAP_SHADES] = {180 / 255.0f, 220 / 255.0f, 1, 135 / 255.0f};
	for (uint32_t i = 0; i < 256; i++) {
		char number[4];
		snprintf(number, sizeof(number), "%u", i / MAP_SHADES);
		const char *base = i < MAP_SHADES ? nullptr : looks_word(looks, "map", number);
		palette[i] =
			base ? color_darkened(looks_color(looks, base), shades[i % MAP_SHADES]) : 0;
	}
}

static uint16_t skin_of_file(struct thing_kit *kit, struct reader file)
{
	struct inflater inflater = {};
	struct reader nbt;
	uint16_t skin = SKIN_PLAIN;
	if (inflate_bytes(&inflater, COMPRESSION_GZIP, file, &nbt) == 0) {
		struct nbt root = nbt_root(nbt.at, reader_left(&nbt));
		struct nbt_items colors = nbt_items(nbt_get(nbt_get(root, "data"), "colors"));
		const uint8_t *bytes = reader_take(&colors.reader, MAP_SIDE * MAP_SIDE);
		if (bytes && colors.list.type == NBT_BYTE &&
		    colors.list.count == MAP_SIDE * MAP_SIDE) {
			uint32_t palette[256];
			uint32_t pixels[MAP_SIDE * MAP_SIDE];
			make_palette(&kit->looks, palette);
			for (size_t i = 0; i < ARRAY_LEN(pixels); i++) {
				pixels[i] = palette[bytes[i]];
			}
			skin = figures_add_skin(kit->figures, &(struct image){MAP_SIDE, MAP_SIDE,
									      (uint8_t *)pixels});
		}
	}
	inflater_finish(&inflater);
	return skin;
}

static uint16_t read_map(struct thing_kit *kit, long long id)
{
	static const char *const names[] = {"data/minecraft/maps/", "data/map_"};
	char path[PATH_MAX];
	char *data = nullptr;
	size_t size = 0;
	int error = -ENOENT;
	for (size_t i = 0; i < ARRAY_LEN(names) && error == -ENOENT; i++) {
		snprintf(path, sizeof(path), "%s/%s%lld.dat", kit->save_folder, names[i], id);
		error = file_read(AT_FDCWD, path, MAP_FILE_LIMIT_BYTES, &data, &size);
	}
	uint16_t skin = error ? SKIN_PLAIN : skin_of_file(kit, reader_over(data, size));
	free(data);
	if (skin == SKIN_PLAIN && error != -ENOENT) {
		log_warn("%s: %s; the map is drawn blank", path,
			 error ? strerror(-error) : "damaged");
	}
	return skin;
}

uint16_t map_skin(struct builder *builder, struct nbt stack)
{
	struct thing_kit *kit = builder->kit;
	int64_t id = nbt_integer(nbt_get(nbt_get(stack, "components"), "minecraft:map_id"),
				 nbt_integer(nbt_get(nbt_get(stack, "tag"), "map"), INT64_MIN));
	if (id == INT64_MIN || !kit->save_folder) {
		return SKIN_PLAIN;
	}
	pthread_mutex_lock(&kit->item_lock);
	uint16_t *skin = map_get(&kit->map_skins, (uint64_t)id);
	if (!skin && kit->map_skins.count < MAP_LIMIT &&
	    (skin = arena_alloc(&kit->item_arena, sizeof(*skin))) &&
	    map_put(&kit->map_skins, (uint64_t)id, skin) == 0) {
		*skin = read_map(kit, id);
		if (kit->map_skins.count == MAP_LIMIT) {
			log_warn("%d different maps are in frames: any more are drawn blank",
				 MAP_LIMIT);
		}
	}
	pthread_mutex_unlock(&kit->item_lock);
	return skin ? *skin : SKIN_PLAIN;
}
