#include "kms/edid.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The fuzzer would rarely get a checksum right. */
	uint8_t *mended = malloc(size + 1);
	if (!mended) {
		return 0;
	}
	memcpy(mended, data, size);
	for (size_t block = 0; block + 128 <= size; block += 128) {
		mended[block + 127] = 0;
		for (size_t i = 0; i < 127; i++) {
			mended[block + 127] -= mended[block + i];
		}
	}
	struct edid edid = edid_parse(mended, size);
	free(mended);
	if (!memchr(edid.name, '\0', sizeof(edid.name))) {
		abort();
	}
	return 0;
}
