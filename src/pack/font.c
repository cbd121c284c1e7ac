#include "pack/font.h"

#include "pack/internal.h"
#include "pack/text.h"

#include <math.h>
#include <string.h>

constexpr int CODE_POINT_LIMIT = 0x110000;
constexpr int PAGE_GLYPHS = 256;
constexpr int MAX_PROVIDERS = 16384;
constexpr int MAX_REFERENCE_DEPTH = 8;
constexpr int GRID_SIDE = 16;
constexpr int SPACE_ADVANCE = 4;
constexpr int BOX_WIDTH = 5;
constexpr int BOX_HEIGHT = 8;

struct font {
	const struct glyph **pages[CODE_POINT_LIMIT / PAGE_GLYPHS];
	struct glyph missing;
	struct image box;
	uint8_t box_pixels[BOX_WIDTH * BOX_HEIGHT * 4];
};

struct font_loader {
	struct pack *pack;
	struct font *font;
	bool builtin; /* which of the files to read: the built-in pack's, or the others' */
	uint32_t providers;
	bool over_limit;
};

static const struct glyph *find_glyph(const struct font *font, uint32_t code_point)
{
	const struct glyph **page =
		code_point < CODE_POINT_LIMIT ? font->pages[code_point / PAGE_GLYPHS] : nullptr;
	return page ? page[code_point % PAGE_GLYPHS] : nullptr;
}

/* The first provider of a code point keeps it. */
static void add_glyph(struct font_loader *loader, uint32_t code_point, const struct glyph *glyph)
{
	struct arena *arena = &loader->pack->arena;
	if (!code_point || code_point >= CODE_POINT_LIMIT || find_glyph(loader->font, code_point)) {
		return;
	}
	const struct glyph ***page = &loader->font->pages[code_point / PAGE_GLYPHS];
	if (!*page) {
		*page = arena_alloc(arena, PAGE_GLYPHS * sizeof(**page));
	}
	const struct glyph *copy = *page ? arena_copy(arena, glyph, sizeof(*glyph)) : nullptr;
	if (copy) {
		(*page)[code_point % PAGE_GLYPHS] = copy;
	} else {
		pack_no_memory(loader->pack);
	}
}

/* `cell` has all but the place and the advance. False if the cell is blank. */
static bool measure(struct glyph *cell, uint32_t column, uint32_t row)
{
	cell->x = column * cell->width;
	cell->y = row * cell->height;
	uint32_t inked = 0;
	for (uint32_t y = 0; y < cell->height; y++) {
		for (uint32_t x = inked; x < cell->width; x++) {
			inked = image_pixel(cell->image, cell->x + x, cell->y + y)[3] ? x + 1
										      : inked;
		}
	}
	cell->advance = truncf(0.5f + (float)inked * cell->scale) + 1;
	return inked > 0;
}

static uint32_t count_code_points(const json_t *string)
{
	uint32_t count = 0;
	for (size_t i = 0; i < json_string_length(string); i++) {
		count += (json_string_value(string)[i] & 0xc0) != 0x80;
	}
	return count;
}

static void add_bitmap(struct font_loader *loader, const json_t *provider)
{
	const json_t *rows = json_object_get(provider, "chars");
	uint32_t columns = count_code_points(json_array_get(rows, 0));
	struct key name = key_full(field_text(provider, "file", ""));
	char *suffix = strrchr(name.text, '.');
	if (!columns || !suffix) {
		return;
	}
	*suffix = '\0';
	struct glyph cell = {.image = pack_load_image(loader->pack, name.text),
			     .ascent = field_number(provider, "ascent", FONT_ASCENT)};
	if (!cell.image || cell.image->width < columns ||
	    cell.image->height < json_array_size(rows)) {
		stack_warn(&loader->pack->stack, "font texture %s is missing or too small",
			   name.text);
		return;
	}
	cell.width = cell.image->width / columns;
	cell.height = cell.image->height / (uint32_t)json_array_size(rows);
	cell.scale = field_number(provider, "height", 8) / (float)cell.height;
	for (uint32_t row = 0; row < json_array_size(rows); row++) {
		const char *text = json_string_value(json_array_get(rows, row));
		const char *end =
			text ? text + json_string_length(json_array_get(rows, row)) : nullptr;
		for (uint32_t column = 0; column < columns && text != end; column++) {
			uint32_t code_point = text_decode(&text, end);
			if (code_point && !find_glyph(loader->font, code_point) &&
			    (measure(&cell, column, row) || code_point != ' ')) {
				add_glyph(loader, code_point, &cell);
			}
		}
	}
}

static void add_spaces(struct font_loader *loader, json_t *advances)
{
	const char *key;
	json_t *value;
	json_object_foreach(advances, key, value)
	{
		struct glyph space = {.scale = 1, .advance = field_number(advances, key, 0)};
		const char *text = key;
		add_glyph(loader, key[0] ? text_decode(&text, strchr(key, 0)) : 0, &space);
	}
}

/* The files of one font add up, the topmost first. */
static void add_font(struct font_loader *loader, const char *name, uint32_t depth)
{
	struct stack *stack = &loader->pack->stack;
	struct stack_file *file =
		stack_find(stack, key_path("assets", "font/", name, ".json").text);
	loader->over_limit |= depth == MAX_REFERENCE_DEPTH;
	for (; file && depth < MAX_REFERENCE_DEPTH; file = stack_lower(stack, file)) {
		if ((file->level == 0) != loader->builtin) {
			continue;
		}
		const json_t *providers =
			json_object_get(pack_document(loader->pack, file), "providers");
		for (size_t i = 0;
		     i < json_array_size(providers) && loader->providers < MAX_PROVIDERS; i++) {
			const json_t *provider = json_array_get(providers, i);
			const json_t *filter = json_object_get(provider, "filter");
			const char *type = field_type(provider, "type");
			loader->providers++;
			if (field_flag(filter, "uniform", false) ||
			    field_flag(filter, "jp", false)) {
				continue;
			}
			if (strcmp(type, "bitmap") == 0) {
				add_bitmap(loader, provider);
			} else if (strcmp(type, "space") == 0) {
				add_spaces(loader, json_object_get(provider, "advances"));
			} else if (strcmp(type, "reference") == 0) {
				add_font(loader, field_text(provider, "id", ""), depth + 1);
			}
		}
	}
}

/* Without a font file, all that is known of this texture is where ASCII lies in it. */
static void add_ascii_grid(struct font_loader *loader)
{
	const struct image *image = pack_load_image(loader->pack, "font/ascii");
	if (!image || image->width < GRID_SIDE || image->height < GRID_SIDE) {
		return;
	}
	struct glyph cell = {.image = image,
			     .width = image->width / GRID_SIDE,
			     .height = image->height / GRID_SIDE,
			     .ascent = FONT_ASCENT};
	cell.scale = 8 / (float)cell.height;
	for (uint32_t code_point = '!'; code_point <= '~'; code_point++) {
		if (measure(&cell, code_point % GRID_SIDE, code_point / GRID_SIDE)) {
			add_glyph(loader, code_point, &cell);
		}
	}
}

static void draw_missing_glyph(struct font *font)
{
	font->box = (struct image){BOX_WIDTH, BOX_HEIGHT, font->box_pixels};
	for (uint32_t y = 0; y < BOX_HEIGHT; y++) {
		for (uint32_t x = 0; x < BOX_WIDTH; x++) {
			bool edge = x % (BOX_WIDTH - 1) == 0 || y % (BOX_HEIGHT - 1) == 0;
			memset(image_pixel(&font->box, x, y), edge ? 255 : 0, 4);
		}
	}
	font->missing = (struct glyph){&font->box, 0, 0,           BOX_WIDTH,
				       BOX_HEIGHT, 1, FONT_ASCENT, BOX_WIDTH + 1};
}

static const struct font *load_font(struct pack *pack)
{
	struct font_loader loader = {.pack = pack,
				     .font = arena_alloc(&pack->arena, sizeof(struct font))};
	if (!loader.font) {
		return nullptr;
	}
	draw_missing_glyph(loader.font);
	add_font(&loader, "default", 0);
	if (loader.over_limit || loader.providers == MAX_PROVIDERS) {
		stack_warn(&pack->stack,
			   "part of the font is passed over: over the limit of %d providers, or of "
			   "%d nested references",
			   MAX_PROVIDERS, MAX_REFERENCE_DEPTH);
	}
	const struct stack_file *grid =
		stack_find(&pack->stack, "assets/minecraft/textures/font/ascii.png");
	if (grid && grid->level > 0) {
		add_ascii_grid(&loader);
	}
	loader.builtin = true;
	loader.providers = 0;
	add_font(&loader, "default", 0);
	add_ascii_grid(&loader);
	add_glyph(&loader, ' ', &(struct glyph){.scale = 1, .advance = SPACE_ADVANCE});
	return loader.font;
}

const struct glyph *pack_glyph(struct pack *pack, uint32_t code_point)
{
	static const struct glyph blank = {.scale = 1, .advance = SPACE_ADVANCE};
	const struct font *font = atomic_load_explicit(&pack->font, memory_order_acquire);
	if (!font) {
		pthread_mutex_lock(&pack->lock);
		uint32_t shortages = pack->stack.shortages;
		font = pack->font;
		font = font ? font : load_font(pack);
		if (font && shortages == pack->stack.shortages) {
			pack->font = font;
		}
		pthread_mutex_unlock(&pack->lock);
	}
	if (!font) {
		return &blank;
	}
	const struct glyph *glyph = find_glyph(font, code_point);
	return glyph ? glyph : &font->missing;
}
