/* What a monitor's EDID says about itself. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct edid {
	char name[14]; /* printable ASCII; may be empty */
	bool pq;       /* takes SMPTE ST 2084 with static metadata */
	bool bt2020;   /* takes BT.2020 RGB */
};

/* Reads up to 256 blocks, all that the format allows. A damaged block says nothing. */
struct edid edid_parse(const uint8_t *data, size_t size);
