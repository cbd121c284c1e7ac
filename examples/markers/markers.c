/*
 * Labels named places, each with a beam and its distance. Every setting is a place:
 *
 *   markers.NAME=X,Y,Z
 *
 * With none, it marks the ground every 32 blocks around the camera, with the coordinates.
 */
#include <voxkiosk/mod.h>

constexpr int MAX_MARKERS = 128;
constexpr int GRID = 32;
constexpr int GRID_RADIUS = 2;
constexpr int BEAM_HEIGHT = 6;
#define COLOR VOX_RGBA(80, 220, 255, 255)

struct place {
	double at[3];
	char name[64];
};

/* What a frame takes from extraction to drawing. */
struct marker {
	float at[3];
	char label[96];
};

struct markers {
	uint32_t count;
	struct marker items[MAX_MARKERS];
};

static const struct vox_field schema[] = {
	VOX_SEQUENCE(struct markers, count, items),
	VOX_RECORD(struct markers, items[0], 2),
	VOX_FIELD(struct marker, at, VOX_POSITION),
	VOX_FIELD(struct marker, label, VOX_TEXT),
};

static struct place places[MAX_MARKERS];
static uint32_t place_count;
static int32_t key;

static int setup(struct vox_call *call)
{
	for (;; place_count++) {
		struct place place;
		int32_t length = vox_setting_key(call, place_count, place.name, sizeof(place.name));
		if (length < 0) {
			break;
		}
		if (length >= (int32_t)sizeof(place.name) || place_count == MAX_MARKERS) {
			return vox_panic(call, "there may be 128 places, with names of 63 bytes");
		}
		vox_setting_numbers(call, place.name, place.at, 3);
		places[place_count] = place;
	}
	key = vox_add_key(call, "markers", schema, VOX_COUNT(schema));
	return VOX_OK;
}

/* Both return where the text now ends. */
static char *put_text(char *end, const char *text)
{
	while ((*end = *text++)) {
		end++;
	}
	return end;
}

static char *put_number(char *end, int32_t number)
{
	char digits[12] = "";
	char *first = &digits[11];
	for (int32_t rest = number; rest || !*first; rest /= 10) {
		*--first = (char)('0' + (rest < 0 ? -(rest % 10) : rest % 10));
	}
	return put_text(put_text(end, number < 0 ? "-" : ""), first);
}

/* The nearest whole root, since a mod has no maths library. */
static int32_t root(double square)
{
	double guess = square + 1;
	for (int i = 0; i < 32; i++) {
		guess = (guess + square / guess) / 2;
	}
	return (int32_t)(guess + 0.5);
}

static void mark(struct markers *markers, const struct vox_frame *frame, const struct place *place)
{
	double x = place->at[0] - frame->x;
	double y = place->at[1] - frame->y;
	double z = place->at[2] - frame->z;
	double square = x * x + y * y + z * z;
	if (square < 1e11) {
		struct marker *marker = &markers->items[markers->count++];
		*marker = (struct marker){.at = {(float)x, (float)y, (float)z}};
		char *end = put_text(put_text(marker->label, place->name), "\n");
		put_text(put_number(end, root(square)), " m");
	}
}

static void mark_grid(struct vox_call *call, struct markers *markers, const struct vox_frame *frame)
{
	for (int32_t i = -GRID_RADIUS; i <= GRID_RADIUS; i++) {
		for (int32_t j = -GRID_RADIUS; j <= GRID_RADIUS; j++) {
			int32_t x = (((int32_t)frame->x + GRID / 2) & -GRID) + i * GRID;
			int32_t z = (((int32_t)frame->z + GRID / 2) & -GRID) + j * GRID;
			int32_t y;
			if (vox_surface(call, x, z, &y) == 0) {
				struct place place = {.at = {x + 0.5, y, z + 0.5}};
				put_number(put_text(put_number(place.name, x), ", "), z);
				mark(markers, frame, &place);
			}
		}
	}
}

static int extract(struct vox_call *call, const struct vox_frame *frame)
{
	struct markers markers;
	markers.count = 0;
	for (uint32_t i = 0; i < place_count; i++) {
		mark(&markers, frame, &places[i]);
	}
	if (!place_count) {
		mark_grid(call, &markers, frame);
	}
	vox_put(call, key, &markers,
		offsetof(struct markers, items) + markers.count * sizeof(struct marker));
	return VOX_OK;
}

static void draw_marker(struct vox_call *call, const struct marker *marker, float line_pixels)
{
	const float *at = marker->at;
	struct vox_line beam = {
		{at[0], at[1], at[2]}, {at[0], at[1] + BEAM_HEIGHT, at[2]}, line_pixels / 6, COLOR};
	/* The beam fades where the scene is in front of it. */
	vox_set_style(call, (struct vox_style){.stage = VOX_AFTER_TRANSLUCENT,
					       .reads_depth = 1,
					       .gap = {-1, 0},
					       .gap_alpha = {0.3f, 1}});
	vox_draw_lines(call, &beam, 1);

	struct vox_text label = {.at = {at[0], at[1] + BEAM_HEIGHT, at[2]},
				 .size = line_pixels,
				 .in_pixels = 1,
				 .anchor = {0.5f, 1},
				 .color = VOX_RGBA(255, 255, 255, 255),
				 .background = VOX_RGBA(0, 24, 40, 170)};
	vox_copy_text(label.text, sizeof(label.text), marker->label);
	vox_set_style(call, (struct vox_style){.stage = VOX_OVERLAY});
	vox_draw_texts(call, &label, 1);
}

static float square_distance(const struct marker *marker)
{
	const float *at = marker->at;
	return at[0] * at[0] + at[1] * at[1] + at[2] * at[2];
}

static int draw(struct vox_call *call, const struct vox_frame *frame)
{
	struct markers markers;
	if (vox_get(call, key, &markers, sizeof(markers)) < 0) {
		return VOX_OK;
	}
	uint32_t scale = 1 + frame->height / 720;
	/* The furthest first, so that nearer labels cover it. */
	while (markers.count) {
		struct marker *furthest = markers.items;
		for (uint32_t i = 1; i < markers.count; i++) {
			if (square_distance(&markers.items[i]) > square_distance(furthest)) {
				furthest = &markers.items[i];
			}
		}
		draw_marker(call, furthest, (float)(10 * scale));
		*furthest = markers.items[--markers.count];
	}
	return VOX_OK;
}

VOX_MOD(.id = "markers", .setup = setup, .extract_level_render_state = extract, .draw = draw)
