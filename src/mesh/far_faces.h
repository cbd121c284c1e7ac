/* The faces of a reduced patch, before they are packed into meshes. */
#pragma once

#include "mesh/far_field.h"

/* Faces are merged within squares of this many cells: at level 1, one column. */
constexpr int FAR_GROUP_CELLS = 8;
constexpr int FAR_CELL_STEPS = 256; /* heights are in these parts of a cell's width */
constexpr int FAR_HEIGHT_STEP = FAR_CELL_STEPS >> 3;

struct far_face {
	int32_t y;       /* of its lower edge */
	uint16_t height; /* of a side: a multiple of FAR_HEIGHT_STEP */
	uint8_t x, z;    /* its first cell, in the patch */
	uint8_t more_s,
		more_t; /* further cells, along the axes of struct quad; t is for level faces */
	uint8_t facing; /* enum face */
	bool water;
	uint8_t sky, block;
	uint32_t color; /* RGB */
};

/* A face is placed at the cell nearest to its `y`, and moved from there by an offset. */
static inline int32_t far_cell_y(int32_t y)
{
	return (y + FAR_CELL_STEPS / 2) >> 8;
}

/* Zeroed, it is empty. The caller frees `items`. */
struct far_faces {
	struct far_face *items;
	size_t count, capacity;
};

/* Replaces the faces with those of the field. */
int far_faces_find(struct far_faces *faces, const struct far_field *field);
