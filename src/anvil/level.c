#include "anvil/level.h"

#include "anvil/datapack.h"
#include "anvil/inflate.h"
#include "anvil/nbt.h"
#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int DATA_VERSION_TALL_OVERWORLD = 2825;
constexpr int DATA_VERSION_END_SKY_LIGHT = 4554;
constexpr int HEIGHT_LIMIT = 2032;
constexpr double COORDINATE_LIMIT = 30000000.0;
constexpr int TEXT_BYTES = 256;

struct level {
	struct save *save;
	struct arena files; /* the NBT that has been read */
	struct inflater inflater;
	bool out_of_memory;
};

static const char *keep_text(struct level *level, struct nbt value, const char *fallback)
{
	char text[TEXT_BYTES];
	nbt_text(value, text, sizeof(text));
	const char *copy = text[0] ? arena_copy(&level->save->arena, text, strlen(text)) : fallback;
	level->out_of_memory |= !copy;
	return copy ? copy : fallback;
}

/* Absent if the file is, or with a warning if it is bad. */
static struct nbt read_file(struct level *level, const char *name)
{
	char path[PATH_MAX];
	char *data = nullptr;
	size_t size = 0;
	struct reader nbt = {};
	snprintf(path, sizeof(path), "%s/%s", level->save->folder, name);
	int error = file_read(AT_FDCWD, path, INFLATE_LIMIT_BYTES, &data, &size);
	if (!error) {
		bool plain = size > 0 && data[0] == NBT_COMPOUND;
		error = inflate_bytes(&level->inflater, plain ? COMPRESSION_NONE : COMPRESSION_GZIP,
				      reader_over(data, size), &nbt);
	}
	const void *copy = error ? nullptr : arena_copy(&level->files, nbt.at, reader_left(&nbt));
	free(data);
	if (error == -ENOMEM || (!error && !copy)) {
		level->out_of_memory = true;
	} else if (error && error != -ENOENT && error != -ENOTDIR) {
		log_warn("%s: %s; going on without it", path,
			 error == -EBADMSG ? level->inflater.problem
			 : error == -EFBIG ? "it is past the limit of 128 MiB"
					   : strerror(-error));
	}
	return copy ? nbt_root(copy, reader_left(&nbt)) : (struct nbt){};
}

static void set_place(struct level *level, struct save_place *place, const struct nbt position[3],
		      struct nbt dimension)
{
	place->x = nbt_number(position[0], NAN);
	place->y = nbt_number(position[1], NAN);
	place->z = nbt_number(position[2], NAN);
	place->known = fabs(place->x) <= COORDINATE_LIMIT && fabs(place->y) <= COORDINATE_LIMIT &&
		       fabs(place->z) <= COORDINATE_LIMIT;
	if (!place->known) {
		place->x = place->y = place->z = 0;
	}
	/* It was a number before 1.16. */
	int64_t number = nbt_integer(dimension, 0);
	place->dimension = keep_text(level, dimension,
				     number == -1  ? DIMENSION_NETHER
				     : number == 1 ? DIMENSION_END
						   : DIMENSION_OVERWORLD);
}

static void read_spawn(struct level *level, struct nbt data)
{
	struct save_place *place = &level->save->spawn;
	struct nbt spawn = nbt_get(data, "spawn");
	struct nbt pos = nbt_get(spawn, "pos");
	if (pos.type == NBT_END) {
		struct nbt position[3] = {nbt_get(data, "SpawnX"), nbt_get(data, "SpawnY"),
					  nbt_get(data, "SpawnZ")};
		set_place(level, place, position, (struct nbt){});
		place->yaw = nbt_number(nbt_get(data, "SpawnAngle"), 0);
	} else {
		struct nbt position[3] = {nbt_at(pos, 0), nbt_at(pos, 1), nbt_at(pos, 2)};
		set_place(level, place, position, nbt_get(spawn, "dimension"));
		place->yaw = nbt_number(nbt_get(spawn, "yaw"), 0);
		place->pitch = nbt_number(nbt_get(spawn, "pitch"), 0);
	}
	/* It names a block, and one stands in its middle. */
	place->x += 0.5;
	place->z += 0.5;
}

static void read_player(struct level *level, struct nbt data)
{
	struct nbt player = nbt_get(data, "Player");
	struct nbt uuid = nbt_get(data, "singleplayer_uuid");
	if (player.type == NBT_END && uuid.type != NBT_END) {
		uint32_t part[4];
		for (uint32_t i = 0; i < 4; i++) {
			part[i] = (uint32_t)nbt_integer(nbt_at(uuid, i), 0);
		}
		char name[64];
		snprintf(name, sizeof(name), "players/data/%08x-%04x-%04x-%04x-%04x%08x.dat",
			 part[0], part[1] >> 16, part[1] & 0xffff, part[2] >> 16, part[2] & 0xffff,
			 part[3]);
		player = read_file(level, name);
	}
	struct save_place *place = &level->save->player;
	struct nbt pos = nbt_get(player, "Pos");
	struct nbt position[3] = {nbt_at(pos, 0), nbt_at(pos, 1), nbt_at(pos, 2)};
	set_place(level, place, position, nbt_get(player, "Dimension"));
	place->yaw = nbt_number(nbt_at(nbt_get(player, "Rotation"), 0), 0);
	place->pitch = nbt_number(nbt_at(nbt_get(player, "Rotation"), 1), 0);
}

static void read_time(struct level *level, struct nbt data)
{
	struct nbt time = nbt_get(data, "DayTime");
	if (time.type == NBT_END) {
		struct nbt clocks =
			nbt_get(read_file(level, "data/minecraft/world_clocks.dat"), "data");
		time = nbt_get(nbt_get(clocks, DIMENSION_OVERWORLD), "total_ticks");
	}
	int64_t ticks = nbt_integer(time, -1);
	level->save->has_time = ticks >= 0;
	level->save->time = MAX(ticks, 0);
}

/* One of the three vanilla ids, or nullptr. */
static const char *vanilla_id(const char *name)
{
	static const char *const ids[] = {DIMENSION_OVERWORLD, DIMENSION_NETHER, DIMENSION_END};
	for (size_t i = 0; name && i < ARRAY_LEN(ids); i++) {
		if (strcmp(name, ids[i]) == 0 || strcmp(name, strchr(ids[i], ':') + 1) == 0) {
			return ids[i];
		}
	}
	return nullptr;
}

static void take_vanilla_type(struct dimension *dimension, int32_t data_version)
{
	const char *id = vanilla_id(dimension->type);
	dimension->effects = id ? id : DIMENSION_OVERWORLD;
	bool nether = strcmp(dimension->effects, DIMENSION_NETHER) == 0;
	bool end = strcmp(dimension->effects, DIMENSION_END) == 0;
	bool tall =
		!nether && !end && (!data_version || data_version >= DATA_VERSION_TALL_OVERWORLD);
	dimension->has_sky = !nether && (!end || data_version >= DATA_VERSION_END_SKY_LIGHT);
	dimension->has_ceiling =
		nether || strcmp(dimension->type, "minecraft:overworld_caves") == 0;
	dimension->min_y = tall ? -64 : 0;
	dimension->height = tall ? 384 : 256;
}

static void take_height(struct dimension *dimension, int64_t min_y, int64_t height)
{
	if (min_y >= -HEIGHT_LIMIT && min_y < HEIGHT_LIMIT && height > 0 &&
	    height <= HEIGHT_LIMIT - min_y && min_y % 16 == 0 && height % 16 == 0) {
		dimension->min_y = (int32_t)min_y;
		dimension->height = (int32_t)height;
	}
}

static void take_effects(struct dimension *dimension, const char *effects)
{
	dimension->effects = vanilla_id(effects) ? vanilla_id(effects) : dimension->effects;
}

static void take_inline_type(struct dimension *dimension, struct nbt type)
{
	char effects[TEXT_BYTES];
	take_effects(dimension, nbt_text(nbt_get(type, "effects"), effects, sizeof(effects)));
	dimension->has_sky = nbt_integer(nbt_get(type, "has_skylight"), dimension->has_sky);
	dimension->has_ceiling = nbt_integer(nbt_get(type, "has_ceiling"), dimension->has_ceiling);
	take_height(dimension, nbt_integer(nbt_get(type, "min_y"), 0),
		    nbt_integer(nbt_get(type, "height"), 0));
}

static void take_json_type(struct dimension *dimension, const json_t *type)
{
	const char *skybox = json_string_value(json_object_get(type, "skybox"));
	if (skybox) {
		take_effects(dimension, strcmp(skybox, "end") == 0    ? DIMENSION_END
					: strcmp(skybox, "none") == 0 ? DIMENSION_NETHER
								      : DIMENSION_OVERWORLD);
	}
	take_effects(dimension, json_string_value(json_object_get(type, "effects")));
	dimension->has_sky = !json_is_false(json_object_get(type, "has_skylight"));
	dimension->has_ceiling = json_is_true(json_object_get(type, "has_ceiling"));
	take_height(dimension, json_integer_value(json_object_get(type, "min_y")),
		    json_integer_value(json_object_get(type, "height")));
}

static void read_dimensions(struct level *level, struct nbt data, struct dimension *dimensions)
{
	struct nbt settings = nbt_get(data, "WorldGenSettings");
	if (settings.type == NBT_END) {
		settings =
			nbt_get(read_file(level, "data/minecraft/world_gen_settings.dat"), "data");
	}
	struct nbt all = nbt_get(settings, "dimensions");
	for (size_t i = 0; i < level->save->dimension_count; i++) {
		struct dimension *dimension = &dimensions[i];
		struct nbt type = nbt_get(nbt_get(all, dimension->id), "type");
		dimension->type = keep_text(level, type, dimension->id);
		take_vanilla_type(dimension, level->save->data_version);
		if (type.type == NBT_COMPOUND) {
			take_inline_type(dimension, type);
			continue;
		}
		json_t *defined =
			datapack_json(level->save->folder, "dimension_type", dimension->type);
		if (json_is_object(defined)) {
			take_json_type(dimension, defined);
		}
		json_decref(defined);
	}
}

int level_read(struct save *save, struct dimension *dimensions)
{
	struct level level = {.save = save};
	struct nbt data = nbt_get(read_file(&level, "level.dat"), "Data");
	if (data.type == NBT_END) {
		data = nbt_get(read_file(&level, "level.dat_old"), "Data");
	}
	save->data_version = (int32_t)nbt_integer(nbt_get(data, "DataVersion"), 0);
	save->name = keep_text(&level, nbt_get(data, "LevelName"), "");
	save->version = keep_text(&level, nbt_get(nbt_get(data, "Version"), "Name"), "");
	read_spawn(&level, data);
	read_player(&level, data);
	read_time(&level, data);
	read_dimensions(&level, data, dimensions);
	inflater_finish(&level.inflater);
	arena_finish(&level.files);
	return level.out_of_memory ? -ENOMEM : 0;
}
