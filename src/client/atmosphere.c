#include "client/atmosphere.h"

#include "base/util.h"
#include "client/values.h"
#include "cull/view.h"
#include "pack/environment.h"

#include <math.h>
#include <string.h>

constexpr int MOON_PHASES = 8;
constexpr float BRIGHTNESS = 0.5f; /* the game's default setting */
constexpr float BLOCK_LIGHT_FACTOR = 1.4f;
/* Blocks between the samples that are blended around the eye. */
constexpr double BIOME_SPACING = 8.0;
constexpr float SKY_FOG_END = 512.0f;
constexpr float CLEAR_AIR = 1024.0f; /* a haze that ends this far off stands for none */
constexpr double CLOUD_BLOCKS_A_TICK = 0.03;
constexpr float CLOUD_RANGE = 768.0f;
/* How far the eyes have adapted: the game's after five seconds. */
constexpr float WATER_VISION = 0.6f;

static float unit(float value)
{
	return CLAMP(value, 0.0f, 1.0f);
}

static float mix(float from, float to, float share)
{
	return from + (to - from) * share;
}

/* nullptr where no column is loaded. A place above or below a column moves into it. */
static const struct section *section_near(const struct world *world, struct block_pos *pos)
{
	const struct world_column *loaded = world ? world_column(world, column_of(*pos)) : nullptr;
	if (!loaded || !loaded->column->section_count) {
		return nullptr;
	}
	int32_t bottom = loaded->column->min_section * 16;
	pos->y = CLAMP(pos->y, bottom, bottom + (int32_t)loaded->column->section_count * 16 - 1);
	return column_section(loaded->column, pos->y >> 4);
}

/* Blends the biomes at the eight lattice points around the eye, so that nothing jumps. */
static void blend_biomes(struct attributes *attributes, const struct atmosphere_input *input)
{
	const double eye[3] = {input->camera.x, input->camera.y, input->camera.z};
	struct attributes sum = {};
	float total = 0;
	for (int corner = 0; corner < 8; corner++) {
		double point[3];
		float weight = 1;
		for (int axis = 0; axis < 3; axis++) {
			point[axis] = (floor(eye[axis] / BIOME_SPACING) + (corner >> axis & 1)) *
				      BIOME_SPACING;
			weight *= (float)(1 - fabs(point[axis] - eye[axis]) / BIOME_SPACING);
		}
		struct block_pos pos = {(int32_t)point[0], (int32_t)point[1], (int32_t)point[2]};
		const struct section *section = section_near(input->world, &pos);
		if (!section) {
			continue;
		}
		struct attributes there = *attributes;
		pack_biome_attributes(input->pack, section_biome(section, cell_of(pos)), &there);
		for (size_t i = 0; i < ATTRIBUTE_COUNT * 4; i++) {
			sum.value[i / 4][i % 4] += weight * there.value[i / 4][i % 4];
		}
		total += weight;
	}
	for (size_t i = 0; total > 0 && i < ATTRIBUTE_COUNT * 4; i++) {
		attributes->value[i / 4][i % 4] = sum.value[i / 4][i % 4] / total;
	}
}

/* The sun slows near the zenith, so that days are longer than nights. */
static float sun_angle_at(double time)
{
	double turn = time / TICKS_PER_DAY - 0.25;
	turn -= floor(turn);
	return (float)((2 * turn + 0.5 - cos(turn * PI) / 2) / 3 * 2 * PI);
}

static void dim(float color[4], const float at_night[3], float daylight)
{
	for (int i = 0; i < 3; i++) {
		color[i] *= mix(at_night[i], 1, daylight);
	}
}

static void apply_time(struct atmosphere *atmosphere, struct attributes *attributes, double time)
{
	double days = floor(time / TICKS_PER_DAY);
	atmosphere->moon_phase = (uint8_t)(days - floor(days / MOON_PHASES) * MOON_PHASES);
	atmosphere->sun_angle = sun_angle_at(time);
	float height = cosf(atmosphere->sun_angle);
	float daylight = unit(height * 2 + 0.5f);
	float sunlight = unit(height * 2 + 0.2f);
	dim(attributes->value[ATTRIBUTE_SKY_COLOR], (float[]){0, 0, 0}, daylight);
	dim(attributes->value[ATTRIBUTE_FOG_COLOR], (float[]){0.06f, 0.06f, 0.09f}, daylight);
	dim(attributes->value[ATTRIBUTE_CLOUD_COLOR], (float[]){0.1f, 0.1f, 0.15f}, daylight);
	dim(attributes->value[ATTRIBUTE_SKY_LIGHT_COLOR], (float[]){0.48f, 0.48f, 1}, sunlight);
	attributes->value[ATTRIBUTE_SKY_LIGHT_FACTOR][0] *= mix(0.24f, 1, sunlight);

	float darkness = unit(0.75f - height * 2);
	atmosphere->star_brightness = darkness * darkness / 2;
	if (fabsf(height) < 0.4f && atmosphere->skybox == SKYBOX_OVERWORLD) {
		float rise = height / 0.8f + 0.5f;
		float strength = mix(0.01f, 1, sinf(rise * (float)PI));
		float color[4] = {mix(0.7f, 1, rise), mix(0.2f, 0.9f, rise * rise), 0.2f,
				  strength * strength};
		memcpy(atmosphere->sunrise_color, color, sizeof(color));
	}
}

static void fill_lightmap(struct atmosphere *atmosphere, const struct attributes *attributes)
{
	float from_sky[16][3];
	float from_block[16][3];
	for (int level = 0; level < 16; level++) {
		float share = (float)level / 15;
		float brightness = share / (4 - 3 * share);
		float whiteness = 0.9f * (2 * share - 1) * (2 * share - 1);
		for (int i = 0; i < 3; i++) {
			from_sky[level][i] =
				attributes->value[ATTRIBUTE_AMBIENT_LIGHT_COLOR][i] +
				attributes->value[ATTRIBUTE_SKY_LIGHT_COLOR][i] * brightness *
					attributes->value[ATTRIBUTE_SKY_LIGHT_FACTOR][0];
			from_block[level][i] = mix(attributes->value[ATTRIBUTE_BLOCK_LIGHT_TINT][i],
						   1, whiteness) *
					       brightness * BLOCK_LIGHT_FACTOR;
		}
	}
	for (int cell = 0; cell < 256; cell++) {
		float color[3];
		for (int i = 0; i < 3; i++) {
			color[i] = unit(from_sky[cell / 16][i] + from_block[cell % 16][i]);
		}
		/* The brightness setting lifts the strongest channel c towards 1 - (1 - c)^4. */
		float rest = 1 - MAX(color[0], MAX(color[1], color[2]));
		float gain = mix(1, (1 + rest) * (1 + rest * rest), BRIGHTNESS);
		uint8_t *texel = atmosphere->lightmap[cell / 16][cell % 16];
		for (int i = 0; i < 3; i++) {
			texel[i] = (uint8_t)(color[i] * gain * 255 + 0.5f);
		}
		texel[3] = 255;
	}
}

/* Fog glows towards a low sun, and takes on the sky's colour the nearer it is. */
static void fill_air(struct atmosphere *atmosphere, const struct attributes *attributes,
		     const struct atmosphere_input *input)
{
	float distance = MAX(input->distance_blocks, 16.0f);
	atmosphere->edge_fog_start = distance - CLAMP(distance / 10, 4.0f, 64.0f);
	atmosphere->edge_fog_end = distance;
	atmosphere->haze_start = attributes->value[ATTRIBUTE_FOG_START][0];
	atmosphere->haze_end = attributes->value[ATTRIBUTE_FOG_END][0];
	if (atmosphere->haze_end > CLEAR_AIR - 1) {
		/* The game sees 512 blocks at most; far terrain would be lost in its haze. */
		atmosphere->haze_end = MAX(atmosphere->haze_end, 2 * distance);
	}
	atmosphere->sky_fog_end = MIN(distance, SKY_FOG_END);

	double forward[3];
	camera_forward(&input->camera, forward);
	float sunward = (float)(sinf(atmosphere->sun_angle) > 0 ? -forward[0] : forward[0]);
	float glow = unit(sunward) * atmosphere->sunrise_color[3];
	float skyward = 1 - sqrtf(sqrtf(mix(0.25f, 1, atmosphere->sky_fog_end / SKY_FOG_END)));
	for (int i = 0; i < 3; i++) {
		float fog = mix(attributes->value[ATTRIBUTE_FOG_COLOR][i],
				atmosphere->sunrise_color[i], glow);
		atmosphere->sky_color[i] = attributes->value[ATTRIBUTE_SKY_COLOR][i];
		atmosphere->fog_color[i] = mix(fog, atmosphere->sky_color[i], skyward);
	}

	memcpy(atmosphere->cloud_color, attributes->value[ATTRIBUTE_CLOUD_COLOR],
	       sizeof(atmosphere->cloud_color));
	atmosphere->cloud_height = attributes->value[ATTRIBUTE_CLOUD_HEIGHT][0];
	atmosphere->cloud_range = CLOUD_RANGE;
	atmosphere->cloud_drift = input->animation_ticks * CLOUD_BLOCKS_A_TICK;
}

static void submerge(struct atmosphere *atmosphere, const float color[3], float start, float end)
{
	memcpy(atmosphere->fog_color, color, sizeof(atmosphere->fog_color));
	atmosphere->haze_start = start;
	atmosphere->haze_end = end;
	atmosphere->sky_fog_end = MIN(end, atmosphere->sky_fog_end);
	atmosphere->cloud_range = MIN(end, atmosphere->cloud_range);
	atmosphere->sunrise_color[3] = 0;
}

static void fill_water(struct atmosphere *atmosphere, const struct attributes *attributes,
		       const struct world *world, struct block_pos eye)
{
	const float *water = attributes->value[ATTRIBUTE_WATER_FOG_COLOR];
	float strongest = MAX(MAX(water[0], water[1]), MAX(water[2], 0.001f));
	float gain = mix(1, 1 / strongest, WATER_VISION);
	submerge(atmosphere, (float[]){water[0] * gain, water[1] * gain, water[2] * gain},
		 attributes->value[ATTRIBUTE_WATER_FOG_START][0],
		 attributes->value[ATTRIBUTE_WATER_FOG_END][0] * WATER_VISION);
	const struct section *section = section_near(world, &eye);
	const uint8_t *light =
		atmosphere->lightmap[section_light_at(&section->sky, cell_of(eye))]
				    [section_light_at(&section->block_light, cell_of(eye))];
	float grey = (float)light[1] / 255;
	atmosphere->overlay =
		(struct screen_overlay){.kind = OVERLAY_WATER, .color = {grey, grey, grey, 0.1f}};
}

static void fill_surroundings(struct atmosphere *atmosphere, const struct attributes *attributes,
			      const struct atmosphere_input *input)
{
	struct block_pos eye = camera_block(&input->camera);
	struct block_pos over = {eye.x, eye.y + 1, eye.z};
	const struct block *block = pack_block(input->pack, world_block(input->world, eye));
	const struct block *above = pack_block(input->pack, world_block(input->world, over));
	double surface = (8 - (block->fluid_level < 8 ? block->fluid_level : 0)) / 9.0;
	bool submerged = above->fluid == block->fluid || input->camera.y - eye.y < surface;
	if (block->flags & BLOCK_OPAQUE && block->particle != SPRITE_NONE) {
		atmosphere->overlay = (struct screen_overlay){.kind = OVERLAY_BLOCK,
							      .sprite = block->particle,
							      .color = {0.1f, 0.1f, 0.1f, 1}};
	} else if (block->fluid == FLUID_WATER && submerged) {
		fill_water(atmosphere, attributes, input->world, eye);
	} else if (block->fluid == FLUID_LAVA && submerged) {
		submerge(atmosphere, (float[]){0.6f, 0.1f, 0}, 0.25f, 1);
		atmosphere->overlay.kind = OVERLAY_LAVA;
		atmosphere->skybox = SKYBOX_NONE;
	}
}

void atmosphere_fill(struct atmosphere *atmosphere, const struct atmosphere_input *input)
{
	static const uint8_t skyboxes[] = {[DIMENSION_SKY_OVERWORLD] = SKYBOX_OVERWORLD,
					   [DIMENSION_SKY_NONE] = SKYBOX_NONE,
					   [DIMENSION_SKY_END] = SKYBOX_END};
	const char *fallback = input->has_sky ? "minecraft:overworld" : "minecraft:the_nether";
	fallback = input->effects ? input->effects : fallback;
	const struct dimension_look *look = pack_dimension_look(
		input->pack, input->dimension_type ? input->dimension_type : fallback, fallback);
	*atmosphere = (struct atmosphere){
		.animation_tick = (int64_t)floor(input->animation_ticks),
		.face_shade = {look->even_shade ? 0.9f : 0.5f, look->even_shade ? 0.9f : 1, 0.8f,
			       0.8f, 0.6f, 0.6f},
		.skybox = skyboxes[look->sky],
	};
	struct attributes attributes = look->attributes;
	if (!look->ignores_biomes) {
		blend_biomes(&attributes, input);
	}
	apply_time(atmosphere, &attributes, look->fixed_time < 0 ? input->time : look->fixed_time);
	fill_lightmap(atmosphere, &attributes);
	fill_air(atmosphere, &attributes, input);
	if (input->world && !input->in_open_air) {
		fill_surroundings(atmosphere, &attributes, input);
	}
	atmosphere->haze_end = MAX(atmosphere->haze_end, atmosphere->haze_start + 0.01f);
}
