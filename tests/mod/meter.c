/* Small modules, assembled here, through the metering pass and the engine. */
#include "tests/support/test.h"

#include "mod/engine.h"
#include "mod/meter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int FUEL = 100000;
constexpr int DEPTH = 100;

struct bytes {
	const char *data;
	size_t size;
};
#define BYTES(text) {text, sizeof(text) - 1}

/* Type 0 is the entry's, and type 1 gives two i32. Sections are by id, in place of the usual. */
struct source {
	struct bytes body; /* of the entry, function 0, after its locals and before its `end` */
	struct bytes sections[14];
};

static size_t put_section(uint8_t *out, size_t size, uint8_t id, struct bytes payload)
{
	assert_true(payload.size < 128);
	out[size++] = id;
	out[size++] = (uint8_t)payload.size;
	memcpy(out + size, payload.data, payload.size);
	return size + payload.size;
}

static size_t assemble(const struct source *source, uint8_t *out)
{
	static const uint8_t order[] = {1, 2, 3, 4, 5, 13, 6, 7, 8, 9, 12, 10, 11};
	char code[128] = {1, (char)(source->body.size + 2), 0};
	if (source->body.size) {
		memcpy(code + 3, source->body.data, source->body.size);
	}
	code[3 + source->body.size] = 0x0b;
	const struct bytes usual[14] = {
		[1] = BYTES("\3\x60\3\x7f\x7f\x7f\1\x7f\x60\0\2\x7f\x7f\x60\0\0"),
		[3] = BYTES("\1\0"),
		[5] = BYTES("\1\0\1"),
		[7] = BYTES("\1\x0dvox_mod_entry\0\0"),
		[10] = {code, source->body.size + 4},
	};
	size_t size = 8;
	memcpy(out, (uint8_t[]){0, 'a', 's', 'm', 1, 0, 0, 0}, size);
	for (size_t i = 0; i < ARRAY_LEN(order); i++) {
		uint8_t id = order[i];
		struct bytes payload = source->sections[id].data ? source->sections[id] : usual[id];
		size = payload.data ? put_section(out, size, id, payload) : size;
	}
	return size;
}

/* Starts the module, and then calls its entry. `call` is left as the last of those ended. */
static int run(const struct source *source, struct engine_call *call)
{
#ifdef __SANITIZE_THREAD__
	test_skip("JavaScriptCore does not run under TSan");
#endif
	uint8_t module[1024];
	size_t size = assemble(source, module);
	char why[256] = "";
	uint8_t *metered;
	size_t metered_size;
	struct engine_instance *instance;
	if (meter_module(module, size, &metered, &metered_size, why) < 0 ||
	    engine_validate(module, size, why) < 0 ||
	    engine_instantiate(&instance, metered, metered_size, nullptr, nullptr, why) < 0) {
		fail_msg("%s", why);
		return -ENOEXEC;
	}
	int error = 0;
	for (enum engine_export export = ENGINE_START; export <= ENGINE_ENTRY && !error; export++) {
		*call = (struct engine_call){export, .fuel = FUEL, .depth = DEPTH};
		error = engine_call(instance, call, why);
	}
	engine_destroy(instance);
	free(metered);
	return error;
}

static void what_compilers_emit_gives_the_same_results(void **)
{
	static const struct {
		struct source source;
		int32_t result;
	} cases[] = {
		/* i32.extend8_s of 255 */
		{{.body = BYTES("\x41\xff\x01\xc0")}, -1},
		/* i32.trunc_sat_f32_s of infinity */
		{{.body = BYTES("\x43\0\0\x80\x7f\xfc\0")}, INT32_MAX},
		/* memory.fill 4 bytes with 1, memory.copy them to 8, and load those */
		{{.body = BYTES("\x41\0\x41\1\x41\4\xfc\x0b\0\x41\x08\x41\0\x41\4\xfc\x0a\0\0"
				"\x41\x08\x28\2\0")},
		 0x01010101},
		/* memory.init from a passive segment, data.drop, and load a byte */
		{{BYTES("\x41\0\x41\0\x41\1\xfc\x08\0\0\xfc\x09\0\x41\0\x2d\0\0"),
		  {[12] = BYTES("\1"), [11] = BYTES("\1\1\1\x2a")}},
		 42},
		/* a loop that gives two values, which are subtracted */
		{{.body = BYTES("\x03\1\x41\x09\x41\2\x0b\x6b")}, 7},
		/* call_indirect with a padded table index, of a function that returns 5 */
		{{.sections = {[3] = BYTES("\2\0\1"),
			       [4] = BYTES("\1\x70\0\1"),
			       [9] = BYTES("\1\0\x41\0\x0b\1\1"),
			       [10] = BYTES("\2\x0c\0\x41\0\x11\1\x80\x80\x80\x80\0\x6a\x0b"
					    "\6\0\x41\2\x41\3\x0b")}},
		 5},
		/* ref.is_null of ref.null */
		{{.body = BYTES("\xd0\x6f\xd1")}, 1},
		/* memory.grow by 2 gives 1, and memory.size then 3: their product */
		{{.body = BYTES("\x41\2\x40\0\x3f\0\x6c")}, 3},
		/* memory.grow past the cap, past the module's own maximum, and by 2^32 - 1 */
		{{.body = BYTES("\x41\x80\x08\x40\0")}, -1},
		{{BYTES("\x41\2\x40\0"), {[5] = BYTES("\1\1\1\2")}}, -1},
		{{.body = BYTES("\x41\x7f\x40\0")}, -1},
		/* table.grow by 65536, past the cap */
		{{BYTES("\xd0\x70\x41\x80\x80\4\xfc\x0f\0"), {[4] = BYTES("\1\x70\0\1")}}, -1},
		/* a start function sets the module's own global to 6 */
		{{.sections = {[3] = BYTES("\2\0\2"),
			       [6] = BYTES("\1\x7f\1\x41\0\x0b"),
			       [8] = BYTES("\1"),
			       [10] = BYTES("\2\4\0\x23\0\x0b\6\0\x41\6\x24\0\x0b")}},
		 6},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct engine_call call;
		assert_int_equal(run(&cases[i].source, &call), 0);
		assert_int_equal(call.result, cases[i].result);
		assert_true(call.fuel < FUEL && call.depth == DEPTH);
	}
}

static void work_is_paid_for(void **)
{
	struct engine_call call;
	/* Local 1 counts down from 50 in a loop of 6 instructions, in a function of 5 more. */
	struct source count = {
		.body = BYTES("\x41\x32\x21\1\x03\x40\x20\1\x41\1\x6b\x22\1\x0d\0\x0b\x41\0")};
	assert_int_equal(run(&count, &call), 0);
	assert_int_equal(FUEL - call.fuel, 5 + 50 * 6);

	static const struct source endless[] = {
		{.body = BYTES("\x03\x40\x0c\0\x0b\0")},
		/* an outer loop whose inner one ends at once */
		{.body = BYTES("\x03\x40\x03\x40\x0b\x02\x40\x0b\x0c\0\x0b\0")},
		/* one memory.fill of 16 MiB, and one of 2^32 - 1 bytes */
		{.body = BYTES("\x41\0\x41\0\x41\x80\x80\x80\x08\xfc\x0b\0\x41\0")},
		{.body = BYTES("\x41\0\x41\0\x41\x7f\xfc\x0b\0\x41\0")},
		/* in the start function */
		{.sections = {[3] = BYTES("\2\0\2"),
			      [8] = BYTES("\1"),
			      [10] = BYTES("\2\3\0\0\x0b\7\0\x03\x40\x0c\0\x0b\x0b")}},
	};
	for (size_t i = 0; i < ARRAY_LEN(endless); i++) {
		assert_int_equal(run(&endless[i], &call), -EFAULT);
		assert_true(call.fuel < 0);
	}

	struct source recursive = {.body = BYTES("\x41\0\x41\0\x41\0\x10\0")};
	assert_int_equal(run(&recursive, &call), -EFAULT);
	assert_true(call.depth == -1 && call.fuel == FUEL - (DEPTH + 1) * 5);
}

static void the_rest_is_refused_by_name(void **)
{
	static const struct {
		struct source source;
		const char *name;
	} cases[] = {
		{{.body = BYTES("\xfd\x0c")}, "SIMD"},
		{{.sections[1] = BYTES("\1\x60\1\x7b\0")}, "SIMD"},
		{{.body = BYTES("\xfe\3\0")}, "threads"},
		{{.sections[5] = BYTES("\1\3\1\1")}, "threads"},
		{{.body = BYTES("\x12\0")}, "tail calls"},
		{{.body = BYTES("\x1f\x40\0")}, "exception handling"},
		{{.sections[13] = BYTES("\0")}, "exception handling"},
		{{.body = BYTES("\xfb\x1c")}, "garbage collection"},
		{{.sections[1] = BYTES("\1\x5f\0")}, "garbage collection"},
		{{.body = BYTES("\x14\0")}, "typed references"},
		{{.body = BYTES("\xfc\x13")}, "wide arithmetic"},
		{{.sections[5] = BYTES("\1\4\1")}, "64-bit memory"},
		{{.sections[5] = BYTES("\2\0\1\0\1")}, "multiple memories"},
		{{.sections[6] = BYTES("\1\x7f\0\x41\1\x41\1\x6a\x0b")}, "extended constant"},
		{{.sections[5] = BYTES("\1\0\x81\x08")}, "more than 64 MiB"},
		{{.sections[5] = BYTES("\0")}, "no memory"},
		{{.sections[4] = BYTES("\1\x70\0\x81\x80\4")}, "65536 entries"},
		{{.sections[2] = BYTES("\1\4wasi\4exit\0\2")}, "imports wasi.exit"},
		{{.sections[2] = BYTES("\1\3vox\4host\3\x7f\1")}, "only the function"},
		{{.sections[7] = BYTES("\0")}, "does not export vox_mod_entry"},
		{{.sections[7] = BYTES("\1\x08vox.fuel\0\0")}, "begins with"},
		{{.sections[10] = BYTES("\1\6\1\xff\xff\1\x7f\x0b")}, "locals"},
		/* It would be the fuel counter. */
		{{.body = BYTES("\x41\1\x24\0\x41\0")}, "global"},
		{{.body = BYTES("\x02\x40")}, "malformed"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		uint8_t module[1024];
		uint8_t *metered;
		char why[METER_WHY_BYTES] = "";
		size_t size = assemble(&cases[i].source, module);
		assert_int_equal(meter_module(module, size, &metered, &size, why), -ENOEXEC);
		if (!strstr(why, cases[i].name)) {
			fail_msg("%s, for %s", why, cases[i].name);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_compilers_emit_gives_the_same_results),
		cmocka_unit_test(work_is_paid_for),
		cmocka_unit_test(the_rest_is_refused_by_name),
	};
	return test_main(tests);
}
