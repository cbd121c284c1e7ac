/*
 * Writes, arrivals, unloads, refreshes and reloads, in a seeded order, with late workers. Every
 * upload is compared with a mesh made on the spot from the world and the mods as they then are.
 */
#include "tests/support/probes.h"

#include "base/clock.h"

#include <stdlib.h>
#include <xxhash.h>

constexpr int SIDE = 3; /* in columns */
constexpr int STEPS = 1200;
constexpr int OWN_WORKER = PROBES_WORKERS - 1;

struct stress {
	struct probes *probes;
	struct terrain_rig *rig;
	struct mesher *mesher;
	uint64_t seed;
	uint64_t checked[SIDE][SIDE][RIG_SECTIONS]; /* a hash of the mesh that was last compared */
	uint32_t comparisons;
	uint32_t held_for; /* steps, until the held job goes on */
};

static bool look_around(const struct terrain_rig *rig, struct section_pos pos,
			struct neighbourhood *around)
{
	const struct column *columns[AROUND_COLUMNS];
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		const struct world_column *loaded = world_column(
			rig->world, (struct column_pos){pos.x + i % 3 - 1, pos.z + i / 3 - 1});
		columns[i] = loaded ? loaded->column : nullptr;
	}
	if (!columns[AROUND_COLUMNS / 2] || !column_section(columns[AROUND_COLUMNS / 2], pos.y)) {
		return false;
	}
	neighbourhood_init(around, columns, pos.y);
	return true;
}

/* nullptr for a section that needs none. */
static struct mesh *mesh_afresh(struct stress *stress, struct section_pos pos)
{
	static struct visibility answers[AROUND_SECTIONS];
	const struct visibility *decided[AROUND_SECTIONS] = {nullptr};
	struct terrain_hooks *hooks = terrain_hooks(stress->rig->terrain);
	struct neighbourhood around;
	for (int i = 0; i < AROUND_SECTIONS; i++) {
		struct section_pos near = {pos.x + i % 3 - 1, pos.y + i / 9 - 1,
					   pos.z + i / 3 % 3 - 1};
		if (look_around(stress->rig, near, &around)) {
			answers[i] = (struct visibility){};
			hooks->decide(hooks, &around, &answers[i]);
			decided[i] = &answers[i];
		}
	}
	if (!look_around(stress->rig, pos, &around)) {
		return nullptr;
	}
	struct mesh_input input = {stress->rig->pack, &around, true, nullptr, decided, OWN_WORKER};
	struct mesh *mesh;
	assert_int_equal(hooks->lease(hooks, &around, &input.plan), 0);
	assert_int_equal(mesher_build(stress->mesher, &input, &mesh), 0);
	hooks->release(hooks, input.plan);
	return mesh;
}

static uint64_t hash_of(const struct mesh *mesh)
{
	return mesh ? XXH3_64bits(mesh->texels, mesh->texel_count * (size_t)16) + 1 : 0;
}

/* Those that have been uploaded since the last time, or all. */
static void compare_meshes(struct stress *stress, bool all)
{
	for (int i = 0; i < SIDE * SIDE * RIG_SECTIONS; i++) {
		struct section_pos pos = {i % SIDE, RIG_MIN_SECTION + i / (SIDE * SIDE),
					  i / SIDE % SIDE};
		uint64_t *checked = &stress->checked[pos.x][pos.z][pos.y - RIG_MIN_SECTION];
		const struct mesh *shown = terrain_rig_mesh(stress->rig, pos);
		if (all || (shown && hash_of(shown) != *checked)) {
			struct mesh *fresh = mesh_afresh(stress, pos);
			assert_meshes_equal(shown, fresh);
			mesh_destroy(fresh);
			stress->comparisons++;
		}
		*checked = hash_of(shown);
	}
}

/* Mostly at sections' borders, where the halos are. */
static int32_t random_coordinate(struct stress *stress, int32_t first_section, uint32_t sections)
{
	static const int32_t offsets[] = {0, 0, 1, 7, 14, 15, 15};
	return (first_section + (int32_t)test_random(&stress->seed, sections)) * 16 +
	       offsets[test_random(&stress->seed, ARRAY_LEN(offsets))];
}

static void release_job(struct stress *stress)
{
	/* If it is no longer armed, a job has taken it. */
	if (stress->held_for && !atomic_exchange(&stress->rig->hold_next, false)) {
		terrain_rig_release_job(stress->rig);
	}
	stress->held_for = 0;
}

static void change_something(struct stress *stress, uint32_t step)
{
	static const char *const blocks[] = {"stone", "stone", "dirt",        "glass", "oak_leaves",
					     "poppy", "water", "grass_block", "air"};
	struct terrain_rig *rig = stress->rig;
	struct block_pos pos;
	pos.x = random_coordinate(stress, 0, SIDE);
	pos.y = random_coordinate(stress, RIG_MIN_SECTION, RIG_SECTIONS);
	pos.z = random_coordinate(stress, 0, SIDE);
	struct column_pos column = {pos.x >> 4, pos.z >> 4};
	const char *block = blocks[test_random(&stress->seed, ARRAY_LEN(blocks))];
	uint32_t choice = test_random(&stress->seed, 200);
	if (choice < 2) {
		/* Teardown waits for the held job. */
		release_job(stress);
		stress->probes->settings[0] = test_format("cutaway.height=%d", pos.y + 8);
		probes_load(stress->probes);
	} else if (choice < 4) {
		terrain_rig_reload(rig, nullptr);
	} else if (choice < 10) {
		probes_extract(stress->probes, step % 16, nullptr);
	} else if (choice < 16) {
		world_drop_column(rig->world, column);
	} else if (choice < 20 || !world_column(rig->world, column)) {
		terrain_rig_put(rig, pos, block);
	} else {
		terrain_rig_write(rig, pos, block);
	}
}

static void work(struct stress *stress)
{
	struct terrain_rig *rig = stress->rig;
	if (stress->held_for == 1) {
		release_job(stress);
	} else if (stress->held_for) {
		stress->held_for--;
	} else {
		rig->hold_next = true;
		stress->held_for = 1 + test_random(&stress->seed, 6);
	}
	assert_int_equal(loop_dispatch(rig->loop, pool_pending(rig->pool) > 1
							  ? clock_now_ns() + NS_PER_MS
							  : 0),
			 0);
	terrain_rig_update(rig);
	compare_meshes(stress, false);
	assert_true(terrain_stats(rig->terrain).flight_bytes <= TERRAIN_FLIGHT_BYTES);
}

/* Hides dirt, sets the light by the refreshed value, and adds a quad on the owner thread. */
static void add_probe(struct probes *probes)
{
	probe_begin(probes, "a", "cutaway");
	struct probe_step hide = {
		VOX_HOOK_VISIBILITY, VOX_OP_HIDE_SET, .everywhere = 1,
		.argument_from = probe_text(probes, VOX_HOOK_SETUP, VOX_OP_STATE_SET, "dirt")};
	probe_add(probes, hide, nullptr, 0);
	struct probe_step light = {VOX_HOOK_VISIBILITY, VOX_OP_SET_SECTION, .everywhere = 1,
				   .patch = INPUT_WORD(vox_section, value),
				   .patch_offset =
					   offsetof(struct vox_section_visibility, min_sky_light)};
	probe_add(probes, light, nullptr, sizeof(struct vox_section_visibility));
	struct vox_quad quad = probe_quad(1, 1, 1);
	probe_add(probes, (struct probe_step){VOX_HOOK_GEOMETRY, VOX_OP_ADD_QUADS, .everywhere = 1},
		  &quad, sizeof(quad));
	probe_refresh(probes, VOX_REFRESH_VISIBILITY);
}

static void nothing_stale_is_ever_uploaded(void **state)
{
	struct probes *probes = *state;
	probes_add_path(probes, probes_built(probes, "examples/cutaway"));
	probes_add_path(probes, probes_built(probes, "examples/autumn"));
	probes_add_path(probes, probes_built(probes, "examples/borders"));
	probes_set(probes, "cutaway.height=20");
	probes_set(probes, "cutaway.light=0");
	add_probe(probes);
	probes_load(probes);
	const char *seed = getenv("STRESS_SEED");
	struct stress stress = {probes, probes->rig, mesher_create(),
				.seed = seed ? strtoull(seed, nullptr, 10) : 4};
	assert_non_null(stress.mesher);

	for (uint32_t step = 0; step < STEPS; step++) {
		change_something(&stress, step);
		work(&stress);
	}
	release_job(&stress);
	terrain_rig_settle(stress.rig);
	compare_meshes(&stress, true);
	terrain_rig_assert_fresh(stress.rig);

	struct terrain_stats stats = terrain_stats(stress.rig->terrain);
	print_message("%u comparisons, %lu stale\n", stress.comparisons, stats.stale);
	assert_true(stats.stale > 0 && stress.comparisons > STEPS / 4);
	assert_true(stats.flight_peak_bytes <= TERRAIN_FLIGHT_BYTES && stats.flight_bytes == 0);
	assert_int_equal(test_log_count("mod"), 0);
	mesher_destroy(stress.mesher);
}

int main(void)
{
	const struct CMUnitTest tests[] = {ON_BOTH(nothing_stale_is_ever_uploaded)};
	return test_main(tests);
}
