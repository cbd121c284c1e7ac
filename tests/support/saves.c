#include "tests/support/saves.h"

#include "anvil/section.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <lz4.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

constexpr int DATA_VERSION_1_21 = 3953;
constexpr int FIRST_TIMESTAMP = 1'700'000'000;
/* Smaller than the game's, so that small chunks take several. */
constexpr int LZ4_BLOCK_BYTES = 4096;

static void put_blocks(struct bytes *out, const struct test_chunk *chunk, struct section_pos pos)
{
	const char *palette[SECTION_CELLS];
	uint16_t indices[SECTION_CELLS];
	uint32_t count = 0;
	for (int32_t cell = 0; cell < SECTION_CELLS; cell++) {
		struct block_pos at = {pos.x * 16 + (cell & 15), pos.y * 16 + (cell >> 8),
				       pos.z * 16 + (cell >> 4 & 15)};
		const char *state = chunk->block(chunk->user, at);
		state = state ? state : "minecraft:air";
		uint16_t index = 0;
		while (index < count && palette[index] != state &&
		       strcmp(palette[index], state) != 0) {
			index++;
		}
		palette[index] = state;
		count += index == count;
		indices[cell] = index;
	}
	uint64_t words[SECTION_CELLS / 4];
	section_pack_indices(indices, section_index_bits(count), words);
	put_block_states(out, palette, count, words);
}

struct bytes test_chunk_nbt(const struct test_chunk *chunk, struct column_pos pos)
{
	struct bytes out = {};
	uint32_t count = chunk->section_count ? chunk->section_count : 8;
	put_compound(&out, "");
	put_string(&out, "Status", chunk->status ? chunk->status : "minecraft:full");
	put_integer(&out, NBT_INT, "xPos", pos.x);
	put_integer(&out, NBT_INT, "yPos", chunk->min_section);
	put_integer(&out, NBT_INT, "zPos", pos.z);
	put_integer(&out, NBT_BYTE, "isLightOn", chunk->daylight);
	put_list(&out, NBT_LIST, "sections", NBT_COMPOUND, count);
	for (int32_t y = chunk->min_section; y < chunk->min_section + (int32_t)count; y++) {
		put_integer(&out, NBT_BYTE, "Y", y);
		put_blocks(&out, chunk, (struct section_pos){pos.x, y, pos.z});
		put_biome(&out, chunk->biome ? chunk->biome : "minecraft:plains");
		if (chunk->daylight) {
			put_list(&out, NBT_BYTE_ARRAY, "SkyLight", NBT_END, SECTION_LIGHT_BYTES);
			memset(bytes_room(&out, SECTION_LIGHT_BYTES), 0xff, SECTION_LIGHT_BYTES);
			out.size += SECTION_LIGHT_BYTES;
		}
		put_end(&out);
	}
	if (chunk->more) {
		chunk->more(chunk->user, pos, &out);
	}
	put_integer(&out, NBT_INT, "DataVersion", DATA_VERSION_1_21);
	put_end(&out);
	return out;
}

static void add_lz4_block(struct bytes *out, const uint8_t *data, int size)
{
	char packed[LZ4_COMPRESSBOUND(LZ4_BLOCK_BYTES)];
	int packed_size =
		size ? LZ4_compress_default((const char *)data, packed, size, sizeof(packed)) : 0;
	uint32_t fields[] = {htole32((uint32_t)packed_size), htole32((uint32_t)size),
			     htole32(size ? XXH32(data, (size_t)size, 0x9747b28c) & 0xfffffff : 0)};
	bytes_add(out, size ? "LZ4Block\x26" : "LZ4Block\x16", 9);
	bytes_add(out, fields, sizeof(fields));
	bytes_add(out, packed, (size_t)packed_size);
}

struct bytes test_compress(const struct bytes *nbt, uint32_t compression)
{
	struct bytes out = {};
	if (compression == COMPRESSION_GZIP || compression == COMPRESSION_ZLIB) {
		struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
		size_t room = libdeflate_gzip_compress_bound(compressor, nbt->size);
		uint8_t *packed = bytes_room(&out, room);
		out.size = (compression == COMPRESSION_GZIP ? libdeflate_gzip_compress
							    : libdeflate_zlib_compress)(
			compressor, nbt->data, nbt->size, packed, room);
		libdeflate_free_compressor(compressor);
	} else if (compression == COMPRESSION_LZ4) {
		for (size_t at = 0; at < nbt->size; at += LZ4_BLOCK_BYTES) {
			add_lz4_block(&out, nbt->data + at,
				      (int)MIN(nbt->size - at, LZ4_BLOCK_BYTES));
		}
		add_lz4_block(&out, nullptr, 0);
	} else {
		bytes_add(&out, nbt->data, nbt->size);
	}
	return out;
}

void test_patch(const char *path, uint64_t offset, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	assert_int_equal(pwrite(fd, data, size, (off_t)offset), size);
	close(fd);
}

struct test_place test_region_put(const char *folder, struct column_pos pos,
				  const struct bytes *nbt, uint32_t compression)
{
	char name[PATH_MAX];
	const char *path = test_format("%s", region_path(name, folder, region_of(pos)));
	struct region_file file;
	region_load(&file, folder, region_of(pos));
	region_close(&file);
	if (file.stamp.size < sizeof(file.header)) {
		test_write(path, &file.header, sizeof(file.header));
	}
	struct bytes packed = test_compress(nbt, compression % COMPRESSION_EXTERNAL);
	if (compression & COMPRESSION_EXTERNAL) {
		test_write(test_format("%s/c.%d.%d.mcc", folder, pos.x, pos.z), packed.data,
			   packed.size);
		packed.size = 0;
	}
	struct bytes record = {};
	bytes_add_number(&record, (int64_t)packed.size + 1, 4);
	bytes_add_number(&record, compression, 1);
	bytes_add(&record, packed.data, packed.size);
	uint64_t sector = MAX((file.stamp.size + REGION_SECTOR_BYTES - 1) / REGION_SECTOR_BYTES, 2);
	uint64_t sectors = (record.size + REGION_SECTOR_BYTES - 1) / REGION_SECTOR_BYTES;
	assert_in_range(sectors, 1, 255);
	struct test_place place = {path, {sector * REGION_SECTOR_BYTES, record.size}};
	test_patch(path, place.span.offset, record.data, record.size);

	uint32_t slot = region_slot(pos);
	uint32_t timestamp = MAX(be32toh(file.header.timestamps[slot]), FIRST_TIMESTAMP) + 1;
	file.header.locations[slot] = htobe32((uint32_t)(sector << 8 | sectors));
	file.header.timestamps[slot] = htobe32(timestamp);
	test_patch(path, 0, &file.header, sizeof(file.header));
	bytes_finish(&packed);
	bytes_finish(&record);
	return place;
}

struct test_place test_chunk_put(const char *folder, const struct test_chunk *chunk,
				 struct column_pos pos)
{
	struct bytes nbt = test_chunk_nbt(chunk, pos);
	struct test_place place = test_region_put(folder, pos, &nbt, COMPRESSION_ZLIB);
	bytes_finish(&nbt);
	return place;
}

void test_age(const char *path)
{
	struct timespec then = {.tv_sec = time(nullptr) - 3600};
	assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

void test_write_nbt(const char *path, const struct bytes *nbt)
{
	struct bytes packed = test_compress(nbt, COMPRESSION_GZIP);
	test_write(path, packed.data, packed.size);
	bytes_finish(&packed);
}

const char *test_save(const struct test_chunk *chunk, struct column_pos low, struct column_pos high)
{
	const char *folder = test_folder();
	const char *regions = test_format("%s/region", folder);
	for (int32_t z = low.z; z <= high.z; z++) {
		for (int32_t x = low.x; x <= high.x; x++) {
			test_chunk_put(regions, chunk, (struct column_pos){x, z});
		}
	}
	return folder;
}
