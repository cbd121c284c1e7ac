#include "render/sky.h"

#include "base/util.h"
#include "render/clouds.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The game's sizes, in blocks. */
constexpr float SKY_HEIGHT = 16.0f;
constexpr float ORBIT = 100.0f;
constexpr float SUN_RADIUS = 30.0f;
constexpr float MOON_RADIUS = 20.0f;
constexpr int STAR_COUNT = 780;
constexpr int END_SKY_TILES = 16;

constexpr int FAN_VERTICES = 18;
/* What has sunk this far below the horizon has faded out: no ground may be there to hide it. */
constexpr float SET_DEPTH = 12.0f;

enum sky_uniform {
	UNIFORM_COLOR,
	UNIFORM_ORIGIN,
	UNIFORM_ACROSS,
	UNIFORM_ALONG,
	UNIFORM_REGION,
	UNIFORM_HORIZON
};

enum picture_kind {
	PICTURE_SUN,
	PICTURE_MOON,
	PICTURE_END_SKY,
	PICTURE_WATER,
	PICTURE_COUNT
};

struct picture {
	GLuint texture;
	uint32_t pack_generation;
	uint8_t phase;
	bool present;
	float region[4];
};

struct sky_pass {
	struct gpu *gpu;
	GLuint vertex_array; /* has no attributes */
	struct picture pictures[PICTURE_COUNT];
	struct clouds clouds;
};

static const struct program_source dome_program = {.file = "shaders/sky.glsl",
						   .defines = "#define GLOW\n#define SOLID\n"};
static const struct program_source glow_program = {.file = "shaders/sky.glsl",
						   .defines = "#define GLOW\n#define SUNRISE\n"};
static const struct program_source star_program = {.file = "shaders/sky.glsl",
						   .defines = "#define STARS\n"};
static const struct program_source picture_program = {.file = "shaders/sky.glsl",
						      .defines = "#define PICTURE\n"};
static const struct program_source block_program = {.file = "shaders/overlay.glsl",
						    .defines = "#define BLOCK\n"};
static const struct program_source water_program = {.file = "shaders/overlay.glsl"};

struct sky_pass *sky_pass_create(struct gpu *gpu)
{
	struct sky_pass *pass = calloc(1, sizeof(*pass));
	if (!pass) {
		return nullptr;
	}
	pass->gpu = gpu;
	const struct program_source *programs[] = {&dome_program,  &glow_program,
						   &star_program,  &picture_program,
						   &block_program, &water_program};
	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		gpu_prepare_program(gpu, programs[i],
				    programs[i] == &dome_program ? USED_ALWAYS : USED_SOMETIMES);
	}
	glGenVertexArrays(1, &pass->vertex_array);
	for (size_t i = 0; i < PICTURE_COUNT; i++) {
		glGenTextures(1, &pass->pictures[i].texture);
	}
	if (clouds_init(&pass->clouds, gpu) < 0) {
		sky_pass_destroy(pass);
		return nullptr;
	}
	return pass;
}

void sky_pass_destroy(struct sky_pass *pass)
{
	if (!pass) {
		return;
	}
	clouds_finish(&pass->clouds);
	for (size_t i = 0; i < PICTURE_COUNT; i++) {
		glDeleteTextures(1, &pass->pictures[i].texture);
	}
	glDeleteVertexArrays(1, &pass->vertex_array);
	free(pass);
}

/* 1.21.11 moved the sun, and split the moon's sheet. The name that the higher pack has wins. */
static const struct image *find_picture(struct pack *pack, enum picture_kind kind,
					struct picture *picture)
{
	static const char *const old_names[PICTURE_COUNT] = {
		"environment/sun", "environment/moon_phases", "environment/end_sky",
		"misc/underwater"};
	static const char *const phases[] = {"full_moon",       "waning_gibbous", "third_quarter",
					     "waning_crescent", "new_moon",       "waxing_crescent",
					     "first_quarter",   "waxing_gibbous"};
	char name[64] = "environment/celestial/sun";
	if (kind == PICTURE_MOON) {
		snprintf(name, sizeof(name), "environment/celestial/moon/%s",
			 phases[picture->phase % ARRAY_LEN(phases)]);
	}
	float *region = picture->region;
	region[0] = region[1] = 0;
	region[2] = region[3] = kind == PICTURE_END_SKY ? END_SKY_TILES : 1;
	if (kind <= PICTURE_MOON &&
	    pack_image_level(pack, name) >= pack_image_level(pack, old_names[kind])) {
		return pack_image(pack, name);
	}
	if (kind == PICTURE_MOON) {
		region[2] = 0.25f;
		region[3] = 0.5f;
		region[0] = (float)(picture->phase & 3) * region[2];
		region[1] = (float)(picture->phase >> 2) * region[3];
	}
	return pack_image(pack, old_names[kind]);
}

/* nullptr if no pack has it. */
static const struct picture *bind_picture(struct sky_pass *pass, const struct frame_packet *packet,
					  enum picture_kind kind)
{
	struct picture *picture = &pass->pictures[kind];
	uint8_t phase = kind == PICTURE_MOON ? packet->atmosphere.moon_phase : 0;
	gl_texture_bind(UNIT_PASS, GL_TEXTURE_2D, picture->texture);
	if (picture->pack_generation != pack_generation(packet->pack) || picture->phase != phase) {
		picture->pack_generation = pack_generation(packet->pack);
		picture->phase = phase;
		const struct image *image = find_picture(packet->pack, kind, picture);
		picture->present = image && MAX(image->width, image->height) <=
						    gpu_caps(pass->gpu)->max_extent;
		if (picture->present) {
			glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->width,
				     (GLsizei)image->height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
				     image->pixels);
			glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
			glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
		}
	}
	return picture->present ? picture : nullptr;
}

static void blend_with(GLenum target_factor)
{
	glEnable(GL_BLEND);
	glBlendFuncSeparate(GL_SRC_ALPHA, target_factor, GL_ZERO, GL_ONE);
}

static void begin(const struct sky_pass *pass)
{
	glBindVertexArray(pass->vertex_array);
	glDisable(GL_CULL_FACE);
	glDepthMask(GL_FALSE);
}

static void end(void)
{
	glDisable(GL_BLEND);
	glDepthMask(GL_TRUE);
	glEnable(GL_CULL_FACE);
}

/* A plane overhead, out to where the fog has swallowed it. */
static void draw_dome(struct sky_pass *pass, const struct atmosphere *atmosphere)
{
	float radius = atmosphere->sky_fog_end - SKY_HEIGHT;
	if (radius <= 0 || !gpu_use_program(pass->gpu, &dome_program)) {
		return;
	}
	const float *color = atmosphere->sky_color;
	glUniform4f(UNIFORM_COLOR, color[0], color[1], color[2], radius / atmosphere->sky_fog_end);
	glUniform4f(UNIFORM_REGION, 0, SKY_HEIGHT, 0, 0);
	glUniform3f(UNIFORM_ORIGIN, 0, SKY_HEIGHT, 0);
	glUniform3f(UNIFORM_ACROSS, radius, 0, 0);
	glUniform3f(UNIFORM_ALONG, 0, 0, radius);
	glDrawArrays(GL_TRIANGLE_FAN, 0, FAN_VERTICES);
}

/* A cone with its tip on the horizon below the sun. Its rim tilts up as the glow grows. */
static void draw_sunrise(struct sky_pass *pass, const struct atmosphere *atmosphere)
{
	float strength = atmosphere->sunrise_color[3];
	if (strength < 1 / 255.0f || !gpu_use_program(pass->gpu, &glow_program)) {
		return;
	}
	float side = sinf(atmosphere->sun_angle) > 0 ? -1 : 1;
	glUniform4fv(UNIFORM_COLOR, 1, atmosphere->sunrise_color);
	glUniform4f(UNIFORM_REGION, side * ORBIT, 0, 0, 0);
	glUniform3f(UNIFORM_ORIGIN, 0, 0, 0);
	glUniform3f(UNIFORM_ACROSS, side * 1.2f * ORBIT, 0.4f * ORBIT * strength, 0);
	glUniform3f(UNIFORM_ALONG, 0, 0, 1.2f * ORBIT);
	blend_with(GL_ONE_MINUS_SRC_ALPHA);
	glDrawArrays(GL_TRIANGLE_FAN, 0, FAN_VERTICES);
}

/* The frame of what circles the world, at an angle from the zenith. */
static void set_orbit(float angle, float radius, float brightness)
{
	glUniform4f(UNIFORM_COLOR, 1, 1, 1, brightness);
	glUniform3f(UNIFORM_ORIGIN, -ORBIT * sinf(angle), ORBIT * cosf(angle), 0);
	glUniform3f(UNIFORM_ACROSS, 0, 0, radius);
	glUniform3f(UNIFORM_ALONG, -radius * cosf(angle), -radius * sinf(angle), 0);
	glUniform2f(UNIFORM_HORIZON, 1, 1 / SET_DEPTH);
	blend_with(GL_ONE);
}

static void draw_body(struct sky_pass *pass, const struct frame_packet *packet,
		      enum picture_kind kind, float angle, float radius)
{
	if (ORBIT * cosf(angle) + fabsf(radius) < -SET_DEPTH) {
		return;
	}
	const struct picture *picture = bind_picture(pass, packet, kind);
	if (picture && gpu_use_program(pass->gpu, &picture_program)) {
		set_orbit(angle, radius, 1);
		glUniform4fv(UNIFORM_REGION, 1, picture->region);
		glDrawArrays(GL_TRIANGLES, 0, 6);
	}
}

static void draw_stars(struct sky_pass *pass, const struct atmosphere *atmosphere)
{
	float brightness = atmosphere->star_brightness;
	if (brightness > 0 && gpu_use_program(pass->gpu, &star_program)) {
		set_orbit(atmosphere->sun_angle, ORBIT, brightness);
		glDrawArrays(GL_TRIANGLES, 0, STAR_COUNT * 6);
	}
}

static void draw_end_sky(struct sky_pass *pass, const struct frame_packet *packet)
{
	const float grey = 40 / 255.0f;
	const struct picture *picture = bind_picture(pass, packet, PICTURE_END_SKY);
	if (!picture || !gpu_use_program(pass->gpu, &picture_program)) {
		return;
	}
	glUniform4f(UNIFORM_COLOR, grey, grey, grey, 1);
	glUniform4fv(UNIFORM_REGION, 1, picture->region);
	glUniform2f(UNIFORM_HORIZON, 1, 0);
	for (enum face face = 0; face < FACE_COUNT; face++) {
		const int8_t *step = face_step(face);
		for (int i = 0; i < 3; i++) {
			glUniform3f(UNIFORM_ORIGIN + i, ORBIT * step[i], ORBIT * step[(i + 1) % 3],
				    ORBIT * step[(i + 2) % 3]);
		}
		glDrawArrays(GL_TRIANGLES, 0, 6);
	}
}

void sky_pass_draw(struct sky_pass *pass, const struct frame_packet *packet)
{
	const struct atmosphere *atmosphere = &packet->atmosphere;
	begin(pass);
	if (atmosphere->skybox == SKYBOX_OVERWORLD) {
		draw_dome(pass, atmosphere);
		draw_sunrise(pass, atmosphere);
		draw_body(pass, packet, PICTURE_SUN, atmosphere->sun_angle, SUN_RADIUS);
		draw_body(pass, packet, PICTURE_MOON, atmosphere->sun_angle + (float)PI,
			  -MOON_RADIUS);
		draw_stars(pass, atmosphere);
	} else if (atmosphere->skybox == SKYBOX_END) {
		draw_end_sky(pass, packet);
	}
	end();
}

void sky_pass_draw_clouds(struct sky_pass *pass, const struct frame_packet *packet)
{
	clouds_draw(&pass->clouds, pass->gpu, packet);
}

bool sky_pass_draw_overlay(struct sky_pass *pass, const struct frame_packet *packet)
{
	const struct screen_overlay *overlay = &packet->atmosphere.overlay;
	const struct view *view = &packet->view;
	bool in_block = overlay->kind == OVERLAY_BLOCK;
	if (overlay->kind == OVERLAY_NONE || overlay->kind == OVERLAY_LAVA || overlay->cancelled ||
	    (!in_block && !bind_picture(pass, packet, PICTURE_WATER)) ||
	    !gpu_use_program(pass->gpu, in_block ? &block_program : &water_program)) {
		return false;
	}
	/* The game hangs a square of side 2 half a block before the eye. Water's slides as it
	 * turns. */
	float span = view->tan_half_height / 2;
	begin(pass);
	glUniform2f(0, (float)view->rect.width, (float)view->rect.height);
	glUniform4fv(2, 1, overlay->color);
	if (in_block) {
		glUniform4f(1, 0.5f, 0.5f, span, span);
		glUniform1f(3, overlay->sprite);
	} else {
		glUniform4f(1, (float)fmod(view->camera.yaw / 64, 1),
			    (float)(view->camera.pitch / 64), 4 * span, 4 * span);
		blend_with(GL_ONE_MINUS_SRC_ALPHA);
	}
	glDisable(GL_DEPTH_TEST);
	glDrawArrays(GL_TRIANGLES, 0, 3);
	glEnable(GL_DEPTH_TEST);
	end();
	return true;
}
