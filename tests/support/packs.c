#include "tests/support/packs.h"

#include "anvil/store.h"
#include "pack/archive.h"
#include "pack/fields.h"

#include <endian.h>
#include <spng.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

void test_pack_json(const char *folder, const char *path, const char *json)
{
	char *text = strdup(json);
	for (char *at = text; (at = strchr(at, '\''));) {
		*at = '"';
	}
	test_write_text(test_format("%s/%s", folder, path), text);
	free(text);
}

void test_pack_texture(const char *folder, const char *name, uint32_t width, uint32_t height,
		       const uint32_t *colors)
{
	size_t count = (size_t)width * height;
	uint32_t *pixels = calloc(count, 4);
	for (size_t i = 0; i < count; i++) {
		pixels[i] = htobe32(colors[i]);
	}
	spng_ctx *context = spng_ctx_new(SPNG_CTX_ENCODER);
	spng_set_option(context, SPNG_ENCODE_TO_BUFFER, 1);
	spng_set_ihdr(context, &(struct spng_ihdr){.width = width,
						   .height = height,
						   .bit_depth = 8,
						   .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA});
	int status =
		spng_encode_image(context, pixels, count * 4, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
	assert_int_equal(status, 0);
	size_t size;
	void *png = spng_get_png_buffer(context, &size, &status);
	const char *key = strchr(name, ':') ? name : test_format("test:%s", name);
	test_write(test_format("%s/%s", folder, key_path("assets", "textures/", key, ".png").text),
		   png, size);
	free(png);
	spng_ctx_free(context);
	free(pixels);
}

void test_pack_plain(const char *folder, const char *name, uint32_t color)
{
	test_pack_texture(folder, name, 1, 1, &color);
}

void test_pack_block(const char *folder, const char *name, const char *model_json)
{
	test_pack_json(folder, test_format("assets/test/blockstates/%s.json", name),
		       test_format("{'variants':{'':{'model':'test:%s'}}}", name));
	test_pack_json(folder, test_format("assets/test/models/%s.json", name), model_json);
}

const char *test_pack_zip(const char *zip, const char *folder, const char *prefix)
{
	struct archive files;
	assert_int_equal(archive_init(&files, folder, nullptr, 0), 0);
	zip_t *out = zip_open(zip, ZIP_CREATE, nullptr);
	assert_non_null(out);
	for (size_t i = 0; i < files.count; i++) {
		const char *name = files.files[i].stored_name;
		zip_source_t *source =
			zip_source_file(out, test_format("%s/%s", folder, name), 0, 0);
		assert_true(zip_file_add(out, test_format("%s%s", prefix, name), source, 0) >= 0);
	}
	assert_int_equal(zip_close(out), 0);
	archive_finish(&files);
	return zip;
}

struct pack *test_pack_open_with(const struct pack_options *options)
{
	struct pack *pack;
	assert_int_equal(pack_open(&pack, states_create(), options), 0);
	return pack;
}

struct pack *test_pack_open(const char *path, ...)
{
	const char *paths[8];
	struct pack_options options = {.paths = paths};
	va_list arguments;
	va_start(arguments, path);
	for (; path; path = va_arg(arguments, const char *)) {
		assert_true(options.path_count < ARRAY_LEN(paths));
		paths[options.path_count++] = path;
	}
	va_end(arguments);
	return test_pack_open_with(&options);
}

void test_pack_close(struct pack *pack)
{
	struct states *states = pack_states(pack);
	pack_release(pack);
	states_destroy(states);
}

const struct block *test_pack_state(struct pack *pack, const char *state)
{
	int32_t id = states_parse(pack_states(pack), state);
	assert_true(id >= 0);
	return pack_block(pack, (state_id)id);
}

uint32_t test_pack_color(struct pack *pack, const char *sprite)
{
	return be32toh(pack_sprite_mean(pack, pack_sprite(pack, sprite)));
}

void test_read_states(struct states *states, const char *world)
{
	struct save *save;
	assert_int_equal(save_open(&save, test_fixture(world)), 0);
	struct store *store = store_create(states, save_dimension(save, nullptr));
	struct column_pos *positions;
	size_t count;
	assert_int_equal(store_list(store, &positions, &count), 0);
	for (size_t i = 0; i < count; i++) {
		const struct column *column;
		if (store_read(store, positions[i], &column) == 0) {
			column_release(column);
		}
	}
	free(positions);
	store_destroy(store);
	save_destroy(save);
}
