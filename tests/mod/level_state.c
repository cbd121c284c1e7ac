/* The store and its schemas. The rows that need a whole client are in frames.c. */
#include "tests/support/probes.h"

#include "base/draw_list.h"
#include "base/log.h"

#include <math.h>
#include <string.h>

#define EXTRACT VOX_HOOK_EXTRACT
#define DRAW VOX_HOOK_DRAW
#define SEQUENCE INPUT_WORD(vox_frame, sequence)

static size_t draw(struct probes *probes, const struct mod_store *store)
{
	struct draw_list list = {};
	mod_host_draw(probes->host, store, &list);
	size_t count = list.count;
	draw_list_finish(&list);
	return count;
}

/* Returns how many commands were drawn. */
static size_t frame(struct probes *probes, uint64_t sequence)
{
	struct mod_store *store = nullptr;
	probes_extract(probes, sequence, &store);
	size_t count = draw(probes, store);
	mod_store_destroy(store);
	return count;
}

/* The mod carries the frame's sequence from extraction to drawing, where it logs it. */
static struct probe_word carry_sequence(struct probes *probes, const char *id, const char *depends)
{
	probe_begin(probes, id, depends);
	struct probe_word key = probe_key(probes, "value", nullptr, 0);
	probe_put(probes, key, SEQUENCE);
	probe_get(probes, DRAW, key);
	return key;
}

static void row_L1_draw_sees_what_was_extracted(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	struct probe_word key = probe_key(probes, "ground", nullptr, 0);
	probe_add(probes, (struct probe_step){EXTRACT, VOX_OP_SURFACE, .out_size = 4},
		  (int32_t[]){5, 5}, 8);
	probe_put(probes, key, REPLY_WORD(0));
	probe_get(probes, DRAW, key);
	probes_load(probes);
	terrain_rig_put(probes->rig, (struct block_pos){5, 6, 5}, "stone");

	struct mod_store *store = nullptr;
	probes_extract(probes, 1, &store);
	terrain_rig_write(probes->rig, (struct block_pos){5, 8, 5}, "stone");
	draw(probes, store);
	assert_true(probe_saw("a", 7) == 1 && probe_saw("a", 9) == 0);
	probes_extract(probes, 2, &store);
	draw(probes, store);
	assert_true(probe_saw("a", 7) == 1 && probe_saw("a", 9) == 1);
	mod_store_destroy(store);
}

static void row_L2_omitted_slot_is_absent(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	struct probe_word key = probe_key(probes, "value", nullptr, 0);
	struct probe_step put = {EXTRACT, VOX_OP_PUT, .argument_from = key, .only_if = SEQUENCE,
				 .equals = 1};
	probe_add(probes, put, &(uint32_t){7}, 4);
	probe_get(probes, DRAW, key);
	probes_load(probes);
	struct mod_store *store = nullptr;
	for (uint64_t sequence = 1; sequence <= 2; sequence++) {
		probes_extract(probes, sequence, &store);
		draw(probes, store);
		assert_int_equal(probe_saw("a", 7), 1);
		assert_int_equal(probe_saw("a", VOX_ABSENT), sequence - 1);
	}
	mod_store_destroy(store);
}

static void row_L4_dependent_reads_the_committed_value(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "b", "a");
	probe_get(probes, EXTRACT, probe_text(probes, VOX_HOOK_SETUP, VOX_OP_FIND_KEY, "a:value"));
	carry_sequence(probes, "a", nullptr);
	probes_load(probes);
	frame(probes, 7);
	assert_int_equal(probe_saw("b", 7), 1);
	assert_int_equal(test_log_count("mod b"), 1);
}

static void slots_of_others_are_guarded(void **state)
{
	struct probes *probes = *state;
	carry_sequence(probes, "a", nullptr);
	probe_begin(probes, "writer", "a");
	probe_put(probes, probe_text(probes, VOX_HOOK_SETUP, VOX_OP_FIND_KEY, "a:value"),
		  INPUT_WORD(vox_frame, size));
	probe_begin(probes, "finder", nullptr);
	probe_text(probes, VOX_HOOK_SETUP, VOX_OP_FIND_KEY, "a:value");
	probe_begin(probes, "guesser", nullptr);
	probe_add(probes, (struct probe_step){EXTRACT, VOX_OP_GET, .argument = 1 << 16}, nullptr,
		  0);
	probe_begin(probes, "peeker", nullptr);
	probe_send(probes, DRAW, VOX_OP_SURFACE, nullptr, 8);
	probes_load(probes);
	frame(probes, 7);
	assert_int_equal(probe_saw("a", 7), 1);
	assert_int_equal(test_log_count("may not write the key a:value"), 1);
	assert_int_equal(test_log_count("a mod that it depends on"), 1);
	assert_int_equal(test_log_count("may not read the key a:value"), 1);
	assert_int_equal(test_log_count("vox_surface may not be called there"), 1);
}

struct sample {
	double real;
	float position[3], alpha;
	int32_t texture;
	char text[4];
	uint32_t count;
	uint8_t faces[VOX_MAX_SEQUENCE];
};

static const struct vox_field sample_schema[] = {
	VOX_FIELD(struct sample, real, VOX_F64),
	VOX_FIELD(struct sample, position, VOX_POSITION),
	VOX_FIELD(struct sample, alpha, VOX_ALPHA),
	VOX_FIELD(struct sample, texture, VOX_TEXTURE),
	VOX_FIELD(struct sample, text, VOX_TEXT),
	VOX_SEQUENCE(struct sample, count, faces),
	VOX_FIELD(struct sample, faces[0], VOX_FACE),
};

#define HEAD offsetof(struct sample, faces)

static void row_L6_bad_value_rolls_the_listener_back(void **state)
{
	static const struct {
		struct sample value;
		size_t size;
		const char *message;
	} cases[] = {
		{{.position = {1e6f, -1e6f}, .alpha = 1, .count = 4096},
		 sizeof(struct sample),
		 nullptr},
		{{.count = 2, .faces = {5, 5, 99}}, HEAD + 2, nullptr},
		{{.real = NAN}, HEAD, "field 0 of the value is out of range (nan)"},
		{{.real = INFINITY}, HEAD, "(inf)"},
		{{.real = 0}, 65537, "65537 bytes"},
		{{.count = 4097}, sizeof(struct sample), "(4097)"},
		{{.count = 3}, HEAD + 2, "past the end"},
		{{.count = 2, .faces = {0, 6}}, HEAD + 2, "field 6"},
		{{.position = {0, 0, 1000001}}, HEAD, "field 1"},
		{{.alpha = -0.1f}, HEAD, "field 2"},
		{{.texture = 5}, HEAD, "unknown or stale"},
		{{.text = {'f', 'u', 'l', 'l'}}, HEAD, "too long"},
	};
	struct probes *probes = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		probes_clear(probes);
		carry_sequence(probes, "a", nullptr);
		struct probe_word key =
			probe_key(probes, "sample", sample_schema, VOX_COUNT(sample_schema));
		probe_add(probes, (struct probe_step){EXTRACT, VOX_OP_PUT, .argument_from = key},
			  cases[i].size > sizeof(struct sample) ? nullptr : &cases[i].value,
			  cases[i].size);
		carry_sequence(probes, "b", nullptr);
		probes_load(probes);
		frame(probes, 7);
		frame(probes, 7);
		assert_int_equal(probe_saw("a", cases[i].message ? VOX_ABSENT : 7), 2);
		assert_int_equal(probe_saw("b", 7), 2);
		assert_int_equal(test_log_count("listener is off"), cases[i].message != nullptr);
		assert_true(!cases[i].message || test_log_count(cases[i].message) == 1);
	}
}

static void frames_have_budgets(void **state)
{
	struct probes *probes = *state;
	const struct vox_field bytes = {VOX_U8, 0, VOX_MAX_VALUE_BYTES, 0};
	for (uint32_t i = 0; i < 10; i++) {
		probe_begin(probes, test_format("m%u", i), nullptr);
		struct probe_step put = {EXTRACT, VOX_OP_PUT, .repeat = i == 0 ? 16 : 15,
					 .argument_from = probe_key(probes, "bytes", &bytes, 1)};
		probe_add(probes, put, nullptr, VOX_MAX_VALUE_BYTES);
	}
	probes_load(probes);
	frame(probes, 1);
	assert_int_equal(test_log_count("m0: extract_level_render_state: its values pass 1 MiB"),
			 1);
	assert_int_equal(test_log_count("m9: extract_level_render_state: the values of all"), 1);
	assert_int_equal(test_log_count("mod m"), 2);
}

static void row_L7_fault_after_writing(void **state)
{
	struct probes *probes = *state;
	for (uint32_t op = PROBE_PANIC; op <= PROBE_TRAP; op++) {
		probes_clear(probes);
		carry_sequence(probes, "a", nullptr);
		probe_refresh(probes, VOX_REFRESH_VISIBILITY);
		probe_report(probes, EXTRACT, INPUT_WORD(vox_frame, view));
		probe_send(probes, EXTRACT, op, nullptr, 0);
		probes_load(probes);
		uint64_t epochs = terrain_epochs(probes->rig->terrain);
		for (int i = 0; i < 3; i++) {
			frame(probes, 7);
		}
		assert_int_equal(probe_saw("a", VOX_ABSENT), 3);
		assert_int_equal(probe_saw("a", 0), 1);
		assert_int_equal(test_log_count("mod a: extract"), 1);
		assert_int_equal(terrain_epochs(probes->rig->terrain), epochs);

		/* The next generation is called again. */
		probes_load(probes);
		frame(probes, 7);
		assert_int_equal(probe_saw("a", 0), 2);
	}
}

static void row_L8_store_of_the_last_generation_draws_nothing(void **state)
{
	struct probes *probes = *state;
	struct mod_store *store = nullptr;
	carry_sequence(probes, "a", nullptr);
	probes_load(probes);
	probes_extract(probes, 7, &store);
	probes_load(probes);
	draw(probes, store);
	assert_int_equal(test_log_count("saw"), 0);
	mod_store_destroy(store);
}

static void schemas_are_refused_by_name(void **state)
{
	static const struct {
		struct vox_field fields[9];
		uint32_t count;
		const char *name, *refusal;
	} cases[] = {
		{{{99, 0, 8, 0}}, 1, "pointer", "UnsupportedLevelStateCapability"},
		{{{VOX_U32, 0, 4, 0}}, 1, "value", "DuplicateLevelStateKey"},
		{{{}}, 0, "empty", "InvalidLevelStateSchema"},
		{{{VOX_U32, 0, 6, 0}}, 1, "ragged", "InvalidLevelStateSchema"},
		{{{VOX_U8, 0, 65537, 0}}, 1, "large", "InvalidLevelStateSchema"},
		{{{VOX_U8, UINT32_MAX, 2, 0}}, 1, "wraps", "InvalidLevelStateSchema"},
		{{{VOX_U32, 0, 4, 0}, {VOX_U8, 3, 1, 0}}, 2, "overlap", "InvalidLevelStateSchema"},
		{{{VOX_KIND_SEQUENCE, 0, 4, 4097}, {VOX_U8, 4, 1, 0}},
		 2,
		 "long",
		 "InvalidLevelStateSchema"},
		{{{VOX_KIND_RECORD, 0, 4, 2}, {VOX_U8, 0, 1, 0}},
		 2,
		 "short",
		 "InvalidLevelStateSchema"},
		{{[0 ... 7] = {VOX_KIND_RECORD, 0, 1, 1}, {VOX_U8, 0, 1, 0}},
		 9,
		 "deep",
		 "more than 8 deep"},
	};
	struct probes *probes = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		probes_clear(probes);
		carry_sequence(probes, "a", nullptr);
		probe_key(probes, cases[i].name, cases[i].fields, cases[i].count);
		assert_false(mod_host_flags(probes_load(probes))->frames);
		assert_int_equal(test_log_count(cases[i].refusal), 1);
		assert_int_equal(test_log_count("mod a"), 1);
	}
}

static void bad_command_takes_back_only_its_listeners(void **state)
{
	struct probes *probes = *state;
	struct vox_line lines[] = {{.width = 1}, {.to = {0, NAN}}};
	for (int i = 0; i < 3; i++) {
		probe_begin(probes, test_format("m%d", i), nullptr);
		probe_send(probes, DRAW, VOX_OP_DRAW_LINES, &lines[0], sizeof(lines[0]));
		probe_send(probes, DRAW, VOX_OP_DRAW_LINES, &lines[i == 1], sizeof(lines[0]));
	}
	probe_begin(probes, "stenciller", nullptr);
	probe_send(probes, DRAW, VOX_OP_SET_STYLE, &(struct vox_style){.stencil_test = VOX_EQUAL},
		   sizeof(struct vox_style));
	probes_load(probes);
	assert_int_equal(frame(probes, 1), 4);
	assert_int_equal(test_log_count("m1: draw: to of vox_line"), 1);
	assert_int_equal(test_log_count("the target has none"), 1);
}

static void keep_line(void *user, [[maybe_unused]] enum log_level level, const char *line)
{
	*(const char **)user = test_format("%s%s\n", *(const char **)user, line);
}

static void row_L13_kinds_agree(void **state)
{
	struct probes *probes = *state;
	const char *logs[] = {"", ""};
	probes_built(probes, "tests/mod/probe_mod");
	for (int i = 0; i < 2; i++) {
		probes_clear(probes);
		probes->kind = i ? "wasm" : "so";
		carry_sequence(probes, "c", "b");
		struct probe_word key = carry_sequence(probes, "b", "a");
		probe_add(probes,
			  (struct probe_step){EXTRACT, VOX_OP_PUT, .argument_from = key,
					      .only_if = SEQUENCE, .equals = 5},
			  nullptr, 3);
		carry_sequence(probes, "a", nullptr);
		probes_load(probes);
		log_set_listener(keep_line, &logs[i]);
		frame(probes, 3);
		frame(probes, 5);
		log_set_listener(nullptr, nullptr);
	}
	assert_string_equal(logs[0], logs[1]);
	assert_non_null(
		strstr(logs[0], "mod a: saw 3.\nmod b: saw 3.\nmod c: saw 3.\nmod b: extract"));
	assert_non_null(strstr(logs[0], "mod a: saw 5.\nmod b: saw -2.\nmod c: saw 5.\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_L1_draw_sees_what_was_extracted),
		ON_BOTH(row_L2_omitted_slot_is_absent),
		ON_BOTH(row_L4_dependent_reads_the_committed_value),
		ON_BOTH(row_L6_bad_value_rolls_the_listener_back),
		ON_BOTH(row_L7_fault_after_writing),
		ON_BOTH(row_L8_store_of_the_last_generation_draws_nothing),
		ON_BOTH(slots_of_others_are_guarded),
		ON_BOTH(frames_have_budgets),
		ON_BOTH(schemas_are_refused_by_name),
		ON_BOTH(bad_command_takes_back_only_its_listeners),
		/* Last, since it takes the log away from test_log_count(). */
		ON_WASM(row_L13_kinds_agree),
	};
	return test_main(tests);
}
