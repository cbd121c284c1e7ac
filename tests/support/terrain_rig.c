#include "tests/support/terrain_rig.h"

#include "base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int64_t PATIENCE_NS = 120 * NS_PER_S;

static const void *moved(const void *part, const struct mesh *from, const struct mesh *to)
{
	return (const char *)to + ((const char *)part - (const char *)from);
}

static int keep_mesh(void *user, struct section_pos pos, const struct mesh *mesh)
{
	struct terrain_rig *rig = user;
	struct mesh *copy = rig->publish_error ? nullptr : malloc(mesh->bytes);
	if (!copy) {
		return rig->publish_error ? rig->publish_error : -ENOMEM;
	}
	memcpy(copy, mesh, mesh->bytes);
	copy->texels = copy->quads = moved(mesh->quads, mesh, copy);
	copy->shades = moved(mesh->shades, mesh, copy);
	copy->shapes = moved(mesh->shapes, mesh, copy);
	copy->clusters = moved(mesh->clusters, mesh, copy);
	copy->centres = moved(mesh->centres, mesh, copy);
	struct mesh *old = map_get(&rig->meshes, section_key(pos));
	int error = map_put(&rig->meshes, section_key(pos), copy);
	free(error ? copy : old);
	rig->uploads += !error;
	return error;
}

static void drop_mesh(void *user, struct section_pos pos)
{
	struct terrain_rig *rig = user;
	struct mesh *mesh = map_remove(&rig->meshes, section_key(pos));
	assert_non_null(mesh);
	free(mesh);
	rig->retractions++;
}

static void job_begins(void *user, [[maybe_unused]] struct column_pos pos)
{
	struct terrain_rig *rig = user;
	if (atomic_exchange(&rig->hold_next, false)) {
		sem_post(&rig->held);
		while (sem_wait(&rig->released) < 0) {
		}
	}
}

static struct pack *open_pack(struct states *states, const char *path)
{
	struct pack *pack;
	struct pack_options options = {.paths = &path, .path_count = path != nullptr};
	assert_int_equal(pack_open(&pack, states, &options), 0);
	return pack;
}

struct terrain_rig *terrain_rig_generating(const struct column *(*generate)(struct states *states,
									    struct column_pos pos))
{
	struct terrain_rig *rig = calloc(1, sizeof(*rig));
	assert_non_null(rig);
	sem_init(&rig->held, 0, 0);
	sem_init(&rig->released, 0, 0);
	assert_non_null(rig->states = states_create());
	rig->pack = open_pack(rig->states, nullptr);
	assert_non_null(rig->loop = loop_create(false));
	assert_non_null(rig->pool = pool_create(rig->loop, 2, false));
	assert_non_null(rig->world =
				world_create(&(struct world_options){.loop = rig->loop,
								     .pool = rig->pool,
								     .states = rig->states,
								     .pack = rig->pack,
								     .generate = generate,
								     .has_sky = true,
								     .min_y = RIG_MIN_SECTION * 16,
								     .height = RIG_SECTIONS * 16}));
	struct terrain_options options = {
		rig->world, rig->pool, rig->pack, {keep_mesh, drop_mesh, rig}, true, job_begins};
	assert_non_null(rig->terrain = terrain_create(&options));
	view_init(&rig->view, &(struct camera){8, 40, 8, 0, 0, 70}, (struct rect){0, 0, 160, 90}, 8,
		  0);
	return rig;
}

struct terrain_rig *terrain_rig_create(void)
{
	return terrain_rig_generating(nullptr);
}

void terrain_rig_destroy(struct terrain_rig *rig)
{
	terrain_rig_release_job(rig);
	terrain_destroy(rig->terrain);
	assert_int_equal(rig->meshes.count, 0);
	map_finish(&rig->meshes);
	world_destroy(rig->world);
	pool_destroy(rig->pool);
	loop_destroy(rig->loop);
	pack_release(rig->pack);
	states_destroy(rig->states);
	sem_destroy(&rig->held);
	sem_destroy(&rig->released);
	free(rig);
}

state_id terrain_rig_state(struct terrain_rig *rig, const char *state)
{
	int32_t id = states_parse(rig->states, state);
	assert_true(id >= 0);
	return (state_id)id;
}

void terrain_rig_put(struct terrain_rig *rig, struct block_pos pos, const char *state)
{
	struct column *column = column_create((struct column_pos){pos.x >> 4, pos.z >> 4},
					      RIG_MIN_SECTION, RIG_SECTIONS);
	assert_non_null(column);
	column->lit = true;
	column->sky_above = 15;
	for (int32_t i = 0; i < RIG_SECTIONS; i++) {
		state_id cells[SECTION_CELLS] = {STATE_AIR};
		if (state && pos.y >> 4 == RIG_MIN_SECTION + i) {
			cells[cell_of(pos)] = terrain_rig_state(rig, state);
		}
		column->sections[i] =
			section_create(cells, nullptr, (struct section_light){.uniform = 15},
				       (struct section_light){});
		assert_non_null(column->sections[i]);
	}
	assert_int_equal(world_put_column(rig->world, column), 0);
}

void terrain_rig_put_air(struct terrain_rig *rig, int32_t radius)
{
	for (int32_t z = -radius; z <= radius; z++) {
		for (int32_t x = -radius; x <= radius; x++) {
			terrain_rig_put(rig, (struct block_pos){x * 16, 0, z * 16}, nullptr);
		}
	}
}

void terrain_rig_write(struct terrain_rig *rig, struct block_pos pos, const char *state)
{
	assert_int_equal(world_set_block(rig->world, pos, terrain_rig_state(rig, state)), 0);
}

void terrain_rig_reload(struct terrain_rig *rig, const char *path)
{
	struct pack *pack = open_pack(rig->states, path);
	world_set_pack(rig->world, pack);
	terrain_set_pack(rig->terrain, pack);
	pack_release(rig->pack);
	rig->pack = pack;
}

bool terrain_rig_update(struct terrain_rig *rig)
{
	struct section_pos eye = section_of(camera_block(&rig->view.camera));
	world_follow(rig->world, &(struct column_pos){eye.x, eye.z}, 1, rig->view.distance);
	return terrain_update(rig->terrain, &rig->view, 1, NEVER_NS);
}

static void run_until_left(struct terrain_rig *rig, uint32_t jobs)
{
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS;; assert_true(clock_now_ns() < end_ns)) {
		bool more = terrain_rig_update(rig);
		struct terrain_stats stats = terrain_stats(rig->terrain);
		if (jobs ? stats.jobs == jobs && stats.waiting == 0
			 : terrain_complete(rig->terrain)) {
			return;
		}
		assert_int_equal(loop_dispatch(rig->loop, more ? 0 : end_ns), 0);
	}
}

void terrain_rig_settle(struct terrain_rig *rig)
{
	run_until_left(rig, 0);
}

void terrain_rig_hold_job(struct terrain_rig *rig)
{
	while (sem_trywait(&rig->released) == 0) {
	}
	rig->hold_next = true;
	terrain_rig_update(rig);
	assert_true(terrain_stats(rig->terrain).jobs > 0);
	while (sem_wait(&rig->held) < 0) {
	}
}

void terrain_rig_settle_others(struct terrain_rig *rig)
{
	run_until_left(rig, 1);
}

void terrain_rig_release_job(struct terrain_rig *rig)
{
	sem_post(&rig->released);
}

const struct mesh *terrain_rig_mesh(const struct terrain_rig *rig, struct section_pos pos)
{
	return map_get(&rig->meshes, section_key(pos));
}

uint32_t terrain_rig_faces(const struct terrain_rig *rig, struct section_pos pos)
{
	const struct mesh *mesh = terrain_rig_mesh(rig, pos);
	return mesh ? mesh->face_count : 0;
}

uint64_t terrain_rig_all_faces(const struct terrain_rig *rig)
{
	uint64_t faces = 0;
	for (size_t i = 0; i < rig->meshes.capacity; i++) {
		const struct mesh *mesh = rig->meshes.entries[i].value;
		faces += mesh ? mesh->face_count : 0;
	}
	return faces;
}

void terrain_rig_assert_fresh(struct terrain_rig *rig)
{
	terrain_rig_settle(rig);
	struct terrain_rig kept = {};
	struct map before = rig->meshes;
	for (size_t i = 0; i < before.capacity; i++) {
		const struct map_entry *entry = &before.entries[i];
		struct section_pos pos = {(int32_t)((int64_t)entry->key >> 40), (int16_t)entry->key,
					  (int32_t)((int64_t)(entry->key << 24) >> 40)};
		struct section_pos eye = section_of(camera_block(&rig->view.camera));
		if (entry->value &&
		    column_in_range((struct column_pos){pos.x, pos.z},
				    (struct column_pos){eye.x, eye.z}, rig->view.distance)) {
			assert_int_equal(keep_mesh(&kept, pos, entry->value), 0);
		}
	}
	terrain_set_pack(rig->terrain, rig->pack);
	assert_int_equal(rig->meshes.count, 0);
	terrain_rig_settle(rig);
	assert_int_equal(rig->meshes.count, kept.meshes.count);
	for (size_t i = 0; i < kept.meshes.capacity; i++) {
		const struct map_entry *entry = &kept.meshes.entries[i];
		if (entry->value) {
			assert_meshes_equal(entry->value, map_get(&rig->meshes, entry->key));
			free(entry->value);
		}
	}
	map_finish(&kept.meshes);
}
