#include "kms/edid.h"

#include "base/util.h"

#include <string.h>

constexpr int BLOCK_BYTES = 128;
constexpr int MAX_BLOCKS = 256;
constexpr int FIRST_DESCRIPTOR = 54;
constexpr int DESCRIPTOR_BYTES = 18;
constexpr int DESCRIPTOR_COUNT = 4;
constexpr int DESCRIPTOR_TEXT = 5;

/* From CTA-861. */
constexpr int EXTENSION_CTA = 0x02;
constexpr int CTA_FIRST_DATA_BLOCK = 4;
constexpr int TAG_EXTENDED = 7;
constexpr int EXTENDED_COLORIMETRY = 5;
constexpr int EXTENDED_HDR_STATIC = 6;
constexpr int COLORIMETRY_BT2020_RGB = 0x80;
constexpr int EOTF_PQ = 0x04;
constexpr int METADATA_TYPE_1 = 0x01;

static bool block_is_sound(const uint8_t *block)
{
	uint32_t sum = 0;
	for (size_t i = 0; i < BLOCK_BYTES; i++) {
		sum += block[i];
	}
	return sum % 256 == 0;
}

static void read_name(struct edid *edid, const uint8_t *base)
{
	static const uint8_t name_tag[] = {0, 0, 0, 0xfc};
	for (size_t i = 0; i < DESCRIPTOR_COUNT; i++) {
		const uint8_t *descriptor = base + FIRST_DESCRIPTOR + i * DESCRIPTOR_BYTES;
		if (memcmp(descriptor, name_tag, sizeof(name_tag)) != 0) {
			continue;
		}
		const uint8_t *text = descriptor + DESCRIPTOR_TEXT;
		for (size_t n = 0; n < sizeof(edid->name) - 1 && text[n] >= ' ' && text[n] <= '~';
		     n++) {
			edid->name[n] = (char)text[n];
		}
		return;
	}
}

static void read_extended(struct edid *edid, const uint8_t *payload, size_t size)
{
	if (size >= 2 && payload[0] == EXTENDED_COLORIMETRY) {
		edid->bt2020 = payload[1] & COLORIMETRY_BT2020_RGB;
	} else if (size >= 3 && payload[0] == EXTENDED_HDR_STATIC) {
		edid->pq = (payload[1] & EOTF_PQ) && (payload[2] & METADATA_TYPE_1);
	}
}

static void read_cta(struct edid *edid, const uint8_t *block)
{
	size_t end = MIN(block[2], BLOCK_BYTES - 1);
	for (size_t at = CTA_FIRST_DATA_BLOCK; at < end;) {
		size_t size = block[at] & 0x1f;
		if (at + 1 + size > end) {
			return;
		}
		if (block[at] >> 5 == TAG_EXTENDED) {
			read_extended(edid, block + at + 1, size);
		}
		at += 1 + size;
	}
}

struct edid edid_parse(const uint8_t *data, size_t size)
{
	static const uint8_t header[] = {0, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0};
	struct edid edid = {};
	if (size < BLOCK_BYTES || memcmp(data, header, sizeof(header)) != 0) {
		return edid;
	}
	read_name(&edid, data);
	for (size_t i = 1; i < MIN(size / BLOCK_BYTES, MAX_BLOCKS); i++) {
		const uint8_t *block = data + i * BLOCK_BYTES;
		if (block[0] == EXTENSION_CTA && block_is_sound(block)) {
			read_cta(&edid, block);
		}
	}
	return edid;
}
