/* Mods for tests: scripts for the probe mod, and the examples, as one kind or the other. */
#pragma once

#include "client/mod_host.h"
#include "tests/mod/probe_script.h"
#include "tests/support/terrain_rig.h"

constexpr int PROBES_LIMIT = 16;
/* Of the rig's two workers, and one more for a test that meshes by itself. */
constexpr int PROBES_WORKERS = 3;

struct probes {
	const char *kind;                           /* "so" or "wasm" */
	struct probe_script *scripts[PROBES_LIMIT]; /* nullptr for a path that was given */
	const char *paths[PROBES_LIMIT], *settings[PROBES_LIMIT];
	size_t count, setting_count;
	uint32_t data_used;
	/* Both are made by the first call that needs them. */
	struct terrain_rig *rig;
	struct mod_host *host;
};

/* cmocka's set-up and teardown. The state goes in as the kind, and comes out as the probes. */
int probes_open(void **state);
int probes_close(void **state);
#define ON_KIND(name, test, kind) ((struct CMUnitTest){name, test, probes_open, probes_close, kind})
#define ON_WASM(test) ON_KIND(#test "/wasm", test, (void *)"wasm")
#define ON_NATIVE(test) ON_KIND(#test "/so", test, (void *)"so")
#define ON_BOTH(test) ON_NATIVE(test), ON_WASM(test)

/* The built mod "examples/xray" of this kind. Skips the test where wasm cannot be had. */
const char *probes_built(const struct probes *probes, const char *name);

/* Forgets the mods and settings, and the log. What is loaded stays. */
void probes_clear(struct probes *probes);
void probes_add_path(struct probes *probes, const char *path);
void probes_set(struct probes *probes, const char *setting);
/* Adds a mod, which later steps go to. It listens to the hooks of its steps. */
struct vox_manifest *probe_begin(struct probes *probes, const char *id, const char *depends);
/* Returns the step's result, for later steps. */
struct probe_word probe_add(struct probes *probes, struct probe_step step, const void *data,
			    size_t size);
/* A step whose hook and operation are all that it needs. */
struct probe_word probe_send(struct probes *probes, uint32_t hook, uint32_t op, const void *data,
			     size_t size);
struct probe_word probe_text(struct probes *probes, uint32_t hook, uint32_t op, const char *text);
/* Has the hook log a word each time that it is called. */
void probe_report(struct probes *probes, uint32_t hook, struct probe_word word);
#define INPUT_WORD(type, member) ((struct probe_word){FROM_INPUT, offsetof(struct type, member)})
#define REPLY_WORD(offset) ((struct probe_word){FROM_REPLY, offset})
/* How many times that mod has logged that value. */
size_t probe_saw(const char *id, int32_t value);

/* Writes the scripted mods to files, filling in `paths`. */
void probes_save(struct probes *probes);
struct terrain_rig *probes_rig(struct probes *probes);
/* Saves them, and loads them into the rig's terrain in place of the last. Stencil is on offer. */
struct mod_host *probes_load(struct probes *probes);

/* An upward white square of one block, whose lowest corner is at x, y, z. */
struct vox_quad probe_quad(float x, float y, float z);
/* Extracts one frame of a made-up view of the rig's world. */
void probes_extract(struct probes *probes, uint64_t sequence, struct mod_store **store);
/* Adds a key to the mod, with one uint32_t in it unless `fields` is given. */
struct probe_word probe_key(struct probes *probes, const char *name, const struct vox_field *fields,
			    uint32_t count);
/* Steps that put a word of the frame in such a key, and that log its value, or -2 for none. */
void probe_put(struct probes *probes, struct probe_word key, struct probe_word value);
void probe_get(struct probes *probes, uint32_t hook, struct probe_word key);
/* Steps that have an extraction refresh these bits, with the frame's sequence as the value. */
void probe_refresh(struct probes *probes, uint32_t bits);
