#include "client/far.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/map.h"
#include "mesh/far_paint.h"
#include "tests/support/packs.h"
#include "tests/support/world_rig.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int SEA_LEVEL = 10;
constexpr int64_t PATIENCE_NS = 120 * NS_PER_S;

/* A published quad, in blocks. */
struct rectangle {
	double low[3], high[3];
	enum face facing;
	uint32_t color, sky, block;
	bool water;
};

struct published {
	struct section_pos pos;
	uint32_t level, count;
	struct rectangle rectangles[];
};

struct rig {
	struct world_rig world;
	struct terrain *terrain;
	struct far *far;
	struct view view;
	struct map published;
	uint64_t quads, uploads;
};

static struct rectangle rectangle_of(const struct rig *rig, const struct published *at,
				     const struct mesh *mesh, uint32_t index)
{
	struct quad quad = mesh->quads[index];
	const struct quad_shape *shape =
		pack_shape(rig->world.options.pack, quad.place >> 29 << 16 | (quad.look & 0xffff));
	uint64_t light = mesh->shades[quad.look >> 16].light;
	struct quad_paint paint = mesh->shades[light >> 48].paint;
	struct rectangle out = {.facing = shape->light_face,
				.color = paint.tint,
				.sky = (uint32_t)(light & 63) / 4,
				.block = (uint32_t)(light >> 6 & 63) / 4,
				.water = index >= mesh->quad_count - mesh->translucent_count};
	double base[3] = {at->pos.x * 16.0 + (quad.place & 15),
			  at->pos.y * 16.0 + (quad.place >> 8 & 15) + paint.offset[1] / 256.0,
			  at->pos.z * 16.0 + (quad.place >> 4 & 15)};
	double more[3] = {};
	more[out.facing >= FACE_WEST ? 2 : 0] = quad.place >> 12 & 15;
	more[out.facing <= FACE_UP ? 2 : 1] = quad.place >> 16 & 15;
	for (int axis = 0; axis < 3; axis++) {
		double a = (&shape->corner[0].x)[axis];
		double b = (&shape->corner[2].x)[axis];
		out.low[axis] = ldexp(base[axis] + MIN(a, b), (int)at->level);
		out.high[axis] = ldexp(base[axis] + MAX(a, b) + more[axis], (int)at->level);
	}
	return out;
}

static uint64_t key_of(struct section_pos pos, uint32_t level)
{
	return section_key(pos) ^ (uint64_t)level << 12;
}

static int publish(void *user, struct section_pos pos, uint32_t level, const struct mesh *mesh)
{
	struct rig *rig = user;
	struct published *kept =
		malloc(sizeof(*kept) + mesh->quad_count * sizeof(struct rectangle));
	assert_null(map_get(&rig->published, key_of(pos, level)));
	if (!kept || map_put(&rig->published, key_of(pos, level), kept) < 0) {
		free(kept);
		return -1;
	}
	*kept = (struct published){pos, level, mesh->quad_count};
	for (uint32_t i = 0; i < mesh->quad_count; i++) {
		kept->rectangles[i] = rectangle_of(rig, kept, mesh, i);
	}
	rig->quads += kept->count;
	rig->uploads++;
	return 0;
}

static void retract(void *user, struct section_pos pos, uint32_t level)
{
	struct rig *rig = user;
	struct published *kept = map_remove(&rig->published, key_of(pos, level));
	assert_non_null(kept);
	rig->quads -= kept->count;
	free(kept);
}

static void look_from(struct rig *rig, double x, double z, uint32_t far_distance)
{
	view_init(&rig->view, &(struct camera){x, 80, z, 0, 0, 70}, (struct rect){0, 0, 160, 90}, 2,
		  far_distance);
}

/* Over a save, or else over a generator. The terrain is never updated: it only holds the hooks. */
static void open_rig(struct rig *rig, const char *save,
		     const struct column *(*generate)(struct states *, struct column_pos))
{
	*rig = (struct rig){};
	world_rig_init(&rig->world, save, RIG_FOLLOWS);
	struct world_options *options = &rig->world.options;
	options->generate = generate;
	world_rig_open(&rig->world);
	rig->terrain = terrain_create(&(struct terrain_options){
		.world = rig->world.world, .pool = options->pool, .pack = options->pack});
	rig->far =
		far_create(&(struct far_options){options, rig->terrain, {publish, retract, rig}});
	assert_non_null(rig->far);
}

static void close_rig(struct rig *rig)
{
	far_destroy(rig->far);
	assert_int_equal(rig->published.count, 0);
	map_finish(&rig->published);
	terrain_destroy(rig->terrain);
	world_rig_finish(&rig->world);
}

/* One frame that is already late. True when the view is complete. */
static bool step(struct rig *rig)
{
	bool more = far_update(rig->far, &rig->view, 1, 0);
	if (far_complete(rig->far)) {
		return true;
	}
	loop_dispatch(rig->world.options.loop, more ? 0 : clock_now_ns() + 100 * NS_PER_MS);
	return false;
}

static void settle(struct rig *rig)
{
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; !step(rig);) {
		assert_true(clock_now_ns() < end_ns);
	}
}

/* The first quad on a ray, from either side; nullptr if there is none. */
static const struct rectangle *cast(const struct rig *rig, const double from[3],
				    const double along[3], bool through_water)
{
	const struct rectangle *first = nullptr;
	double nearest = INFINITY;
	for (size_t i = 0; i < rig->published.capacity; i++) {
		const struct published *mesh = rig->published.entries[i].value;
		double side = mesh ? ldexp(16, (int)mesh->level) : 0;
		if (!mesh || fabs((mesh->pos.x + 0.5) * side - from[0]) > side + 64 ||
		    fabs((mesh->pos.z + 0.5) * side - from[2]) > side + 64) {
			continue;
		}
		for (const struct rectangle *r = mesh->rectangles;
		     r < mesh->rectangles + mesh->count; r++) {
			int axis = r->facing <= FACE_UP ? 1 : r->facing <= FACE_SOUTH ? 2 : 0;
			double t = (r->low[axis] - from[axis]) / along[axis];
			/* Of two walls back to back, the one that faces the ray is met. */
			t -= face_step(r->facing)[axis] * along[axis] < 0 ? 1e-7 : 0;
			bool hit = t > 0 && t < nearest && !(r->water && through_water);
			for (int other = (axis + 1) % 3; hit && other != axis;
			     other = (other + 1) % 3) {
				double at = from[other] + t * along[other];
				hit = at >= r->low[other] && at <= r->high[other];
			}
			first = hit ? r : first;
			nearest = hit ? t : nearest;
		}
	}
	return first;
}

static const struct rectangle *top_at(const struct rig *rig, double x, double z, bool through_water)
{
	return cast(rig, (double[]){x + 0.3, 100, z + 0.3}, (double[]){0, -1, 0}, through_water);
}

/* Two sections, with daylight over the ground and darkness in it. */
static const struct column *make_column(struct states *states, struct column_pos pos,
					int32_t (*height)(int32_t x, int32_t z))
{
	state_id ground = (state_id)states_parse(states, "red_concrete");
	state_id water = (state_id)states_parse(states, "water");
	struct column *column = column_create(pos, 0, 2);
	for (int32_t y = 0; column && y < 2; y++) {
		state_id cells[SECTION_CELLS];
		uint8_t sky[SECTION_LIGHT_BYTES] = {};
		for (int32_t i = 0; i < SECTION_LAYER_CELLS; i++) {
			int32_t top = height(pos.x * 16 + (i & 15), pos.z * 16 + (i >> 4));
			for (int32_t cell = i, at = y * 16; cell < SECTION_CELLS;
			     cell += 256, at++) {
				cells[cell] = at < top         ? ground
					      : at < SEA_LEVEL ? water
							       : STATE_AIR;
				sky[cell / 2] |= (uint8_t)(at < top ? 0 : 15 << cell % 2 * 4);
			}
		}
		column->sections[y] =
			section_create(cells, nullptr, (struct section_light){.nibbles = sky},
				       (struct section_light){});
	}
	if (column) {
		column->lit = true;
		column->sky_above = 15;
	}
	return column;
}

/* Land 21 blocks high south of z = 0, and a sea with its floor at 3 to the north. */
static int32_t coast_height([[maybe_unused]] int32_t x, int32_t z)
{
	return z >= 0 ? 21 : 3;
}

static const struct column *coast(struct states *states, struct column_pos pos)
{
	return make_column(states, pos, coast_height);
}

static int32_t crag_height(int32_t x, int32_t z)
{
	uint64_t seed = (uint64_t)((x + 9000) / 5) * 7919 + (uint64_t)((z + 9000) / 7);
	return 1 + (int32_t)test_random(&seed, 30);
}

static const struct column *crags(struct states *states, struct column_pos pos)
{
	return make_column(states, pos, crag_height);
}

/* Only two strips have columns, which keeps a wide view quick. */
static const struct column *coast_strips(struct states *states, struct column_pos pos)
{
	return pos.z >= -2 && pos.z < 2 ? coast(states, pos) : nullptr;
}

static void every_level_keeps_height_colour_and_water(void **)
{
	struct rig rig;
	open_rig(&rig, nullptr, coast_strips);
	look_from(&rig, 0, 0, 200);
	settle(&rig);
	uint32_t red = pack_sprite_mean(
		rig.world.options.pack,
		pack_block(rig.world.options.pack,
			   (state_id)states_parse(rig.world.states, "red_concrete"))
			->particle);
	for (int32_t x = -3100; x < 3100; x += 97) {
		const struct rectangle *land = top_at(&rig, x, 5, false);
		assert_true(land && land->facing == FACE_UP && land->low[1] == 21 &&
			    land->sky == 15);
		for (int shift = 0; shift < 24; shift += 8) {
			assert_true(abs((int)(land->color >> shift & 255) -
					(int)(red >> shift & 255)) <= 8);
		}
		const struct rectangle *sea = top_at(&rig, x, -5, false);
		assert_true(sea && sea->water && fabs(sea->low[1] - (SEA_LEVEL - 1.0 / 9)) < 0.07);
		assert_true(top_at(&rig, x, -5, true)->low[1] == 3);
	}
	look_from(&rig, 0, 0, 0);
	settle(&rig);
	assert_int_equal(rig.published.count, 0);
	close_rig(&rig);
}

static void no_ray_gets_under_the_surface_between_levels(void **)
{
	struct rig rig;
	open_rig(&rig, nullptr, crags);
	look_from(&rig, 0, 0, 42);
	settle(&rig);
	uint64_t seed = 9;
	for (int i = 0; i < 3000; i++) {
		double angle = test_random(&seed, 6283) / 1000.0;
		double distance = 200 + test_random(&seed, 40000) / 100.0;
		double from[3] = {cos(angle) * distance, 31.5, sin(angle) * distance};
		angle = test_random(&seed, 6283) / 1000.0;
		double along[3] = {cos(angle), -0.5, sin(angle)};
		const struct rectangle *hit = cast(&rig, from, along, true);
		assert_non_null(hit);
		const int8_t *normal = face_step(hit->facing);
		assert_true(normal[0] * along[0] + normal[1] * along[1] + normal[2] * along[2] < 0);
	}
	close_rig(&rig);
}

static uint32_t levels_over(const struct rig *rig, struct column_pos pos)
{
	uint32_t count = 0;
	for (uint32_t level = 1; level < 8; level++) {
		struct section_pos section = {pos.x >> level, 21 >> level >> 4, pos.z >> level};
		count += map_get(&rig->published, key_of(section, level)) != nullptr;
	}
	return count;
}

static void levels_swap_with_no_gap_and_no_overlap(void **)
{
	struct rig rig;
	open_rig(&rig, nullptr, coast_strips);
	look_from(&rig, 0, 128, 200);
	settle(&rig);
	uint64_t uploads = rig.uploads;
	for (int32_t frame = 0; frame < 400; frame++) {
		look_from(&rig, 4 * (200 - abs(frame - 200)), 128, 200);
		step(&rig);
		for (int32_t x = -100; x < 150; x++) {
			assert_int_equal(levels_over(&rig, (struct column_pos){x, 0}), 1);
		}
	}
	assert_true(rig.uploads > uploads);
	close_rig(&rig);
}

static void memory_grows_with_the_picture_and_not_the_area(void **)
{
	struct rig rig;
	open_rig(&rig, nullptr, crags);
	uint64_t quads[3];
	for (uint32_t i = 0; i < 3; i++) {
		look_from(&rig, 0, 0, 16U << i);
		settle(&rig);
		quads[i] = rig.quads;
	}
	/* The second ring has four times the area of the first. */
	assert_in_range(quads[2] - quads[1], 1, 2 * (quads[1] - quads[0]));
	look_from(&rig, 1e6, 0, 16);
	settle(&rig);
	assert_in_range(rig.quads, quads[0] / 2, quads[0] * 2);
	close_rig(&rig);
}

struct hiding {
	struct terrain_hooks hooks;
	int32_t above_y;
	struct recipe recipe;
	state_id restyled;
};

static void hide_above(struct terrain_hooks *hooks, const struct neighbourhood *around,
		       struct visibility *out)
{
	int32_t above = CONTAINER_OF(hooks, struct hiding, hooks)->above_y - around->pos.y * 16;
	out->hide_terrain = above <= 0;
	out->by_cell = true;
	out->min_sky = 9;
	for (int32_t cell = 0; cell < SECTION_CELLS; cell++) {
		out->cells[cell] = cell >> 8 < above ? SHOW_ALL : 0;
	}
}

static const struct recipe *recipe_of(struct terrain_hooks *hooks, state_id state)
{
	struct hiding *hiding = CONTAINER_OF(hooks, struct hiding, hooks);
	return state == hiding->restyled ? &hiding->recipe : nullptr;
}

static void mods_hide_far_terrain_too(void **)
{
	struct rig rig;
	open_rig(&rig, nullptr, coast_strips);
	look_from(&rig, 0, 0, 70);
	settle(&rig);
	struct hiding hiding = {.hooks = {.decide = hide_above, .recipe = recipe_of},
				.recipe = {.hidden = true},
				.restyled = (state_id)states_parse(rig.world.states, "water")};
	terrain_set_hooks(rig.terrain, &hiding.hooks);
	for (hiding.above_y = 18; hiding.above_y > 10; hiding.above_y -= 6) {
		terrain_raise(rig.terrain, EPOCH_POLICY);
		assert_false(far_complete(rig.far));
		settle(&rig);
		for (int32_t x = 0; x < 1100; x += 97) {
			assert_true(top_at(&rig, x, 5, false)->low[1] == hiding.above_y);
			assert_int_equal(top_at(&rig, x, 5, false)->sky, 9);
			assert_false(top_at(&rig, x, -5, false)->water);
		}
	}
	/* The hooks go while answers are still to be asked for. */
	terrain_raise(rig.terrain, EPOCH_POLICY);
	for (int i = 0; i < 20; i++) {
		step(&rig);
	}
	terrain_set_hooks(rig.terrain, nullptr);
	settle(&rig);
	assert_true(top_at(&rig, 900, 5, false)->low[1] == 21);
	close_rig(&rig);
}

/* Gives the blocks from `low` to `high`, both included, the same visibility. */
struct masking {
	struct terrain_hooks hooks;
	struct block_pos low, high;
	uint8_t shown;
};

static void mask_box(struct terrain_hooks *hooks, const struct neighbourhood *around,
		     struct visibility *out)
{
	const struct masking *box = CONTAINER_OF(hooks, struct masking, hooks);
	out->by_cell = true;
	out->min_block = 7;
	for (int32_t cell = 0; cell < SECTION_CELLS; cell++) {
		int32_t x = around->pos.x * 16 + (cell & 15);
		int32_t y = around->pos.y * 16 + (cell >> 8);
		int32_t z = around->pos.z * 16 + (cell >> 4 & 15);
		bool inside = x >= box->low.x && x <= box->high.x && y >= box->low.y &&
			      y <= box->high.y && z >= box->low.z && z <= box->high.z;
		out->cells[cell] = inside ? box->shown : SHOW_ALL;
	}
}

static void set_mask(struct rig *rig, struct masking *masking, struct block_pos low,
		     struct block_pos high, uint32_t hidden)
{
	*masking = (struct masking){{.decide = mask_box}, low, high, (uint8_t)~hidden};
	terrain_set_hooks(rig->terrain, &masking->hooks);
	settle(rig);
}

/* The first quad on the way from the sea into the cliff. */
static const struct rectangle *cliff_at(const struct rig *rig, double x)
{
	return cast(rig, (double[]){x + 0.3, 15.5, -5}, (double[]){0, 0, 1}, false);
}

static void masks_take_single_faces_from_far_terrain(void **)
{
	struct rig rig;
	struct masking masking;
	open_rig(&rig, nullptr, coast_strips);
	look_from(&rig, 0, 0, 70);
	const int32_t end = 1100;

	/* Only the cliff's own blocks are masked, which are few of a coarse cell's. */
	set_mask(&rig, &masking, (struct block_pos){0, 0, 0}, (struct block_pos){end, 31, 0},
		 1 << FACE_NORTH);
	for (int32_t x = 20; x < end; x += 97) {
		assert_true(cliff_at(&rig, -x)->low[2] == 0);
		assert_true(cliff_at(&rig, x)->low[2] > 0);
		assert_true(top_at(&rig, x, 0, false)->low[1] == 21);
	}

	/* The top layer of the land and of the sea. */
	for (int32_t y = SEA_LEVEL - 1; y <= 20; y += 21 - SEA_LEVEL) {
		set_mask(&rig, &masking, (struct block_pos){0, y, -32},
			 (struct block_pos){end, y, 32}, 1 << FACE_UP);
		for (int32_t x = 20; x < end; x += 97) {
			assert_true(top_at(&rig, x, -5, false)->water == (y == 20));
			/* A face that is masked hides no other: here, the underside of the next
			 * layer. */
			const struct rectangle *hit = cast(&rig, (double[]){x + 0.3, 20.5, 5.3},
							   (double[]){0, -1, 0}, false);
			assert_true(y == 20 ? !hit && !top_at(&rig, x, 5, false)
					    : hit && hit->facing == FACE_DOWN &&
						      hit->low[1] == SEA_LEVEL && hit->block == 7);
			assert_true(cliff_at(&rig, x)->low[2] == 0);
		}
	}
	close_rig(&rig);
}

static const char *wet_leaves(void *, struct block_pos pos)
{
	return pos.y < 4 ? "minecraft:oak_leaves[waterlogged=true]" : nullptr;
}

static void a_hidden_model_leaves_its_water(void **)
{
	struct test_chunk chunk = {.block = wet_leaves, .section_count = 1};
	struct rig rig;
	struct masking masking;
	open_rig(&rig, test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){0, 0}),
		 nullptr);
	look_from(&rig, 0, 100, 12);
	set_mask(&rig, &masking, (struct block_pos){}, (struct block_pos){7, 15, 15}, SHOW_MODEL);
	assert_true(top_at(&rig, 2, 2, false)->water);
	assert_false(top_at(&rig, 12, 2, false)->water);
	close_rig(&rig);
}

/* Stone to the height at `user`, with a lamp on it. */
static const char *plateau(void *user, struct block_pos pos)
{
	if (pos.y == *(int32_t *)user) {
		return pos.x == 0 && pos.z == 0 ? "minecraft:lantern" : nullptr;
	}
	return pos.y < *(int32_t *)user ? "minecraft:stone" : nullptr;
}

/* Dirt between two layers of stone, and a low cave under them. */
static const char *strata(void *, struct block_pos pos)
{
	return pos.y > 12 || pos.y == 2 ? nullptr
	       : pos.y == 8             ? "minecraft:dirt"
					: "minecraft:stone";
}

static void caves_are_left_out_unless_a_mod_lays_them_open(void **)
{
	struct test_chunk unlit = {.block = strata, .section_count = 1};
	struct rig rig;
	open_rig(&rig, test_save(&unlit, (struct column_pos){0, 0}, (struct column_pos){0, 0}),
		 nullptr);
	look_from(&rig, 0, 100, 12);
	settle(&rig);
	const double inside[3] = {8.3, 10, 8.3};
	const double down[3] = {0, -1, 0};
	assert_null(cast(&rig, inside, down, false));

	struct hiding hiding = {.hooks.recipe = recipe_of,
				.recipe = {.hidden = true},
				.restyled = (state_id)states_parse(rig.world.states, "dirt")};
	terrain_set_hooks(rig.terrain, &hiding.hooks);
	settle(&rig);
	assert_true(cast(&rig, inside, down, false)->low[1] == 9);
	close_rig(&rig);
}

static void follows_saves_and_outlasts_torn_ones(void **)
{
	int32_t height = 8;
	struct test_chunk unlit = {.block = plateau, .user = &height, .section_count = 1};
	const char *save = test_save(&unlit, (struct column_pos){0, 0}, (struct column_pos){7, 0});
	struct rig rig;
	open_rig(&rig, save, nullptr);
	look_from(&rig, 0, 100, 12);
	settle(&rig);
	assert_true(top_at(&rig, 2, 2, false)->block > 8);
	assert_int_equal(top_at(&rig, 40, 2, false)->sky, 15);

	height = 12;
	uint64_t uploads = rig.uploads;
	struct column_pos saved = {6, 0};
	struct test_place place = test_chunk_put(rig.world.options.region_folder, &unlit, saved);
	test_patch(place.path, place.span.offset + 20, "torn", 4);
	world_rig_run(&rig.world, 700);
	settle(&rig);
	assert_int_equal(rig.uploads, uploads);
	assert_int_equal(test_log_count("far terrain lacks"), 0);

	test_chunk_put(rig.world.options.region_folder, &unlit, saved);
	for (int i = 0; i < 600 && rig.uploads == uploads; i++) {
		world_rig_run(&rig.world, 50);
		settle(&rig);
	}
	assert_true(top_at(&rig, 100, 2, false)->low[1] == 12);
	assert_int_equal(rig.uploads, uploads + 2); /* the sections of one patch */

	for (int64_t nth = 1; nth < 60; nth++) {
		far_set_pack(rig.far, rig.world.options.pack);
		alloc_fail_nth(nth);
		settle(&rig);
		alloc_fail_nth(0);
	}
	assert_int_equal(test_log_count("out of memory for far terrain"), 1);
	close_rig(&rig);
}

static void set_blocks_show_until_their_chunk_is_unloaded(void **)
{
	int32_t height = 8;
	struct test_chunk chunk = {.block = plateau, .user = &height, .section_count = 1};
	struct rig rig;
	open_rig(&rig, test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){7, 0}),
		 nullptr);
	world_rig_settle(&rig.world, (struct column_pos){3, 0}, 2);
	look_from(&rig, 0, 100, 12);
	settle(&rig);
	state_id lamp = (state_id)states_parse(rig.world.states, "glowstone");
	for (int32_t y = 8; y < 10; y++) {
		for (int32_t x = 62; x < 64; x++) {
			assert_int_equal(
				world_set_block(rig.world.world, (struct block_pos){x, y, 4}, lamp),
				0);
		}
		assert_false(far_complete(rig.far));
		settle(&rig);
		assert_true(top_at(&rig, 62, 4, false)->low[1] == y + 1);
		assert_true(top_at(&rig, 64, 4, false)->block > 8); /* in the next patch */
	}
	world_rig_settle(&rig.world, (struct column_pos){100, 0}, 2);
	settle(&rig);
	assert_true(top_at(&rig, 62, 4, false)->low[1] == 8);
	assert_int_equal(top_at(&rig, 64, 4, false)->block, 0);
	close_rig(&rig);
}

static void damage_that_only_far_terrain_meets_is_reported_once(void **)
{
	int32_t height = 8;
	struct test_chunk chunk = {.block = plateau, .user = &height, .section_count = 1};
	const char *save = test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){7, 0});
	struct test_place place =
		test_chunk_put(test_format("%s/region", save), &chunk, (struct column_pos){7, 0});
	test_patch(place.path, place.span.offset + 20, "junk", 4);
	struct rig rig;
	open_rig(&rig, save, nullptr);
	look_from(&rig, 0, 100, 12);
	settle(&rig);
	assert_true(top_at(&rig, 100, 2, false)->low[1] == 8);
	assert_int_equal(test_log_count("r.0.0.mca: far terrain lacks chunk 7,0: its zlib data"),
			 1);
	close_rig(&rig);
}

static _Atomic off64_t bad_offset = -1;
static _Atomic int32_t sound_reads; /* of that offset, before it begins to fail */

/* Takes the place of the library's own in this program. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	errno = offset == bad_offset && sound_reads-- <= 0 ? EIO : 0;
	return errno ? -1 : syscall(SYS_pread64, fd, buffer, size, offset);
}

static void await_height(struct rig *rig, double x, double height)
{
	int64_t end_ns = clock_now_ns() + PATIENCE_NS;
	while (!top_at(rig, x, 2, false) || top_at(rig, x, 2, false)->low[1] != height) {
		assert_true(clock_now_ns() < end_ns);
		world_rig_run(&rig->world, 20);
		settle(rig);
	}
}

/* Nothing writes the file meanwhile, so only trying again can find that the disk is back. */
static void recovers_when_the_disk_does(void **)
{
	int32_t height = 8;
	struct test_chunk chunk = {.block = plateau, .user = &height, .section_count = 1};
	const char *save = test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){0, 0});
	const char *folder = test_format("%s/region", save);
	struct test_place place = test_chunk_put(folder, &chunk, (struct column_pos){4, 0});
	const struct {
		off64_t offset;
		int32_t sound_reads;
	} faults[] = {{0, 0}, {(off64_t)place.span.offset, 0}, {(off64_t)place.span.offset, 1}};
	for (size_t i = 0; i < ARRAY_LEN(faults); i++) {
		struct rig rig;
		open_rig(&rig, save, nullptr);
		sound_reads = faults[i].sound_reads;
		bad_offset = faults[i].offset;
		/* From here only one patch is in range, so the sound read is for its digest. */
		look_from(&rig, 120, 0, 3);
		settle(&rig);
		assert_null(top_at(&rig, 70, 2, false));
		assert_int_equal(test_log_count("Input/output error"), 1);
		test_log_clear();
		bad_offset = -1;
		await_height(&rig, 70, 8);
		close_rig(&rig);
	}
}

static void a_save_that_cannot_be_read_leaves_what_is_shown(void **)
{
	int32_t height = 8;
	struct test_chunk chunk = {.block = plateau, .user = &height, .section_count = 1};
	struct rig rig;
	open_rig(&rig, test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){0, 0}),
		 nullptr);
	look_from(&rig, 0, 100, 12);
	settle(&rig);
	height = 12;
	test_chunk_put(rig.world.options.region_folder, &chunk, (struct column_pos){0, 0});
	sound_reads = 0;
	bad_offset = 0;
	for (int64_t end_ns = clock_now_ns() + PATIENCE_NS; sound_reads == 0;) {
		assert_true(clock_now_ns() < end_ns);
		world_rig_run(&rig.world, 20);
		settle(&rig);
	}
	assert_true(top_at(&rig, 2, 2, false)->low[1] == 8);
	bad_offset = -1;
	await_height(&rig, 2, 12);
	close_rig(&rig);
}

static void a_huge_mushroom_has_the_colour_of_its_skin(void **)
{
	struct pack *pack = test_pack_open(test_fixture("client.jar"), nullptr);
	int32_t wall =
		states_parse(pack_states(pack),
			     "red_mushroom_block[up=false,east=false,west=false,south=false]");
	uint32_t side = far_look_of_state(pack, (state_id)wall).side.plain;
	uint32_t skin = test_pack_color(pack, "minecraft:block/red_mushroom_block");
	assert_true(abs((int)(side >> 8 & 255) - (int)(skin >> 16 & 255)) <= 1);
	test_pack_close(pack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_level_keeps_height_colour_and_water),
		cmocka_unit_test(no_ray_gets_under_the_surface_between_levels),
		cmocka_unit_test(levels_swap_with_no_gap_and_no_overlap),
		cmocka_unit_test(memory_grows_with_the_picture_and_not_the_area),
		cmocka_unit_test(mods_hide_far_terrain_too),
		cmocka_unit_test(masks_take_single_faces_from_far_terrain),
		cmocka_unit_test(a_hidden_model_leaves_its_water),
		cmocka_unit_test(caves_are_left_out_unless_a_mod_lays_them_open),
		cmocka_unit_test(follows_saves_and_outlasts_torn_ones),
		cmocka_unit_test(set_blocks_show_until_their_chunk_is_unloaded),
		cmocka_unit_test(damage_that_only_far_terrain_meets_is_reported_once),
		cmocka_unit_test(recovers_when_the_disk_does),
		cmocka_unit_test(a_save_that_cannot_be_read_leaves_what_is_shown),
		cmocka_unit_test(a_huge_mushroom_has_the_colour_of_its_skin),
	};
	return test_main(tests);
}
