#include "pack/cache.h"

#include "pack/internal.h"

/* The link to the claim on that entry, or the one that ends the list. */
static struct claim **find_claim(struct pack *pack, const struct map *cache, uint64_t key)
{
	struct claim **link = &pack->claims;
	while (*link && ((*link)->cache != cache || (*link)->key != key)) {
		link = &(*link)->next;
	}
	return link;
}

void *cache_claim(struct pack *pack, struct claim *claim, struct map *cache, uint64_t key)
{
	while (*find_claim(pack, cache, key)) {
		pthread_cond_wait(&pack->settled, &pack->lock);
	}
	void *value = map_get(cache, key);
	if (!value) {
		*claim = (struct claim){pack->claims, cache, key, pack->stack.shortages};
		pack->claims = claim;
	}
	return value;
}

bool cache_settle(struct pack *pack, struct claim *claim, void *value)
{
	*find_claim(pack, claim->cache, claim->key) = claim->next;
	pthread_cond_broadcast(&pack->settled);
	if (!value || claim->shortages != pack->stack.shortages) {
		return false;
	}
	if (map_put(claim->cache, claim->key, value) < 0) {
		pack_no_memory(pack);
		return false;
	}
	return true;
}
