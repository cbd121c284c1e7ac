/* The order of a section's translucent quads, farthest first. */
#pragma once

#include "base/pos.h"

#include <stddef.h>

/*
 * The section-local point to sort from. The order of cells depends only on which side of them the
 * eye is, so this is the eye drawn in to the section and snapped, more coarsely with distance: it
 * changes, and the section needs sorting again, only when the order may have.
 */
void order_eye(const struct camera *camera, struct section_pos pos, uint32_t level, float eye[3]);

/* Writes the indices of `count` centres. `scratch` holds twice as many items. Ties keep their
 * order. */
void order_quads(const float (*centres)[3], uint32_t count, const float eye[3], uint32_t *order,
		 uint64_t *scratch);
