#include "mesh/far_faces.h"

#include "base/alloc.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>

/* How far back a face looks for one that it continues. */
constexpr int MERGE_WINDOW = 12;
/* Colours and light this close are taken as the same, so that more faces merge. */
constexpr int COLOR_TOLERANCE = 5;
constexpr int LIGHT_TOLERANCE = 8;
/* In cells: the height of one face, and how far up from its section's floor it may reach. */
constexpr int MAX_HEIGHT = 15;
constexpr int MAX_REACH = 18;
/* Of 256: what ambient occlusion leaves, on the whole, of steps and of the ground between them. */
constexpr int SIDE_OPENNESS = 220;
constexpr int TOP_OPENNESS = 248;

struct finder {
	struct far_faces *faces;
	const struct far_field *field;
	int32_t width;      /* of a cell, in blocks */
	size_t group_start; /* the first face of this group and facing */
	bool failed;
};

/* Sums of colour and light. */
struct mixture {
	color_sum color;
	uint32_t sky, block, count;
};

static void mix(struct mixture *mixture, uint32_t rgb, uint32_t sky, uint32_t block, uint32_t count)
{
	mixture->color += color_sum_of(rgb) * count;
	mixture->sky += sky * count;
	mixture->block += block * count;
	mixture->count += count;
}

static void take_mixture(struct far_face *face, const struct mixture *mixture, uint32_t openness)
{
	color_sum mean = color_sum_of(color_sum_mean(mixture->color, mixture->count));
	face->color = color_sum_mean(mean * (face->water ? 256 : openness), 256);
	face->sky = (uint8_t)(mixture->sky / mixture->count);
	face->block = (uint8_t)(mixture->block / mixture->count);
}

static bool look_alike(const struct far_face *a, const struct far_face *b)
{
	for (int shift = 0; shift < 24; shift += 8) {
		if (abs((int)(a->color >> shift & 255) - (int)(b->color >> shift & 255)) >
		    (a->water ? 1 : COLOR_TOLERANCE)) {
			return false;
		}
	}
	return a->water == b->water && abs(a->sky - b->sky) <= LIGHT_TOLERANCE &&
	       abs(a->block - b->block) <= LIGHT_TOLERANCE;
}

static bool continues_along_s(const struct far_face *before, const struct far_face *face)
{
	int reach = before->more_s + 1;
	bool along_z = face->facing >= FACE_WEST;
	return before->y == face->y && before->height == face->height &&
	       before->x + (along_z ? 0 : reach) == face->x &&
	       before->z + (along_z ? reach : 0) == face->z && look_alike(before, face);
}

static void add_face(struct finder *finder, const struct far_face *face)
{
	struct far_faces *faces = finder->faces;
	for (size_t i = faces->count; i > finder->group_start && i + MERGE_WINDOW > faces->count;
	     i--) {
		if (continues_along_s(&faces->items[i - 1], face)) {
			faces->items[i - 1].more_s++;
			return;
		}
	}
	if (alloc_reserve(&faces->items, &faces->capacity, faces->count + 1, sizeof(*face)) < 0) {
		finder->failed = true;
		return;
	}
	faces->items[faces->count++] = *face;
}

/* Joins the rows of the group's level faces into rectangles. */
static void merge_rows(struct finder *finder)
{
	struct far_face *items = finder->faces->items;
	size_t kept = finder->group_start;
	for (size_t i = kept; i < finder->faces->count; i++) {
		const struct far_face *row = &items[i];
		struct far_face *joined = nullptr;
		for (size_t at = kept;
		     !joined && at > finder->group_start && at + 2 * MERGE_WINDOW > kept; at--) {
			struct far_face *before = &items[at - 1];
			if (before->y == row->y && before->x == row->x &&
			    before->more_s == row->more_s &&
			    before->z + before->more_t + 1 == row->z && look_alike(before, row)) {
				joined = before;
			}
		}
		if (joined) {
			joined->more_t++;
		} else {
			items[kept++] = *row;
		}
	}
	finder->faces->count = kept;
}

static int32_t steps_of(const struct finder *finder, int32_t blocks)
{
	return blocks * (FAR_CELL_STEPS / finder->width);
}

/* The faces that look up near a top: those of a slope lie both under and over it. */
static struct mixture top_mixture(const struct finder *finder, const struct far_stack *stack,
				  int32_t y)
{
	int32_t reach = MIN(finder->width, 12);
	struct mixture mixture = {};
	for (int32_t step = -1; step <= 1; step += 2) {
		for (int32_t i = step > 0; i <= reach; i++) {
			struct far_cell cell = far_cell_at(finder->field, stack, y + i * step);
			if ((cell.kind == FAR_SOLID) != (step < 0)) {
				break;
			}
			mix(&mixture, cell.top, cell.top_sky, cell.top_block, cell.top_count);
		}
	}
	return mixture;
}

/* With `at_border`, what lies beyond may be drawn in finer cells that leave a gap. */
static bool has_face(struct far_cell cell, struct far_cell beyond, enum face facing, bool at_border)
{
	if (cell.kind == FAR_AIR || cell.masked >> facing & 1) {
		return false;
	}
	return beyond.kind < cell.kind ||
	       (beyond.kind == FAR_SOLID && beyond.masked >> (facing ^ 1) & 1) ||
	       (at_border && cell.kind == FAR_SOLID && !beyond.sealed);
}

static void find_level_faces(struct finder *finder, struct far_face face)
{
	const struct far_stack *stack = &finder->field->stacks[face.z + 1][face.x + 1];
	bool up = face.facing == FACE_UP;
	for (int32_t y = stack->high - 1; y >= stack->low + !up; y--) {
		struct far_cell cell = far_cell_at(finder->field, stack, y);
		if (cell.kind == FAR_AIR) {
			continue;
		}
		struct far_cell beyond = far_cell_at(finder->field, stack, up ? y + 1 : y - 1);
		face.water = cell.kind == FAR_WATER;
		if (!has_face(cell, beyond, face.facing, false) || (face.water && !up)) {
			continue;
		}
		struct mixture mixture = {};
		if (up && !face.water) {
			mixture = top_mixture(finder, stack, y);
		}
		if (mixture.count == 0) {
			mix(&mixture, cell.side, beyond.sky, beyond.block, 1);
		}
		take_mixture(&face, &mixture, TOP_OPENNESS);
		/* Still water stands a ninth of a block short. */
		face.y =
			steps_of(finder, y + up) - (face.water ? (steps_of(finder, 1) + 4) / 9 : 0);
		add_face(finder, &face);
	}
}

/* A side that is being gathered, from the top down. */
struct wall {
	struct far_face
		face; /* finished pieces that look alike; its height is 0 if there are none */
	struct far_face piece; /* up to a cell high */
	struct mixture mixture;
};

static void end_wall(struct finder *finder, struct wall *wall)
{
	if (wall->face.height) {
		add_face(finder, &wall->face);
	}
	wall->face.height = 0;
}

/* `y` is the lowest block of the piece. */
static void end_piece(struct finder *finder, struct wall *wall, int32_t y)
{
	struct far_face *piece = &wall->piece;
	int32_t blocks = (int32_t)wall->mixture.count;
	if (blocks == 0) {
		return;
	}
	take_mixture(piece, &wall->mixture, SIDE_OPENNESS);
	wall->mixture = (struct mixture){};
	/* Rounding hangs below, behind the neighbour's top. */
	int32_t height = (steps_of(finder, blocks) + FAR_HEIGHT_STEP - 1) & -FAR_HEIGHT_STEP;
	piece->height = (uint16_t)height;
	piece->y = steps_of(finder, y + blocks) - height;
	int32_t joined = wall->face.height + height;
	int32_t section_floor = (far_cell_y(piece->y) & ~15) * FAR_CELL_STEPS;
	if (wall->face.height && joined <= MAX_HEIGHT * FAR_CELL_STEPS &&
	    piece->y + joined <= section_floor + MAX_REACH * FAR_CELL_STEPS &&
	    look_alike(&wall->face, piece)) {
		wall->face.y = piece->y;
		wall->face.height += piece->height;
	} else {
		end_wall(finder, wall);
		wall->face = *piece;
	}
}

/*
 * Across a patch's border may be another level, and across a column's at level 1, full detail.
 * There a wall stands wherever the real blocks might leave a gap.
 */
static bool crosses_border(const struct finder *finder, int32_t x, int32_t z, const int8_t *step)
{
	int32_t span = finder->field->patch.level == 1 ? FAR_GROUP_CELLS : FAR_PATCH_CELLS;
	return ((x ^ (x + step[0])) | (z ^ (z + step[2]))) & span;
}

static void find_sides(struct finder *finder, struct far_face face)
{
	const struct far_field *field = finder->field;
	const int8_t *step = face_step(face.facing);
	const struct far_stack *stack = &field->stacks[face.z + 1][face.x + 1];
	const struct far_stack *other = &field->stacks[face.z + 1 + step[2]][face.x + 1 + step[0]];
	bool border = crosses_border(finder, face.x, face.z, step);
	bool alongside = other->high > other->bottom && other->bottom <= stack->bottom;
	int32_t end = alongside ? MAX(MIN(stack->low, other->low), stack->bottom) : stack->bottom;
	struct wall wall = {.piece = face};
	for (int32_t y = stack->high - 1; y >= end; y--) {
		struct far_cell cell = far_cell_at(field, stack, y);
		struct far_cell beyond = far_cell_at(field, other, y);
		bool water = cell.kind == FAR_WATER;
		bool open = has_face(cell, beyond, face.facing, border);
		if (!open || water != wall.piece.water) {
			end_piece(finder, &wall, y + 1);
			end_wall(finder, &wall);
			wall.piece.water = water;
		}
		if (open) {
			mix(&wall.mixture, cell.side, beyond.sky, beyond.block, 1);
		}
		if (wall.mixture.count == (uint32_t)finder->width) {
			end_piece(finder, &wall, y);
		}
	}
	end_piece(finder, &wall, end);
	end_wall(finder, &wall);
}

static void find_in_group(struct finder *finder, uint32_t x, uint32_t z, enum face facing)
{
	finder->group_start = finder->faces->count;
	for (uint32_t i = 0; i < FAR_GROUP_CELLS * FAR_GROUP_CELLS; i++) {
		uint32_t s = i % FAR_GROUP_CELLS;
		uint32_t row = i / FAR_GROUP_CELLS;
		struct far_face face = {.x = (uint8_t)(x + (facing >= FACE_WEST ? row : s)),
					.z = (uint8_t)(z + (facing >= FACE_WEST ? s : row)),
					.facing = (uint8_t)facing};
		(facing <= FACE_UP ? find_level_faces : find_sides)(finder, face);
	}
	if (facing <= FACE_UP) {
		merge_rows(finder);
	}
}

int far_faces_find(struct far_faces *faces, const struct far_field *field)
{
	struct finder finder = {.faces = faces, .field = field, .width = 1 << field->patch.level};
	faces->count = 0;
	for (enum face facing = 0; facing < FACE_COUNT && field->cell_count; facing++) {
		for (uint32_t z = 0; z < FAR_PATCH_CELLS; z += FAR_GROUP_CELLS) {
			for (uint32_t x = 0; x < FAR_PATCH_CELLS; x += FAR_GROUP_CELLS) {
				find_in_group(&finder, x, z, facing);
			}
		}
	}
	return finder.failed ? -ENOMEM : 0;
}
