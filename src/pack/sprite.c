#include "pack/sprite.h"

#include "base/util.h"
#include "pack/mipmap.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Editors leave alphas such as 254 and 1, which nobody means to be blended. */
constexpr int ALPHA_SLACK = 4;
constexpr int MEAN_SAMPLES = 4096;
constexpr float UV_SLACK = 0.001f;

void sprite_frame_size(const struct image *sheet, const json_t *meta, uint32_t size[2])
{
	const json_t *animation = json_object_get(meta, "animation");
	int32_t width = field_int(animation, "width", 0);
	int32_t height = field_int(animation, "height", 0);
	size[0] = width > 0 ? MIN((uint32_t)width, sheet->width) : sheet->width;
	size[1] = height > 0 ? MIN((uint32_t)height, sheet->height) : sheet->height;
	if (animation && width <= 0 && height <= 0) {
		size[0] = size[1] = MIN(sheet->width, sheet->height);
	}
}

static uint32_t count_frames(const struct sprite *sprite)
{
	return (sprite->sheet.width / sprite->width) * (sprite->sheet.height / sprite->height);
}

static uint8_t *frame_pixels(const struct sprite *sprite, uint32_t frame)
{
	uint32_t columns = sprite->sheet.width / sprite->width;
	return image_pixel(&sprite->sheet, frame % columns * sprite->width,
			   frame / columns * sprite->height);
}

static int read_steps(struct sprite *sprite, const json_t *animation)
{
	const json_t *list = json_object_get(animation, "frames");
	uint32_t frames = count_frames(sprite);
	size_t count = json_array_size(list) ? json_array_size(list) : frames;
	if (count > SPRITE_MAX_STEPS) {
		return -E2BIG;
	}
	struct sprite_step *steps = calloc(count, sizeof(*steps));
	if (!steps) {
		return -ENOMEM;
	}
	int32_t frame_ticks = field_int(animation, "frametime", 1);
	uint32_t kept = 0;
	int64_t tick = 0;
	for (size_t i = 0; i < count; i++) {
		const json_t *entry = json_array_get(list, i);
		double frame = entry ? json_number_value(entry) : (double)i;
		frame = json_is_object(entry) ? field_int(entry, "index", -1) : frame;
		int32_t ticks = field_int(entry, "time", frame_ticks);
		if (frame >= 0 && frame < frames) {
			tick += MAX(ticks, 1);
			steps[kept++] = (struct sprite_step){(uint32_t)frame, tick};
		}
	}
	sprite->steps = steps;
	sprite->step_count = kept > 1 ? kept : 0;
	sprite->still_frame = steps[0].frame;
	sprite->interpolate = field_flag(animation, "interpolate", false);
	return 0;
}

static uint8_t kind_of(uint8_t alpha)
{
	if (alpha <= ALPHA_SLACK) {
		return TEXEL_HOLE;
	}
	return alpha >= 255 - ALPHA_SLACK ? TEXEL_OPAQUE : TEXEL_PARTIAL;
}

static bool is_foliage(const char *name)
{
	static const char *const words[] = {"leaves", "grass", "fern", "vine", "kelp"};
	bool found = false;
	for (size_t i = 0; i < ARRAY_LEN(words); i++) {
		found |= strstr(name, words[i]) != nullptr;
	}
	return found;
}

/*
 * Foliage with soft edges, as in high-resolution packs, is made a plain cutout, which is how the
 * game drew it before 26.1: blending it would have whole forests sorted. Holes take the mean
 * colour, so that filtering finds nothing dark in them.
 */
static void clean_texels(struct sprite *sprite, bool foliage)
{
	size_t count = (size_t)sprite->sheet.width * sprite->sheet.height;
	size_t of_kind[TEXEL_PARTIAL + 1] = {};
	struct texel_sum sum = {};
	for (size_t i = 0; i < count; i++) {
		of_kind[kind_of(sprite->sheet.pixels[i * 4 + 3])]++;
	}
	for (size_t i = 0; i < count; i += count / MEAN_SAMPLES | 1) {
		texel_sum_add(&sum, sprite->sheet.pixels + i * 4, 1);
	}
	uint8_t mean[4];
	texel_sum_mean(&sum, mean);
	memcpy(&sprite->mean, mean, sizeof(mean));
	bool soft_cutout = foliage && of_kind[TEXEL_HOLE] &&
			   of_kind[TEXEL_PARTIAL] < of_kind[TEXEL_OPAQUE] * 4;
	for (size_t i = 0; of_kind[TEXEL_OPAQUE] < count && i < count; i++) {
		uint8_t *texel = sprite->sheet.pixels + i * 4;
		if (kind_of(texel[3]) == TEXEL_HOLE) {
			memcpy(texel, mean, 3);
		}
		if (soft_cutout || kind_of(texel[3]) != TEXEL_PARTIAL) {
			texel[3] = texel[3] < MIPMAP_CUTOFF ? 0 : 255;
		}
	}
}

static void note_kinds(struct sprite *sprite, uint32_t frame)
{
	const uint8_t *pixels = frame_pixels(sprite, frame);
	for (uint64_t row = 0; row < SPRITE_GRID; row++) {
		for (uint64_t column = 0; column < SPRITE_GRID; column++) {
			uint8_t kinds = 0;
			for (uint64_t y = row * sprite->height / SPRITE_GRID;
			     y * SPRITE_GRID < (row + 1) * sprite->height; y++) {
				for (uint64_t x = column * sprite->width / SPRITE_GRID;
				     x * SPRITE_GRID < (column + 1) * sprite->width; x++) {
					kinds |= kind_of(
						pixels[(y * sprite->sheet.width + x) * 4 + 3]);
				}
			}
			sprite->kinds_at[row][column] |= kinds;
			sprite->kinds |= kinds;
		}
	}
}

/* A frame scaled to a square, and its smaller levels. */
static void draw_chain(const struct sprite *sprite, uint32_t frame, uint32_t side, uint8_t *chain)
{
	const uint8_t *pixels = frame_pixels(sprite, frame);
	size_t stride = (size_t)sprite->sheet.width * 4;
	uint8_t *out = chain;
	for (uint64_t row = 0; row < side; row++) {
		uint64_t top = row * sprite->height / side;
		uint64_t bottom = MAX((row + 1) * sprite->height / side, top + 1);
		if (bottom - top == 1 && sprite->width == side) {
			out = mempcpy(out, pixels + top * stride, (size_t)side * 4);
			continue;
		}
		for (uint64_t column = 0; column < side; column++, out += 4) {
			uint64_t left = column * sprite->width / side;
			uint64_t right = MAX((column + 1) * sprite->width / side, left + 1);
			struct texel_sum sum = {};
			for (uint64_t y = top; y < bottom; y++) {
				for (uint64_t x = left; x < right; x++) {
					texel_sum_add(&sum, pixels + y * stride + x * 4, 1);
				}
			}
			texel_sum_mean(&sum, out);
		}
	}
	mipmap_reduce(chain, side, sprite->keeps_coverage);
}

static int draw_animation(struct sprite *sprite)
{
	/* Thin frames lose detail, so that the chains grow no faster than the sheet. */
	while ((uint64_t)sprite->side * sprite->side >
	       8 * (uint64_t)sprite->width * sprite->height) {
		sprite->side /= 2;
	}
	size_t bytes = mipmap_bytes(sprite->side);
	sprite->chains = malloc(bytes * count_frames(sprite));
	if (!sprite->chains) {
		sprite_finish(sprite);
		return -ENOMEM;
	}
	for (uint32_t frame = 0; frame < count_frames(sprite); frame++) {
		draw_chain(sprite, frame, sprite->side, sprite->chains + frame * bytes);
	}
	sprite->added_bytes =
		(bytes - (size_t)sprite->width * sprite->height * 4) * count_frames(sprite);
	image_finish(&sprite->sheet);
	return 0;
}

int sprite_init(struct sprite *sprite, const char *name, struct image *sheet, const json_t *meta)
{
	uint32_t size[2];
	sprite_frame_size(sheet, meta, size);
	*sprite = (struct sprite){.sheet = *sheet, .width = size[0], .height = size[1]};
	const json_t *animation = json_object_get(meta, "animation");
	int error = count_frames(sprite) > SPRITE_MAX_STEPS ? -E2BIG : 0;
	if (!error && animation) {
		error = read_steps(sprite, animation);
	}
	if (error) {
		sprite_finish(sprite);
		return error;
	}
	clean_texels(sprite, is_foliage(name));
	for (uint32_t frame = 0; frame < count_frames(sprite); frame++) {
		note_kinds(sprite, frame);
	}
	const char *strategy = field_text(json_object_get(meta, "texture"), "mipmap_strategy", "");
	sprite->keeps_coverage =
		layer_of_kinds(sprite->kinds) == LAYER_CUTOUT && strcmp(strategy, "mean") != 0;
	for (sprite->side = 1; sprite->side < MAX(sprite->width, sprite->height);) {
		sprite->side *= 2;
	}
	return sprite->step_count ? draw_animation(sprite) : 0;
}

void sprite_finish(struct sprite *sprite)
{
	image_finish(&sprite->sheet);
	free(sprite->steps);
	free(sprite->chains);
	sprite->steps = nullptr;
	sprite->chains = nullptr;
}

uint8_t sprite_kinds_within(const struct sprite *sprite, const float low[2], const float high[2])
{
	int first[2];
	int last[2];
	if (__builtin_popcount(sprite->kinds) == 1) {
		return sprite->kinds;
	}
	for (int axis = 0; axis < 2; axis++) {
		if (low[axis] < -UV_SLACK || high[axis] > 1 + UV_SLACK) {
			return sprite->kinds;
		}
		/* A span of no width on a texel's edge may sample either side. */
		int from = (int)floorf((low[axis] + UV_SLACK) * SPRITE_GRID);
		int to = (int)floorf((high[axis] - UV_SLACK) * SPRITE_GRID);
		first[axis] = CLAMP(MIN(from, to), 0, SPRITE_GRID - 1);
		last[axis] = CLAMP(MAX(from, to), 0, SPRITE_GRID - 1);
	}
	uint8_t kinds = 0;
	for (int row = first[1]; row <= last[1]; row++) {
		for (int column = first[0]; column <= last[0]; column++) {
			kinds |= sprite->kinds_at[row][column];
		}
	}
	return kinds;
}

enum layer layer_of_kinds(uint8_t kinds)
{
	if (kinds & TEXEL_PARTIAL) {
		return LAYER_TRANSLUCENT;
	}
	return kinds & TEXEL_HOLE ? LAYER_CUTOUT : LAYER_SOLID;
}

struct moment {
	uint32_t step, frame, next_frame;
	uint8_t blend; /* of the next frame, in 256ths */
};

static struct moment moment_at(const struct sprite *sprite, int64_t tick)
{
	if (!sprite->step_count) {
		return (struct moment){0, sprite->still_frame, sprite->still_frame, 0};
	}
	const struct sprite_step *steps = sprite->steps;
	int64_t period = steps[sprite->step_count - 1].end_tick;
	tick = (tick % period + period) % period;
	uint32_t low = 0;
	for (uint32_t high = sprite->step_count - 1; low < high;) {
		uint32_t middle = (low + high) / 2;
		if (tick < steps[middle].end_tick) {
			high = middle;
		} else {
			low = middle + 1;
		}
	}
	struct moment moment = {low, steps[low].frame, steps[(low + 1) % sprite->step_count].frame,
				0};
	if (sprite->interpolate && moment.next_frame != moment.frame) {
		int64_t start = low ? steps[low - 1].end_tick : 0;
		moment.blend = (uint8_t)((tick - start) * 256 / (steps[low].end_tick - start));
	}
	return moment;
}

uint32_t sprite_phase(const struct sprite *sprite, int64_t tick)
{
	struct moment moment = moment_at(sprite, tick);
	return (moment.blend ? moment.step : moment.frame - sprite->still_frame) << 8 |
	       moment.blend;
}

void sprite_mipmaps(const struct sprite *sprite, int64_t tick, uint32_t side, uint8_t *out)
{
	struct moment moment = moment_at(sprite, tick);
	uint32_t given = MIN(side, sprite->side);
	uint8_t *chain = out + mipmap_offset(side, given);
	if (sprite->chains) {
		const uint8_t *first = sprite->chains + mipmap_offset(sprite->side, given);
		size_t stride = mipmap_bytes(sprite->side);
		mipmap_mix(first + moment.frame * stride,
			   first + (moment.blend ? moment.next_frame : moment.frame) * stride,
			   moment.blend, mipmap_bytes(given), chain);
	} else {
		draw_chain(sprite, moment.frame, given, chain);
	}
	mipmap_enlarge(out, side, given);
}
