#include "render/packet.h"

#include <assert.h>

struct frame_packet *packet_begin(struct packet_ring *ring, struct pack *pack)
{
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		struct frame_packet *packet = &ring->slots[i];
		if (packet->leases == 0) {
			packet->leases = 1;
			packet->pack = pack_retain(pack);
			draw_list_reset(&packet->draws);
			return packet;
		}
	}
	return nullptr;
}

void packet_ring_finish(struct packet_ring *ring)
{
	assert(packet_ring_live(ring) == 0);
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		thing_list_finish(&ring->slots[i].things);
		draw_list_finish(&ring->slots[i].draws);
	}
}

uint32_t packet_ring_live(const struct packet_ring *ring)
{
	uint32_t live = 0;
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		live += ring->slots[i].leases > 0;
	}
	return live;
}

const struct frame_packet *packet_lease(const struct frame_packet *packet)
{
	assert(packet->leases > 0);
	((struct frame_packet *)packet)->leases++;
	return packet;
}

void packet_release(const struct frame_packet *packet)
{
	struct frame_packet *slot = (struct frame_packet *)packet;
	if (!slot) {
		return;
	}
	assert(slot->leases > 0);
	if (--slot->leases == 0) {
		thing_list_reset(&slot->things);
		pack_release(slot->pack);
		slot->pack = nullptr;
	}
}
