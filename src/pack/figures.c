#include "pack/figures.h"

#include "base/log.h"
#include "base/map.h"
#include "pack/figure_draft.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct figures {
	_Atomic uint32_t references, count, skin_count;
	struct pack *pack;
	struct table boxes;
	const struct figure *by_number[FIGURE_LIMIT];
	struct image_region skins[SKIN_LIMIT];

	pthread_mutex_t lock; /* for the rest, and for adding to the above */
	struct arena arena;
	struct map by_request, by_key, skin_by_source;
	struct figure_draft draft;
	bool warned;
};

enum figure_source {
	SOURCE_BOXES,
	SOURCE_BLOCK,
	SOURCE_MODEL,
	SOURCE_OUTLINE
};

struct figure_request {
	enum figure_source source;
	const char *name;
	struct figure_style style;
	state_id state;
};

struct figures *figures_create(struct pack *pack)
{
	struct figures *figures = calloc(1, sizeof(*figures));
	if (!figures) {
		return nullptr;
	}
	figures->references = 1;
	figures->skin_count = SKIN_PLAIN + 1;
	figures->pack = pack_retain(pack);
	pthread_mutex_init(&figures->lock, nullptr);
	if (table_load(&figures->boxes, &figures->arena, "data/figures.tsv") < 0) {
		figures_release(figures);
		return nullptr;
	}
	return figures;
}

struct figures *figures_retain(struct figures *figures)
{
	if (figures) {
		figures->references++;
	}
	return figures;
}

void figures_release(struct figures *figures)
{
	if (!figures || --figures->references > 0) {
		return;
	}
	pack_release(figures->pack);
	pthread_mutex_destroy(&figures->lock);
	map_finish(&figures->by_request);
	map_finish(&figures->by_key);
	map_finish(&figures->skin_by_source);
	arena_finish(&figures->arena);
	free(figures);
}

struct pack *figures_pack(const struct figures *figures)
{
	return figures->pack;
}

static const struct image *skin_of_style(const struct figures *figures, struct figure_style style)
{
	static const uint8_t texel[4] = {255, 255, 255, 255};
	static const struct image white = {1, 1, (uint8_t *)texel};
	return style.plain ? &white : figures->skins[style.skin].image;
}

static bool has_room(struct figures *figures, uint32_t count, uint32_t limit)
{
	if (count == limit && !figures->warned) {
		log_warn("entities use more than %u shapes or textures: the rest are left out",
			 limit);
		figures->warned = true;
	}
	return count < limit;
}

static void make_draft(struct figures *figures, const struct figure_request *request)
{
	struct figure_draft *draft = &figures->draft;
	struct pack *pack = figures->pack;
	figure_begin(draft);
	switch (request->source) {
	case SOURCE_BOXES:
		figure_from_boxes(draft, &figures->boxes, request->name, request->style,
				  skin_of_style(figures, request->style));
		break;
	case SOURCE_BLOCK:
		figure_from_block(draft, pack, request->state);
		break;
	case SOURCE_MODEL:
		figure_from_model(draft, pack, pack_model(pack, request->name), COLOR_WHITE);
		break;
	case SOURCE_OUTLINE:
		figure_from_outline(draft, pack_image(pack, request->name));
		break;
	}
}

/* Drafts that come out the same, as most skins of one shape do, share a figure and so a draw. */
static struct figure *keep_draft(struct figures *figures, const struct figure_request *request)
{
	const struct figure_draft *draft = &figures->draft;
	size_t bytes = 4 * sizeof(struct figure_vertex) * draft->quad_count;
	uint64_t seed = map_text_key(request->name) + draft->needs;
	uint64_t key = (uint64_t)request->style.coat << 56 |
		       XXH3_64bits_withSeed(draft->vertices, bytes, seed) >> 8;
	struct figure *figure = map_get(&figures->by_key, key);
	if (figure || bytes == 0) {
		return figure;
	}
	figure = arena_alloc(&figures->arena, sizeof(*figure) + bytes);
	if (!figure || map_put(&figures->by_key, key, figure) < 0) {
		return nullptr;
	}
	*figure = (struct figure){key, (uint16_t)figures->count, draft->translucent, draft->needs,
				  .quad_count = draft->quad_count};
	memcpy(figure->low, draft->low, sizeof(figure->low));
	memcpy(figure->high, draft->high, sizeof(figure->high));
	memcpy(figure->vertices, draft->vertices, bytes);
	figures->by_number[figure->number] = figure;
	figures->count++;
	return figure;
}

static const struct figure *intern(struct figures *figures, const struct figure_request *request)
{
	struct figure_style style = request->style;
	const uint32_t how[] = {request->source,  style.plain, style.baby, style.reflected,
				style.inside_out, style.coat,  style.skin, style.color};
	uint64_t key = XXH3_64bits_withSeed(how, sizeof(how), map_text_key(request->name));
	pthread_mutex_lock(&figures->lock);
	struct figure *figure = map_get(&figures->by_request, key);
	if (!figure && has_room(figures, figures->count, FIGURE_LIMIT)) {
		make_draft(figures, request);
		figure = keep_draft(figures, request);
		figure = figure && map_put(&figures->by_request, key, figure) == 0 ? figure
										   : nullptr;
	}
	pthread_mutex_unlock(&figures->lock);
	return figure;
}

const struct figure *figures_named(struct figures *figures, const char *name,
				   struct figure_style style)
{
	return intern(figures, &(struct figure_request){SOURCE_BOXES, name, .style = style});
}

const struct figure *figures_block(struct figures *figures, state_id state)
{
	const char *text = states_get(pack_states(figures->pack), state)->text;
	return intern(figures, &(struct figure_request){SOURCE_BLOCK, text, .state = state});
}

const struct figure *figures_model(struct figures *figures, const char *key)
{
	return intern(figures, &(struct figure_request){SOURCE_MODEL, .name = key});
}

const struct figure *figures_cutout(struct figures *figures, const char *key)
{
	return intern(figures, &(struct figure_request){SOURCE_OUTLINE, .name = key});
}

/* `source` is the image or the glyph, whose address stands for it. */
static uint16_t intern_skin(struct figures *figures, const void *source, struct image_region region)
{
	pthread_mutex_lock(&figures->lock);
	struct image_region *skin = map_get(&figures->skin_by_source, (uintptr_t)source);
	if (!skin && has_room(figures, figures->skin_count, SKIN_LIMIT)) {
		struct image_region *next = &figures->skins[figures->skin_count];
		if (map_put(&figures->skin_by_source, (uintptr_t)source, next) == 0) {
			skin = next;
			*skin = region;
			figures->skin_count++;
		}
	}
	pthread_mutex_unlock(&figures->lock);
	return skin ? (uint16_t)(skin - figures->skins) : SKIN_PLAIN;
}

uint16_t figures_skin(struct figures *figures, const char *key)
{
	const struct image *image = pack_image(figures->pack, key);
	if (!image) {
		return SKIN_PLAIN;
	}
	return intern_skin(figures, image,
			   (struct image_region){image, 0, 0, image->width, image->height});
}

uint16_t figures_add_skin(struct figures *figures, const struct image *image)
{
	pthread_mutex_lock(&figures->lock);
	struct image *copy = arena_copy(&figures->arena, image, sizeof(*image));
	uint8_t *pixels = arena_copy(&figures->arena, image->pixels,
				     (size_t)image->width * image->height * 4);
	pthread_mutex_unlock(&figures->lock);
	if (!copy || !pixels) {
		return SKIN_PLAIN;
	}
	copy->pixels = pixels;
	return intern_skin(figures, copy,
			   (struct image_region){copy, 0, 0, copy->width, copy->height});
}

uint16_t figures_glyph_skin(struct figures *figures, const struct glyph *glyph)
{
	return intern_skin(figures, glyph, text_glyph_region(glyph));
}

uint32_t figures_count(const struct figures *figures)
{
	return figures->count;
}

uint32_t figures_skin_count(const struct figures *figures)
{
	return figures->skin_count;
}

const struct figure *figures_get(const struct figures *figures, uint32_t number)
{
	return figures->by_number[number];
}

const struct image_region *figures_get_skin(const struct figures *figures, uint32_t skin)
{
	return &figures->skins[skin];
}
