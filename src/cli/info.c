#include "anvil/store.h"
#include "base/log.h"
#include "cli/commands.h"
#include "world/census.h"

#include <errno.h>
#include <stdlib.h>

struct report {
	const struct options *options;
	struct source source; /* only its states, save and pack */
	struct pool *pool;
	bool out_of_memory;
};

/* Takes over `value`, which may be nullptr from a failed call. */
static void set(struct report *report, json_t *object, const char *key, json_t *value)
{
	report->out_of_memory |= json_object_set_new(object, key, value) < 0;
}

static void append(struct report *report, json_t *array, json_t *value)
{
	report->out_of_memory |= json_array_append_new(array, value) < 0;
}

/* Names in a world need not be valid UTF-8. */
static json_t *text(const char *raw)
{
	char safe[4 * PATH_MAX];
	return json_string(log_escape(safe, sizeof(safe), raw));
}

static void add_count(struct report *report, json_t *counts, const char *name, uint64_t count)
{
	char safe[4 * STATE_MAX_TEXT_BYTES];
	log_escape(safe, sizeof(safe), name);
	json_int_t before = json_integer_value(json_object_get(counts, safe));
	set(report, counts, safe, json_integer(before + (json_int_t)count));
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Takes over an object. Gives it back in the order of its keys, or those keys as a list. */
static json_t *sorted(struct report *report, json_t *object, bool only_keys)
{
	size_t count = 0;
	const char **keys = calloc(json_object_size(object) + 1, sizeof(*keys));
	json_t *result = !keys || !object ? nullptr : only_keys ? json_array() : json_object();
	for (void *at = json_object_iter(object); at && keys;
	     at = json_object_iter_next(object, at)) {
		keys[count++] = json_object_iter_key(at);
	}
	if (count) {
		qsort(keys, count, sizeof(*keys), compare_keys);
	}
	for (size_t i = 0; i < count; i++) {
		if (only_keys) {
			append(report, result, json_string(keys[i]));
		} else {
			set(report, result, keys[i], json_incref(json_object_get(object, keys[i])));
		}
	}
	free(keys);
	json_decref(object);
	return result;
}

static void describe_contents(struct report *report, const struct census *census, json_t *out)
{
	json_t *blocks = json_object();
	json_t *unknown = json_object();
	json_t *undrawn = json_object();
	for (uint32_t id = 0; id < states_count(report->source.states); id++) {
		if (!census->cells[id]) {
			continue;
		}
		const char *name = states_get(report->source.states, (state_id)id)->stored_name;
		add_count(report, blocks, name, census->cells[id]);
		if (pack_block(report->source.pack, (state_id)id)->flags & BLOCK_PLACEHOLDER) {
			add_count(report, unknown, name, 1);
		}
	}
	for (size_t i = 0; i < census->undrawn_entities.capacity; i++) {
		const struct census_kind *kind = census->undrawn_entities.entries[i].value;
		if (kind) {
			add_count(report, undrawn, kind->id, kind->count);
		}
	}
	set(report, out, "unknown_blocks", sorted(report, unknown, true));
	set(report, out, "entities", json_integer((json_int_t)census->entities));
	set(report, out, "undrawn_entities", sorted(report, undrawn, false));
	if (report->options->blocks) {
		set(report, out, "blocks", sorted(report, json_incref(blocks), false));
	}
	json_decref(blocks);
}

static json_t *stored_light(const struct section_light *light, uint32_t cell)
{
	return light->stored ? json_integer(section_light_at(light, cell)) : json_null();
}

/* `column` is nullptr where there is no finished chunk. */
static json_t *describe_cell(struct report *report, const struct column *column,
			     struct block_pos pos)
{
	json_t *out = json_pack("{sisisisnsnsnsn}", "x", pos.x, "y", pos.y, "z", pos.z, "state",
				"biome", "sky", "block_light");
	if (column) {
		set(report, out, "state",
		    text(states_get(report->source.states, column_state(column, pos))
				 ->stored_text));
	}
	const struct section *section = column ? column_section(column, pos.y >> 4) : nullptr;
	if (section) {
		const char *biome = states_biome_stored_name(report->source.states,
							     section_biome(section, cell_of(pos)));
		bool named = strncmp(biome, BIOME_UNNAMED, strlen(BIOME_UNNAMED)) != 0;
		set(report, out, "biome", named ? text(biome) : json_null());
		set(report, out, "sky", stored_light(&section->sky, cell_of(pos)));
		set(report, out, "block_light", stored_light(&section->block_light, cell_of(pos)));
	}
	return out;
}

static json_t *describe_cells(struct report *report, const struct dimension *dimension)
{
	struct store *store = store_create(report->source.states, dimension);
	json_t *cells = store ? json_array() : nullptr;
	for (size_t i = 0; cells && i < report->options->at.count; i++) {
		struct block_pos pos = report->options->at.items[i];
		const struct column *column;
		report->out_of_memory |= store_read(store, column_of(pos), &column) == -ENOMEM;
		append(report, cells, describe_cell(report, column, pos));
		column_release(column);
	}
	store_destroy(store);
	return cells;
}

static int describe_dimension(struct report *report, const struct dimension *dimension,
			      json_t *list)
{
	struct census *census;
	int error = census_take(&census, report->pool, report->source.states, dimension,
				report->options->blocks);
	if (error) {
		log_error("%s: %s", dimension->region_folder, strerror(-error));
		return error;
	}
	json_t *out =
		json_pack("{sososIsIsIsIsIsI}", "id", text(dimension->id), "folder",
			  text(dimension->relative_folder), "chunks", (json_int_t)census->chunks,
			  "full_chunks", (json_int_t)census->full_chunks, "damaged_chunks",
			  (json_int_t)census->damaged_chunks, "unlit_chunks",
			  (json_int_t)census->unlit_chunks, "pre_flattening_chunks",
			  (json_int_t)census->old_chunks, "unreadable_files",
			  (json_int_t)census->unreadable_files);
	describe_contents(report, census, out);
	if (report->options->at.count && report->options->json) {
		set(report, out, "at", describe_cells(report, dimension));
	}
	append(report, list, out);
	census_destroy(census);
	return 0;
}

static json_t *describe_save(const struct save *save)
{
	const struct save_place *spawn = &save->spawn;
	json_t *place = !spawn->known ? json_null()
				      : json_pack("{sisisiso}", "x", (int)(spawn->x - 0.5), "y",
						  (int)spawn->y, "z", (int)(spawn->z - 0.5),
						  "dimension", text(spawn->dimension));
	return json_pack("{sosososo}", "name", save->name[0] ? text(save->name) : json_null(),
			 "version", save->version[0] ? text(save->version) : json_null(), "folder",
			 text(save->folder), "spawn", place);
}

static int describe(struct report *report)
{
	const struct save *save = report->source.save;
	const char *named = report->options->settings.dimension;
	const struct dimension *chosen = save_dimension(save, named);
	if (!chosen) {
		return -ENOENT;
	}
	json_t *result = describe_save(save);
	json_t *list = json_array();
	int error = 0;
	for (size_t i = 0; i < save->dimension_count && !error; i++) {
		if (!named || &save->dimensions[i] == chosen) {
			error = describe_dimension(report, &save->dimensions[i], list);
		}
	}
	set(report, result, "dimensions", list);
	if (report->options->at.count) {
		set(report, result, "at", describe_cells(report, chosen));
	}
	error = error ? error
		      : result_print(report->options, report->out_of_memory ? nullptr : result);
	json_decref(result);
	return error;
}

int command_info(const struct options *options)
{
	const struct settings *settings = &options->settings;
	if (!settings->world) {
		log_error("info needs a world: voxkiosk info WORLD");
		return USAGE_ERROR;
	}
	struct report report = {.options = options, .source.states = states_create()};
	struct loop *loop = loop_create(false);
	int error = 0;
	if (!report.source.states || !loop) {
		log_error("out of memory");
		error = -ENOMEM;
	}
	error = error ? error : save_open_any(&report.source.save, settings->world);
	error = error ? error : source_open_pack(&report.source, settings);
	if (!error && !(report.pool = pool_create(loop, (uint32_t)settings->workers, false))) {
		error = -EAGAIN;
	}
	error = error ? error : describe(&report);
	/* Last, so that even a world that cannot be drawn has its chunks counted. */
	error = error ? error : save_check_age(report.source.save);
	pool_destroy(report.pool);
	loop_destroy(loop);
	source_close(&report.source);
	return error;
}
