/* The bytes are a record of a region file. Their first four also serve as a header's entry. */
#include "tests/fuzz/fuzz.h"

#include "anvil/inflate.h"
#include "anvil/region.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct inflater inflater;
	static struct region_file file;
	struct reader record = reader_over(data, size);
	struct reader nbt;
	if (inflate_record(&inflater, "/nonexistent", (struct column_pos){0, 0}, record, &nbt) ==
	    0) {
		assert(reader_left(&nbt) <= INFLATE_LIMIT_BYTES);
	}

	struct region_span span;
	const char *problem;
	reader_copy(&record, file.header.locations, sizeof(uint32_t));
	file.stamp.size = size * 1000;
	if (region_locate(&file, 0, &span, &problem) == 0) {
		assert(span.size > 0 && span.offset + span.size <= file.stamp.size);
	}
	return 0;
}
