#include "client/far_build.h"

#include "anvil/inflate.h"
#include "base/clock.h"
#include "world/light.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

struct far_scratch {
	struct store *store;
	struct light_scratch *light;
	struct far_field field;
};

/* A sample's place in the patch, from -1, and the column that is read for it. */
struct sample_place {
	int32_t x, z;
	struct column_pos column;
	bool corner;
};

static struct sample_place place_of(struct far_patch patch, uint32_t index)
{
	int32_t samples = far_patch_samples(patch.level);
	int32_t columns = far_patch_columns(patch.level);
	int32_t step = columns / samples;
	int32_t x = (int32_t)index % (samples + 2) - 1;
	int32_t z = (int32_t)index / (samples + 2) - 1;
	return (struct sample_place){
		x,
		z,
		{patch.x * columns + x * step + step / 2, patch.z * columns + z * step + step / 2},
		(x < 0 || x == samples) && (z < 0 || z == samples)};
}

int far_build_take_edits(struct far_build *build, const struct far_edits *edits)
{
	uint32_t count = far_sample_count(build->patch);
	for (uint32_t i = 0; edits->columns.count && i < count; i++) {
		const struct column *column =
			far_edits_column(edits, place_of(build->patch, i).column);
		if (!column) {
			continue;
		}
		if (!build->edited && !(build->edited = calloc(count, sizeof(*build->edited)))) {
			return -ENOMEM;
		}
		build->edited[i] = column_retain(column);
	}
	return 0;
}

static struct far_scratch *get_scratch(struct far_source *source, uint32_t worker)
{
	if (!source->scratch[worker]) {
		source->scratch[worker] = calloc(1, sizeof(struct far_scratch));
	}
	struct far_scratch *scratch = source->scratch[worker];
	if (scratch && source->world.region_folder && !scratch->store) {
		struct dimension dimension = world_dimension(&source->world);
		scratch->store = store_create(source->states, &dimension);
		return scratch->store ? scratch : nullptr;
	}
	return scratch;
}

/* Hashing the records is a small part of decoding them, and most saves touch few patches. */
static uint64_t digest_of(struct store *store, struct far_patch patch)
{
	uint64_t digest = 1;
	for (uint32_t i = 0; i < far_sample_count(patch); i++) {
		struct reader record;
		struct reader packed;
		uint32_t compression;
		if (store_record(store, place_of(patch, i).column, &record) < 0 ||
		    !record_split(record, &compression, &packed)) {
			continue;
		}
		if (compression & COMPRESSION_EXTERNAL) {
			return 0;
		}
		digest = XXH3_64bits_withSeed(packed.at, reader_left(&packed), digest + i);
	}
	return digest;
}

/* From far away, the light that would cross in from the neighbours is not missed. */
static int light_alone(struct far_build *build, struct far_scratch *scratch,
		       const struct column **column)
{
	const struct column *unlit = *column;
	struct light_area area = {.pack = build->styling->style.pack,
				  .has_sky = build->styling->style.has_sky,
				  .columns[LIGHT_AREA_MIDDLE] = unlit};
	if (!scratch->light) {
		scratch->light = light_scratch_create();
	}
	int error = scratch->light ? light_column(scratch->light, &area, column) : -ENOMEM;
	column_release(unlit);
	*column = error ? nullptr : *column;
	return error;
}

/* `*column` is nullptr where there is none. */
static int read_sample(struct far_build *build, struct far_scratch *scratch, uint32_t index,
		       const struct column **column)
{
	struct column_pos pos = place_of(build->patch, index).column;
	int error = 0;
	if (build->edited && build->edited[index]) {
		*column = column_retain(build->edited[index]);
	} else if (scratch->store) {
		error = store_read(scratch->store, pos, column);
	} else {
		*column = build->source->world.generate(build->source->states, pos);
	}
	if (error == -EBADMSG) {
		build->damaged++;
		build->last_damaged = pos;
		snprintf(build->problem, sizeof(build->problem), "%s",
			 store_problem(scratch->store));
	}
	if (*column && !(*column)->lit) {
		error = light_alone(build, scratch, column);
	}
	return error == -ENOMEM ? error : 0;
}

static int read_samples(struct far_build *build, struct far_scratch *scratch)
{
	build->samples = calloc(far_sample_count(build->patch), sizeof(*build->samples));
	int error = build->samples ? 0 : -ENOMEM;
	for (uint32_t i = 0; i < far_sample_count(build->patch) && !error && !build->abandoned;
	     i++) {
		error = read_sample(build, scratch, i, &build->samples[i].column);
	}
	return error;
}

static void release_sample(struct far_sample *sample)
{
	for (uint32_t i = 0; sample->visibility && i < sample->column->section_count; i++) {
		free(sample->visibility[i]);
	}
	free(sample->visibility);
	column_release(sample->column);
	*sample = (struct far_sample){};
}

static int mesh_samples(struct far_build *build, struct far_scratch *scratch)
{
	int error = far_field_begin(&scratch->field, &build->styling->style, build->patch);
	for (uint32_t i = 0; i < far_sample_count(build->patch) && !error && !build->abandoned;
	     i++) {
		struct sample_place place = place_of(build->patch, i);
		struct far_sample read_now = {};
		struct far_sample *sample = build->samples ? &build->samples[i] : &read_now;
		if (!build->samples && !place.corner) {
			error = read_sample(build, scratch, i, &sample->column);
		}
		if (sample->column) {
			error = far_field_add(&scratch->field, place.x, place.z, sample->column,
					      (const struct visibility *const *)sample->visibility);
		}
		release_sample(sample);
	}
	return error || build->abandoned ? error
					 : far_meshes_build(&build->meshes, &scratch->field);
}

void far_build_run(struct job *job, uint32_t worker)
{
	struct far_build *build = CONTAINER_OF(job, struct far_build, job);
	struct far_scratch *scratch = get_scratch(build->source, worker);
	if (!scratch) {
		build->error = -ENOMEM;
		return;
	}
	if (build->stage != FAR_STAGE_MESH && scratch->store && build->source->world.follow) {
		uint64_t shown = build->digest;
		build->digest = build->edited ? 0 : digest_of(scratch->store, build->patch);
		build->unchanged = shown && shown == build->digest;
	}
	if (!build->unchanged) {
		build->error = build->stage == FAR_STAGE_READ ? read_samples(build, scratch)
							      : mesh_samples(build, scratch);
	}
	if (scratch->store) {
		build->unread |= store_left_unread(scratch->store);
		store_refresh(scratch->store);
	}
}

static void surround(const struct far_build *build, uint32_t index,
		     const struct column *columns[AROUND_COLUMNS])
{
	int32_t samples = far_patch_samples(build->patch.level);
	bool adjacent = samples == far_patch_columns(build->patch.level);
	struct sample_place place = place_of(build->patch, index);
	for (int32_t i = 0; i < AROUND_COLUMNS; i++) {
		int32_t x = place.x + i % 3 - 1;
		int32_t z = place.z + i / 3 - 1;
		bool read = adjacent ? MIN(x, z) >= -1 && MAX(x, z) <= samples
				     : x == place.x && z == place.z;
		columns[i] =
			read ? build->samples[(z + 1) * (samples + 2) + x + 1].column : nullptr;
	}
}

static int decide_section(struct far_build *build, struct terrain_hooks *hooks)
{
	struct far_sample *sample = &build->samples[build->next_sample];
	const struct column *columns[AROUND_COLUMNS];
	struct neighbourhood around;
	surround(build, build->next_sample, columns);
	neighbourhood_init(&around, columns,
			   sample->column->min_section + (int32_t)build->next_section);
	struct visibility answer;
	memset(&answer, 0, offsetof(struct visibility, cells));
	hooks->decide(hooks, &around, &answer);
	if (!answer.hide_terrain && !answer.by_cell && !answer.min_sky && !answer.min_block) {
		return 0;
	}
	if (!sample->visibility) {
		sample->visibility =
			calloc(sample->column->section_count, sizeof(*sample->visibility));
	}
	struct visibility *kept = sample->visibility ? malloc(sizeof(*kept)) : nullptr;
	if (!kept) {
		return -ENOMEM;
	}
	*kept = answer;
	sample->visibility[build->next_section] = kept;
	return 0;
}

bool far_build_decide(struct far_build *build, struct terrain_hooks *hooks, int64_t deadline_ns)
{
	while (hooks->decide && !build->error &&
	       build->next_sample < far_sample_count(build->patch)) {
		const struct column *column = build->samples[build->next_sample].column;
		if (!column || build->next_section == column->section_count) {
			build->next_sample++;
			build->next_section = 0;
			continue;
		}
		bool air = column->sections[build->next_section]->all_air;
		build->error = air ? 0 : decide_section(build, hooks);
		build->next_section++;
		if (!air && clock_now_ns() >= deadline_ns) {
			return false;
		}
	}
	return true;
}

void far_build_finish(struct far_build *build)
{
	for (uint32_t i = 0; build->samples && i < far_sample_count(build->patch); i++) {
		release_sample(&build->samples[i]);
	}
	for (uint32_t i = 0; build->edited && i < far_sample_count(build->patch); i++) {
		column_release(build->edited[i]);
	}
	free(build->samples);
	free(build->edited);
	far_meshes_finish(&build->meshes);
	far_styling_release(build->styling);
}

void far_source_finish(struct far_source *source)
{
	for (size_t i = 0; i < POOL_MAX_WORKERS; i++) {
		struct far_scratch *scratch = source->scratch[i];
		if (scratch) {
			store_destroy(scratch->store);
			light_scratch_destroy(scratch->light);
			far_field_finish(&scratch->field);
			free(scratch);
		}
	}
}
