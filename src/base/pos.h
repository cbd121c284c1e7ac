/* Positions and directions, in the game's axes: +X east, +Y up, +Z south. */
#pragma once

#include <math.h>
#include <stdint.h>

struct block_pos {
	int32_t x, y, z;
};

struct section_pos {
	int32_t x, y, z;
};

struct column_pos {
	int32_t x, z;
};

struct region_pos {
	int32_t x, z;
};

/* A face and its opposite differ in the lowest bit. */
enum face {
	FACE_DOWN,
	FACE_UP,
	FACE_NORTH,
	FACE_SOUTH,
	FACE_WEST,
	FACE_EAST,
	FACE_NONE
};
constexpr int FACE_COUNT = 6;

/* The eye. Angles are degrees: yaw 0 looks south and 90 west; pitch 90 looks down. */
struct camera {
	double x, y, z;
	double yaw, pitch;
	double fov; /* vertical */
};

/* The unit step through a face, as x, y, z. */
static inline const int8_t *face_step(enum face face)
{
	static const int8_t steps[FACE_COUNT + 1][3] = {
		{0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}, {-1, 0, 0}, {1, 0, 0}, {0, 0, 0}};
	return steps[face];
}

static inline struct block_pos camera_block(const struct camera *camera)
{
	return (struct block_pos){(int32_t)floor(camera->x), (int32_t)floor(camera->y),
				  (int32_t)floor(camera->z)};
}

static inline struct section_pos section_of(struct block_pos pos)
{
	return (struct section_pos){pos.x >> 4, pos.y >> 4, pos.z >> 4};
}

static inline struct column_pos column_of(struct block_pos pos)
{
	return (struct column_pos){pos.x >> 4, pos.z >> 4};
}

static inline struct column_pos camera_column(const struct camera *camera)
{
	return column_of(camera_block(camera));
}

static inline double camera_distance(const struct camera *a, const struct camera *b)
{
	return hypot(hypot(a->x - b->x, a->y - b->y), a->z - b->z);
}

/* Index of a block within its section. */
static inline uint32_t cell_of(struct block_pos pos)
{
	return (uint32_t)((pos.y & 15) << 8 | (pos.z & 15) << 4 | (pos.x & 15));
}

/* The disc of `radius` chunks that is loaded and drawn. */
static inline bool column_in_range(struct column_pos pos, struct column_pos centre, uint32_t radius)
{
	int64_t x = (int64_t)pos.x - centre.x;
	int64_t z = (int64_t)pos.z - centre.z;
	return x * x + z * z <= (int64_t)radius * (radius + 1);
}

static inline uint64_t column_key(struct column_pos pos)
{
	return (uint64_t)(uint32_t)pos.x << 32 | (uint32_t)pos.z;
}

/* 24 signed bits for x and z, which is past the world border. */
static inline uint64_t section_key(struct section_pos pos)
{
	return ((uint64_t)pos.x & 0xffffff) << 40 | ((uint64_t)pos.z & 0xffffff) << 16 |
	       ((uint64_t)pos.y & 0xffff);
}
