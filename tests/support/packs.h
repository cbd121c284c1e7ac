/* Writes small resource packs, and opens them. Colours are 0xRRGGBBAA. */
#pragma once

#include "pack/pack.h"
#include "tests/support/test.h"

/* A file of the pack in `folder`. Single quotes in `json` are written as double ones. */
void test_pack_json(const char *folder, const char *path, const char *json);
/* assets/test/textures/NAME.png, or with a name such as "minecraft:block/dirt", that texture. */
void test_pack_texture(const char *folder, const char *name, uint32_t width, uint32_t height,
		       const uint32_t *colors);
void test_pack_plain(const char *folder, const char *name, uint32_t color);
/* The block test:NAME, which shows the model test:NAME in every state. */
void test_pack_block(const char *folder, const char *name, const char *model_json);
/* Zips a folder's files under `prefix`, adding to the zip if it is there. Returns `zip`. */
const char *test_pack_zip(const char *zip, const char *folder, const char *prefix);

/* On states of its own. The paths end with nullptr. */
struct pack *test_pack_open(const char *path, ...);
struct pack *test_pack_open_with(const struct pack_options *options);
void test_pack_close(struct pack *pack);
const struct block *test_pack_state(struct pack *pack, const char *state);
/* The mean colour of a sprite. */
uint32_t test_pack_color(struct pack *pack, const char *sprite);
/* Interns every state of a real world. */
void test_read_states(struct states *states, const char *world);
