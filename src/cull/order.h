/* The order of a section's translucent quads, farthest first. */
#pragma once

#include "base/pos.h"

/*
 * The order of cells depends only on which side of them the eye is, and small errors vanish with
 * distance. So sections fall into tiers, and those of a tier need sorting again only when the eye
 * has moved by its step. The last tier's step is a whole section.
 */
constexpr int ORDER_TIERS = 4;

uint32_t order_tier(struct section_pos eye, struct section_pos pos, uint32_t level);
bool order_tier_moved(uint32_t tier, const struct camera *before, const struct camera *now);
/* The section-local point to sort from: the eye, snapped to the step and drawn in to the section.
 */
void order_eye(const struct camera *camera, struct section_pos pos, uint32_t level, uint32_t tier,
	       float eye[3]);

/* Writes the indices of `count` centres. `scratch` holds twice as many items. Ties keep their
 * order. */
void order_quads(const float (*centres)[3], uint32_t count, const float eye[3], uint32_t *order,
		 uint64_t *scratch);
