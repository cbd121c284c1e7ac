#include "tests/support/probes.h"

#include <math.h>
#include <string.h>

#define HOOK VOX_HOOK_GEOMETRY

static const struct section_pos origin = {0, 0, 0};
static const struct block_pos cube = {5, 5, 5};

/* Every row runs with the listener on the owner thread, and then on workers. */
#define ROW(name)                                                                                  \
	static void name##_with(struct probes *probes, uint32_t flags);                            \
	static void name(void **state)                                                             \
	{                                                                                          \
		const char *kind = ((struct probes *)*state)->kind;                                \
		name##_with(*state, 0);                                                            \
		probes_close(state);                                                               \
		*state = (void *)kind;                                                             \
		probes_open(state);                                                                \
		name##_with(*state, VOX_WORKER_SAFE);                                              \
	}                                                                                          \
	static void name##_with(struct probes *probes, uint32_t flags)

static void add(struct probes *probes, struct vox_quad quad)
{
	probe_send(probes, HOOK, VOX_OP_ADD_QUADS, &quad, sizeof(quad));
}

/* The mod "a" adds one quad to section 0,0,0, and logs 0 each time. */
static struct terrain_rig *load_one_quad(struct probes *probes, uint32_t flags, const char *state)
{
	probe_begin(probes, "a", nullptr)->flags = flags;
	add(probes, probe_quad(1, 1, 1));
	probe_report(probes, HOOK, INPUT_WORD(vox_section, y));
	probes_load(probes);
	terrain_rig_put(probes->rig, cube, state);
	return probes->rig;
}

static uint32_t settled_faces(struct terrain_rig *rig)
{
	terrain_rig_settle(rig);
	return (uint32_t)terrain_rig_all_faces(rig);
}

static uint32_t faces_of(struct probes *probes, const char *state)
{
	probes_load(probes);
	terrain_rig_put(probes->rig, cube, state);
	return settled_faces(probes->rig);
}

ROW(row_G1_empty_section_through_remeshes)
{
	struct terrain_rig *rig = load_one_quad(probes, flags, nullptr);
	for (uint64_t build = 1; build <= 4; build++) {
		assert_int_equal(settled_faces(rig), 1);
		assert_int_equal(rig->uploads, build);
		terrain_raise(rig->terrain, EPOCH_TINT);
	}
}

ROW(row_G2_one_callback_a_compilation)
{
	struct terrain_rig *rig = load_one_quad(probes, flags, "stone");
	assert_int_equal(settled_faces(rig), 7);
	assert_int_equal(probe_saw("a", 0), 1);
	terrain_rig_write(rig, cube, "dirt");
	assert_int_equal(settled_faces(rig), 7);
	assert_int_equal(probe_saw("a", 0), 2);
}

ROW(row_G3_unload_then_late_completion)
{
	struct terrain_rig *rig = load_one_quad(probes, flags, nullptr);
	terrain_rig_hold_job(rig);
	world_drop_column(rig->world, (struct column_pos){0, 0});
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(rig->uploads, 0);
	assert_int_equal(rig->meshes.count, 0);
	assert_int_equal(terrain_stats(rig->terrain).flight_bytes, 0);
}

ROW(row_G4_old_resources_end_last)
{
	struct terrain_rig *rig = load_one_quad(probes, flags, nullptr);
	terrain_rig_hold_job(rig);
	terrain_rig_reload(rig, nullptr);
	terrain_rig_settle_others(rig);
	assert_int_equal(rig->uploads, 1);
	terrain_rig_release_job(rig);
	assert_int_equal(settled_faces(rig), 1);
	assert_int_equal(rig->uploads, 1);
}

ROW(row_G5_new_lifetime)
{
	struct terrain_rig *rig = load_one_quad(probes, flags, "stone");
	terrain_rig_hold_job(rig);
	world_drop_column(rig->world, (struct column_pos){0, 0});
	terrain_rig_put(rig, cube, nullptr);
	terrain_rig_release_job(rig);
	pool_wait(rig->pool);
	assert_int_equal(settled_faces(rig), 1);
	assert_int_equal(rig->uploads, 1);
}

ROW(row_G6_hidden_section)
{
	struct vox_section_visibility hide = {.tag = VOX_HIDE_TERRAIN};
	probe_begin(probes, "hider", nullptr);
	probe_send(probes, VOX_HOOK_VISIBILITY, VOX_OP_SET_SECTION, &hide, sizeof(hide));
	probe_report(probes, VOX_HOOK_VISIBILITY, INPUT_WORD(vox_section, y));
	assert_int_equal(settled_faces(load_one_quad(probes, flags, "stone")), 0);
	assert_int_equal(probe_saw("hider", 0), 1);
}

static void assert_refused(struct probes *probes, const char *message)
{
	assert_int_equal(faces_of(probes, "stone"), 6);
	assert_int_equal(test_log_count(message), 1);
	assert_int_equal(test_log_count("mod a: add_section_geometry"), 1);
	probes_clear(probes);
}

#define AT(member) offsetof(struct vox_quad, member)

ROW(row_G7_bad_value_refuses_the_batch)
{
	static const struct {
		size_t offset;
		float value; /* or for the fields after the floats, a byte */
		const char *message;
	} cases[] = {
		{AT(corner[2].x), NAN, "corner[2].x of vox_quad is out of range (nan)"},
		{AT(corner[0].v), INFINITY, "corner[0].v"},
		{AT(corner[1].u), 65537, "corner[1].u"},
		{AT(corner[3].y), -0.5f, "outside 0 to 16"},
		{AT(corner[3].z), 16.01f, "corner[3].z"},
		{AT(normal[1]), 1.01f, "normal"},
		{AT(color[3]), 1.01f, "color"},
		{AT(texture), 9, "texture of vox_quad is unknown or stale"},
		{AT(material), 3, "material"},
		{AT(attachment), 3, "attachment"},
		{AT(face), 6, "face"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct vox_quad quad = probe_quad(1, 1, 1);
		uint8_t *field = (uint8_t *)&quad + cases[i].offset;
		if (cases[i].offset < AT(texture)) {
			memcpy(field, &cases[i].value, sizeof(float));
		} else {
			*field = (uint8_t)cases[i].value;
		}
		probe_begin(probes, "a", nullptr)->flags = flags;
		add(probes, probe_quad(2, 2, 2));
		add(probes, quad);
		assert_refused(probes, cases[i].message);
	}
	for (uint32_t op = PROBE_PANIC; op <= PROBE_TRAP; op++) {
		probe_begin(probes, "a", nullptr)->flags = flags;
		add(probes, probe_quad(2, 2, 2));
		probe_send(probes, HOOK, op, nullptr, 0);
		assert_refused(probes, "listener is off");
	}
}

ROW(row_G7_quad_limit)
{
	struct vox_quad quads[256];
	for (size_t i = 0; i < ARRAY_LEN(quads); i++) {
		quads[i] = probe_quad(1, (float)i / 16, 1);
	}
	struct probe_step many = {HOOK, VOX_OP_ADD_QUADS,
				  .repeat = VOX_MAX_SECTION_QUADS / 256 - 1};
	probe_begin(probes, "a", nullptr)->flags = flags;
	probe_add(probes, many, quads, sizeof(quads));
	assert_int_equal(faces_of(probes, "stone"), 6 + VOX_MAX_SECTION_QUADS);
	add(probes, quads[0]);
	assert_refused(probes, "more than 262144 quads");
}

ROW(attached_quads_follow_their_cell)
{
	struct vox_quad quads[] = {probe_quad(0, 1, 0), probe_quad(0, 0.5f, 0),
				   probe_quad(5, 6, 5)};
	for (uint8_t i = 0; i < 2; i++) {
		quads[i].attachment = i ? VOX_ATTACH_CELL : VOX_ATTACH_FACE;
		quads[i].face = VOX_UP;
		quads[i].x = quads[i].y = quads[i].z = 5;
	}
	probe_begin(probes, "a", nullptr)->flags = flags;
	probe_send(probes, HOOK, VOX_OP_ADD_QUADS, quads, sizeof(quads));
	assert_int_equal(faces_of(probes, "stone"), 6 + 3);
	terrain_rig_write(probes->rig, (struct block_pos){5, 6, 5}, "stone");
	assert_int_equal(settled_faces(probes->rig), 10 + 2);

	probe_begin(probes, "hider", nullptr);
	struct vox_cell_visibility hide = {.x = 5, .y = 5, .z = 5};
	probe_send(probes, VOX_HOOK_VISIBILITY, VOX_OP_SET_CELLS, &hide, sizeof(hide));
	assert_int_equal(faces_of(probes, "stone"), 1);
}

static void add_textured(struct probes *probes, struct probe_word texture)
{
	struct vox_quad quad = probe_quad(1.25f, 2, 3);
	quad.material = VOX_TRANSLUCENT;
	quad.color[3] = 0.5f;
	struct probe_step step = {HOOK, VOX_OP_ADD_QUADS, .patch = texture,
				  .patch_offset = AT(texture)};
	probe_add(probes, step, &quad, sizeof(quad));
}

ROW(row_G8_kinds_give_the_same_vertices)
{
	const char *name = "minecraft:block/dirt";
	probe_begin(probes, "a", nullptr)->flags = flags;
	add_textured(probes, probe_text(probes, VOX_HOOK_SETUP, VOX_OP_TEXTURE, name));
	assert_int_equal(faces_of(probes, nullptr), 1);

	/* Each kind is held to the same exact values. */
	const struct mesh *mesh = terrain_rig_mesh(probes->rig, origin);
	const struct quad_shape *shape = &mesh->shapes[0];
	struct vox_quad sent = probe_quad(1.25f, 2, 3);
	uint32_t cell = mesh->quads[0].place & 4095;
	assert_int_equal(mesh->translucent_count, 1);
	assert_int_equal(shape->sprite, pack_sprite(probes->rig->pack, name));
	assert_int_equal(shape->color, 0x80ffffff);
	for (int i = 0; i < 4; i++) {
		struct vox_vertex got = {shape->corner[i].x + (float)(cell & 15),
					 shape->corner[i].y + (float)(cell >> 8),
					 shape->corner[i].z + (float)(cell >> 4 & 15),
					 shape->corner[i].u, shape->v[i]};
		assert_memory_equal(&got, &sent.corner[i], sizeof(got));
	}
}

static void row_G9_no_listeners(void **state)
{
	struct probes *probes = *state;
	struct terrain_rig *plain = terrain_rig_create();
	terrain_rig_put(plain, cube, "stone");
	terrain_rig_settle(plain);

	probe_begin(probes, "a", nullptr);
	probe_send(probes, VOX_HOOK_VISIBILITY, PROBE_NOTHING, nullptr, 0);
	faces_of(probes, "stone");
	uint64_t calls = mod_host_call_count(probes->host);
	assert_null(terrain_hooks(probes->rig->terrain)->lease);
	terrain_raise(probes->rig->terrain, EPOCH_TINT);
	terrain_rig_settle(probes->rig);
	assert_int_equal(mod_host_call_count(probes->host), calls);
	assert_meshes_equal(terrain_rig_mesh(probes->rig, origin), terrain_rig_mesh(plain, origin));
	terrain_rig_destroy(plain);
}

static void texture_keys_end_with_their_resources(void **state)
{
	struct probes *probes = *state;
	const char *name = "minecraft:block/dirt";
	probe_begin(probes, "lasting", nullptr);
	add_textured(probes, probe_text(probes, VOX_HOOK_SETUP, VOX_OP_TEXTURE, name));
	probe_begin(probes, "a", nullptr);
	struct probe_step keep = {VOX_HOOK_EXTRACT, VOX_OP_TEXTURE, .keeps = 1};
	add_textured(probes, probe_add(probes, keep, name, strlen(name)));
	probes_load(probes);
	probes_extract(probes, 1, nullptr);
	terrain_rig_put(probes->rig, cube, nullptr);
	assert_int_equal(settled_faces(probes->rig), 2);

	terrain_rig_reload(probes->rig, nullptr);
	assert_int_equal(settled_faces(probes->rig), 1);
	assert_int_equal(test_log_count("mod a: add_section_geometry: texture"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_G1_empty_section_through_remeshes),
		ON_BOTH(row_G2_one_callback_a_compilation),
		ON_BOTH(row_G3_unload_then_late_completion),
		ON_BOTH(row_G4_old_resources_end_last),
		ON_BOTH(row_G5_new_lifetime),
		ON_BOTH(row_G6_hidden_section),
		ON_BOTH(row_G7_bad_value_refuses_the_batch),
		ON_BOTH(row_G7_quad_limit),
		ON_BOTH(row_G8_kinds_give_the_same_vertices),
		ON_BOTH(row_G9_no_listeners),
		ON_BOTH(attached_quads_follow_their_cell),
		ON_BOTH(texture_keys_end_with_their_resources),
	};
	return test_main(tests);
}
