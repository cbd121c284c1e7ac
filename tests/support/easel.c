#include "tests/support/easel.h"

#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

int easel_open(void **state)
{
	struct easel *easel = *state = calloc(1, sizeof(*easel));
	assert_non_null(easel);
	easel->states = states_create();
	assert_int_equal(pack_open(&easel->pack, easel->states, &(struct pack_options){}), 0);
	assert_int_equal(gpu_create(&easel->gpu, nullptr), 0);
	easel->target = target_create(easel->gpu, nullptr);
	assert_int_equal(target_recreate(easel->target,
					 &(struct target_request){.width = 64, .height = 48},
					 nullptr),
			 0);
	struct renderer_options options = {.connectivity = true, .occlusion = true};
	assert_int_equal(renderer_create(&easel->renderer, easel->gpu, easel->pack, &options), 0);
	easel->readback = readback_create();

	easel->camera = (struct camera){8, 8, 15, .yaw = 180, .fov = 70};
	easel->packet.pack = easel->pack;
	easel->packet.identity.resource_generation = pack_generation(easel->pack);
	easel->packet.atmosphere = (struct atmosphere){
		.edge_fog_start = 1e6F, .haze_start = 1e6F, .face_shade = {1, 1, 1, 1, 1, 1}};
	memset(easel->packet.atmosphere.lightmap, 0xff, sizeof(easel->packet.atmosphere.lightmap));
	return 0;
}

int easel_close(void **state)
{
	struct easel *easel = *state;
	draw_list_finish(&easel->packet.draws);
	readback_destroy(easel->readback);
	renderer_destroy(easel->renderer);
	target_destroy(easel->target);
	gpu_destroy(easel->gpu);
	pack_release(easel->pack);
	states_destroy(easel->states);
	free(easel);
	return 0;
}

static uint32_t south_shape(struct pack *pack)
{
	struct quad_shape shape = {
		.corner = {{0, 0, 1, 0}, {1, 0, 1, 1}, {1, 1, 1, 1}, {0, 1, 1, 0}},
		.v = {1, 1, 0, 0},
		.overlay = SPRITE_NONE,
		.light_face = FACE_SOUTH,
		.shade_face = FACE_SOUTH,
		.color = UINT32_MAX};
	int32_t index = pack_add_shape(pack, &shape);
	assert_in_range(index, 0, UINT16_MAX);
	return (uint32_t)index;
}

void easel_publish(struct easel *easel, struct section_pos pos, enum layer layer,
		   const struct easel_square *squares, uint32_t count)
{
	uint32_t quad_texels = (count + 1) / 2;
	union quad_shade(*texels)[2] = calloc(quad_texels + count, sizeof(*texels));
	struct quad *quads = (struct quad *)texels;
	float (*centres)[3] = calloc(count, sizeof(*centres));
	struct cluster *clusters = calloc(count, sizeof(*clusters));
	uint32_t shape = south_shape(easel->pack);
	for (uint32_t i = 0; i < count; i++) {
		struct easel_square square = squares[i];
		quads[i] = (struct quad){square.y << 8 | square.z << 4 | square.x,
					 shape | 2 * i << 16};
		texels[quad_texels + i][0].light = shade_painted(0, 2 * i + 1);
		texels[quad_texels + i][1].paint.tint = square.color;
		centres[i][0] = (float)square.x + 0.5F;
		centres[i][1] = (float)square.y + 0.5F;
		centres[i][2] = (float)square.z + 1;
		clusters[i / CLUSTER_QUADS] = (struct cluster){i - i % CLUSTER_QUADS,
							       (uint8_t)(i % CLUSTER_QUADS + 1),
							       (uint8_t)layer,
							       FACE_SOUTH,
							       {},
							       {16, 16, 16}};
	}
	bool translucent = layer == LAYER_TRANSLUCENT;
	struct mesh mesh = {.texels = texels,
			    .texel_count = quad_texels + count,
			    .quad_count = count,
			    .shade_count = 2 * count,
			    .clusters = clusters,
			    .cluster_count =
				    translucent ? 0 : (count + CLUSTER_QUADS - 1) / CLUSTER_QUADS,
			    .translucent_count = translucent ? count : 0,
			    .centres = (const float (*)[3])centres,
			    .needs_sorting = translucent,
			    .face_count = count,
			    .connectivity = CONNECTIVITY_OPEN};
	assert_int_equal(renderer_publish(easel->renderer, pos, 0, &mesh), 0);
	free(texels);
	free(centres);
	free(clusters);
}

void easel_draw(struct easel *easel)
{
	const struct target_descriptor *target = target_descriptor(easel->target);
	struct rect whole = {0, 0, (int32_t)target->upright_width, (int32_t)target->upright_height};
	view_init(&easel->packet.view, &easel->camera, whole, 8, 0);
	easel->packet.identity.target_generation = target->generation;
	assert_int_equal(renderer_begin(easel->renderer, easel->target), 0);
	assert_int_equal(renderer_draw(easel->renderer, &easel->packet), 0);
	renderer_end(easel->renderer);
	assert_int_equal(readback_start(easel->readback, easel->target), 0);
	assert_int_equal(readback_pixels(easel->readback, &easel->picture), 0);
}

uint32_t easel_color(const struct easel *easel, double x, double y)
{
	const struct image *picture = &easel->picture;
	const uint8_t *pixel = image_pixel(picture, (uint32_t)(x * picture->width),
					   (uint32_t)(y * picture->height));
	return pixel[0] | (uint32_t)pixel[1] << 8 | (uint32_t)pixel[2] << 16;
}
