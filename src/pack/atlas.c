#include "pack/atlas.h"

#include <math.h>
#include <string.h>

constexpr int PALETTE_MAX_COLORS = 256;

void texture_crop(struct image *image, uint32_t x, uint32_t y, uint32_t width, uint32_t height)
{
	for (uint32_t row = 0; row < height; row++) {
		memmove(image->pixels + (size_t)row * width * 4, image_pixel(image, x, y + row),
			(size_t)width * 4);
	}
	image->width = width;
	image->height = height;
}

static void read_sources(struct atlas *atlas, struct stack *stack)
{
	uint32_t shortages = stack->shortages;
	json_t *all = json_array();
	for (struct stack_file *file = stack_find(stack, "assets/minecraft/atlases/blocks.json");
	     file; file = stack_lower(stack, file)) {
		json_t *json = stack_parse(stack, file);
		const json_t *sources = json_object_get(json, "sources");
		size_t count = json_array_size(sources);
		if (json_array_size(all) + count > ATLAS_MAX_SOURCES) {
			stack_warn(stack,
				   "%s: its atlas is passed over: over the limit of %d sources",
				   file->pack->archive.path, ATLAS_MAX_SOURCES);
			count = 0;
		}
		while (count > 0) {
			stack->shortages +=
				json_array_append(all, json_array_get(sources, --count)) < 0;
		}
		json_decref(json);
	}
	/* Another thread may have got there first. */
	if (atlas->sources || shortages != stack->shortages) {
		json_decref(all);
	} else {
		atlas->sources = all;
	}
}

void atlas_finish(struct atlas *atlas)
{
	json_decref(atlas->sources);
}

static bool names(const char *name, const char *key)
{
	return strcmp(key_full(name).text, key) == 0;
}

static bool load_directory(struct stack *stack, const json_t *source, const char *key,
			   struct image *image, json_t **meta)
{
	const char *prefix = field_text(source, "prefix", "");
	const char *folder = field_text(source, "source", "");
	size_t path_start = strcspn(key, ":") + 1;
	if (strncmp(key + path_start, prefix, strlen(prefix)) != 0) {
		return false;
	}
	struct key space = key_join(key, "", "");
	space.text[path_start] = '\0';
	struct key base = key_join(space.text, folder, folder[0] ? "/" : "");
	struct key name = key_join(base.text, key + path_start + strlen(prefix), "");
	return stack_texture(stack, name.text, image, meta);
}

/* A region's start and length along one axis, in texels. */
static bool region_span(const json_t *source, const json_t *region, bool vertical, uint32_t size,
			uint32_t span[2])
{
	double unit = size / (double)field_number(source, vertical ? "divisor_y" : "divisor_x", 1);
	double start = floor(field_number(region, vertical ? "y" : "x", 0) * unit);
	double length = floor(field_number(region, vertical ? "height" : "width", 0) * unit);
	if (!(start >= 0 && length >= 1 && start + length <= size)) {
		return false;
	}
	span[0] = (uint32_t)start;
	span[1] = (uint32_t)length;
	return true;
}

static bool load_region(struct stack *stack, const json_t *source, const char *key,
			struct image *image)
{
	const json_t *regions = json_object_get(source, "regions");
	for (size_t i = 0; i < json_array_size(regions); i++) {
		const json_t *region = json_array_get(regions, i);
		if (!names(field_text(region, "sprite", ""), key)) {
			continue;
		}
		uint32_t x[2];
		uint32_t y[2];
		if (stack_texture(stack, field_text(source, "resource", ""), image, nullptr) &&
		    region_span(source, region, false, image->width, x) &&
		    region_span(source, region, true, image->height, y)) {
			texture_crop(image, x[0], y[0], x[1], y[1]);
			return true;
		}
		image_finish(image);
		break;
	}
	return false;
}

static void recolor(struct image *image, const struct image *from, const struct image *to)
{
	size_t colors = MIN((size_t)from->width * from->height, (size_t)to->width * to->height);
	for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
		uint8_t *pixel = image->pixels + i * 4;
		for (size_t k = 0; k < MIN(colors, (size_t)PALETTE_MAX_COLORS) * 4; k += 4) {
			if (from->pixels[k + 3] && memcmp(pixel, from->pixels + k, 3) == 0) {
				memcpy(pixel, to->pixels + k, 3);
				pixel[3] = (uint8_t)(pixel[3] * to->pixels[k + 3] / 255);
				break;
			}
		}
	}
}

static bool load_permutation(struct stack *stack, const json_t *source, const char *key,
			     struct image *image)
{
	const json_t *textures = json_object_get(source, "textures");
	for (size_t i = 0; i < json_array_size(textures); i++) {
		const char *texture = json_string_value(json_array_get(textures, i));
		struct key stem = key_join(key_full(texture ? texture : "").text,
					   field_text(source, "separator", "_"), "");
		const char *palette = strncmp(key, stem.text, strlen(stem.text)) == 0
					      ? field_text(json_object_get(source, "permutations"),
							   key + strlen(stem.text), nullptr)
					      : nullptr;
		if (!texture || !palette) {
			continue;
		}
		struct image from;
		struct image to = {};
		bool loaded = stack_texture(stack, field_text(source, "palette_key", ""), &from,
					    nullptr) &&
			      stack_texture(stack, palette, &to, nullptr) &&
			      stack_texture(stack, texture, image, nullptr);
		if (loaded) {
			recolor(image, &from, &to);
		}
		image_finish(&from);
		image_finish(&to);
		return loaded;
	}
	return false;
}

static bool filters_out(const json_t *source, const char *key)
{
	struct key_pattern pattern;
	if (key_pattern_init(&pattern, json_object_get(source, "pattern")) < 0) {
		return false;
	}
	bool matches = key_pattern_matches(&pattern, key, ':');
	key_pattern_finish(&pattern);
	return matches;
}

bool atlas_load(struct atlas *atlas, struct stack *stack, const char *key, struct image *image,
		json_t **meta)
{
	if (!atlas->sources) {
		read_sources(atlas, stack);
	}
	*meta = nullptr;
	bool loaded = false;
	for (size_t i = 0; key[0] && !loaded && i < json_array_size(atlas->sources); i++) {
		const json_t *source = json_array_get(atlas->sources, i);
		const char *type = field_type(source, "type");
		const char *resource = field_text(source, "resource", "");
		if (strcmp(type, "directory") == 0) {
			loaded = load_directory(stack, source, key, image, meta);
		} else if (strcmp(type, "single") == 0) {
			loaded = names(field_text(source, "sprite", resource), key) &&
				 stack_texture(stack, resource, image, meta);
		} else if (strcmp(type, "unstitch") == 0) {
			loaded = load_region(stack, source, key, image);
		} else if (strcmp(type, "paletted_permutations") == 0) {
			loaded = load_permutation(stack, source, key, image);
		} else if (strcmp(type, "filter") == 0 && filters_out(source, key)) {
			return false;
		}
	}
	return loaded || stack_texture(stack, key, image, meta);
}
