/*
 * Meters function bodies. A function's entry and each loop's head pay for all the instructions of
 * their region, inner loops apart, so no instruction runs without having been paid for.
 */
#include "mod/meter_io.h"

enum opcode : uint8_t {
	OP_UNREACHABLE = 0x00,
	OP_BLOCK = 0x02,
	OP_LOOP = 0x03,
	OP_IF = 0x04,
	OP_ELSE = 0x05,
	OP_END = 0x0b,
	OP_BR_TABLE = 0x0e,
	OP_CALL = 0x10,
	OP_CALL_INDIRECT = 0x11,
	OP_SELECT_TYPED = 0x1c,
	OP_GLOBAL_GET = 0x23,
	OP_GLOBAL_SET = 0x24,
	OP_MEMORY_SIZE = 0x3f,
	OP_MEMORY_GROW = 0x40,
	OP_I32_CONST = 0x41,
	OP_I64_CONST = 0x42,
	OP_F32_CONST = 0x43,
	OP_F64_CONST = 0x44,
	OP_I32_LT_S = 0x48,
	OP_I32_LE_U = 0x4d,
	OP_I32_ADD = 0x6a,
	OP_I32_SUB = 0x6b,
	OP_I32_SHR_U = 0x76,
	OP_REF_NULL = 0xd0,
	OP_PREFIXED = 0xfc
};

constexpr int TYPE_EMPTY = 0x40;
constexpr int TYPE_I32 = 0x7f;

/* Opcodes that need no more than passing over: `operands` unsigned numbers follow each. */
static const struct {
	uint8_t first, last, operands;
} plain[] = {
	{0x45, 0xc4, 0}, {0x20, 0x22, 1}, {0x0c, 0x0d, 1}, {0x00, 0x01, 0}, {0x05, 0x05, 0},
	{0x0b, 0x0b, 0}, {0x0f, 0x0f, 0}, {0x10, 0x10, 1}, {0x11, 0x11, 2}, {0x1a, 0x1b, 0},
	{0x25, 0x26, 1}, {0x3f, 0x40, 1}, {0xd1, 0xd1, 0}, {0xd2, 0xd2, 1},
};

static const struct {
	uint8_t first, last;
	const char *feature;
} refused[] = {
	{0x06, 0x0a, "exception handling"},
	{0x18, 0x19, "exception handling"},
	{0x1f, 0x1f, "exception handling"},
	{0x12, 0x13, "tail calls"},
	{0x14, 0x15, "typed references"},
	{0xd3, 0xd6, "typed references"},
	{0xfb, 0xfb, "garbage collection"},
	{0xfd, 0xfd, "SIMD"},
	{0xfe, 0xfe, "threads"},
};

/* By the number after OP_PREFIXED. Those with a `shift` cost their length, shifted right by it. */
static const struct {
	uint8_t operands, shift;
} prefixed[] = {
	[8] = {2, 3},  /* memory.init; before it are the saturating conversions */
	[9] = {1, 0},  /* data.drop */
	[10] = {2, 3}, /* memory.copy */
	[11] = {1, 3}, /* memory.fill */
	[12] = {2, 1}, /* table.init */
	[13] = {1, 0}, /* elem.drop */
	[14] = {2, 1}, /* table.copy */
	[15] = {1, 1}, /* table.grow */
	[16] = {1, 0}, /* table.size */
	[17] = {1, 1}, /* table.fill */
};

struct region {
	size_t blank, cost;
	uint32_t block_depth; /* inside it */
};

static void put_global(struct meter *m, enum opcode opcode, enum meter_global global)
{
	meter_put_byte(m, opcode);
	meter_put_number(m, m->global_count + global);
}

static void put_const(struct meter *m, uint32_t value)
{
	meter_put_byte(m, OP_I32_CONST);
	meter_put_number(m, value);
}

/* The stack holds the counter and an amount. Stores their difference; a negative one traps. */
static void put_spend(struct meter *m, enum meter_global counter)
{
	static const uint8_t trap_if_negative[] = {
		OP_I32_CONST, 0, OP_I32_LT_S, OP_IF, TYPE_EMPTY, OP_UNREACHABLE, OP_END};
	meter_put_byte(m, OP_I32_SUB);
	put_global(m, OP_GLOBAL_SET, counter);
	put_global(m, OP_GLOBAL_GET, counter);
	meter_put(m, trap_if_negative, sizeof(trap_if_negative));
}

static struct region open_region(struct meter *m, uint32_t block_depth)
{
	put_global(m, OP_GLOBAL_GET, GLOBAL_FUEL);
	meter_put_byte(m, OP_I32_CONST);
	struct region region = {meter_put_blank(m), 0, block_depth};
	put_spend(m, GLOBAL_FUEL);
	return region;
}

/* Pays for the length on top of the stack, and leaves it there. */
static void put_length_charge(struct meter *m, uint32_t shift)
{
	put_global(m, OP_GLOBAL_SET, GLOBAL_SCRATCH);
	put_global(m, OP_GLOBAL_GET, GLOBAL_FUEL);
	put_global(m, OP_GLOBAL_GET, GLOBAL_SCRATCH);
	put_const(m, shift);
	meter_put_byte(m, OP_I32_SHR_U);
	put_spend(m, GLOBAL_FUEL);
	put_global(m, OP_GLOBAL_GET, GLOBAL_SCRATCH);
}

static void put_call(struct meter *m, const uint8_t *call, size_t size)
{
	put_global(m, OP_GLOBAL_GET, GLOBAL_DEPTH);
	put_const(m, 1);
	put_spend(m, GLOBAL_DEPTH);
	meter_put(m, call, size);
	put_global(m, OP_GLOBAL_GET, GLOBAL_DEPTH);
	put_const(m, 1);
	meter_put_byte(m, OP_I32_ADD);
	put_global(m, OP_GLOBAL_SET, GLOBAL_DEPTH);
}

/* The real memory has its full size from the start, so that it never moves: growing only counts. */
static void put_grow(struct meter *m)
{
	static const uint8_t if_it_fits[] = {OP_I32_SUB, OP_I32_LE_U, OP_IF, TYPE_I32};
	static const uint8_t else_minus_one[] = {OP_ELSE, OP_I32_CONST, 0x7f, OP_END};
	put_global(m, OP_GLOBAL_SET, GLOBAL_SCRATCH);
	put_global(m, OP_GLOBAL_GET, GLOBAL_SCRATCH);
	put_const(m, m->most_pages);
	put_global(m, OP_GLOBAL_GET, GLOBAL_PAGES);
	meter_put(m, if_it_fits, sizeof(if_it_fits));
	put_global(m, OP_GLOBAL_GET, GLOBAL_PAGES);
	put_global(m, OP_GLOBAL_GET, GLOBAL_PAGES);
	put_global(m, OP_GLOBAL_GET, GLOBAL_SCRATCH);
	meter_put_byte(m, OP_I32_ADD);
	put_global(m, OP_GLOBAL_SET, GLOBAL_PAGES);
	meter_put(m, else_minus_one, sizeof(else_minus_one));
}

static void skip_operands(struct meter *m, uint64_t count)
{
	for (uint64_t i = 0; i < count && meter_ok(m); i++) {
		meter_read_u32(m);
	}
}

static void read_block_type(struct meter *m)
{
	uint8_t first = reader_left(&m->in) ? *m->in.at : 0;
	if (first > TYPE_EMPTY && first < 0x80) {
		meter_read_value_type(m);
	} else {
		meter_skip_number(m);
	}
}

static void read_listed(struct meter *m, uint8_t opcode)
{
	if (opcode >= 0x28 && opcode <= 0x3e) {
		if (meter_read_u32(m) >= 0x40) {
			meter_refuse_feature(m, "multiple memories");
		}
		meter_read_u32(m);
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(plain); i++) {
		if (opcode >= plain[i].first && opcode <= plain[i].last) {
			skip_operands(m, plain[i].operands);
			return;
		}
	}
	for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
		if (opcode >= refused[i].first && opcode <= refused[i].last) {
			meter_refuse_feature(m, refused[i].feature);
		}
	}
	meter_refuse(m, "it has the unknown opcode 0x%02x", opcode);
}

static uint32_t read_prefixed(struct meter *m)
{
	uint32_t code = meter_read_u32(m);
	if (code >= ARRAY_LEN(prefixed)) {
		if (code >= 19 && code <= 22) {
			meter_refuse_feature(m, "wide arithmetic");
		}
		meter_refuse(m, "it has the unknown opcode 0xfc %u", code);
		return 0;
	}
	skip_operands(m, prefixed[code].operands);
	return prefixed[code].shift;
}

/* Returns the shift of an instruction that is paid by its length, and otherwise 0. */
static uint32_t read_operands(struct meter *m, uint8_t opcode)
{
	switch (opcode) {
	case OP_BLOCK:
	case OP_LOOP:
	case OP_IF:
		read_block_type(m);
		break;
	case OP_BR_TABLE:
		skip_operands(m, (uint64_t)meter_read_u32(m) + 1);
		break;
	case OP_SELECT_TYPED:
		for (uint32_t left = meter_read_u32(m); left && meter_ok(m); left--) {
			meter_read_value_type(m);
		}
		break;
	case OP_GLOBAL_GET:
	case OP_GLOBAL_SET:
		if (meter_read_u32(m) >= m->global_count) {
			meter_refuse(m, "it uses a global that it does not have");
		}
		break;
	case OP_I32_CONST:
	case OP_I64_CONST:
		meter_skip_number(m);
		break;
	case OP_F32_CONST:
	case OP_F64_CONST:
		reader_take(&m->in, opcode == OP_F32_CONST ? 4 : 8);
		break;
	case OP_REF_NULL:
		meter_read_value_type(m);
		break;
	case OP_PREFIXED:
		return read_prefixed(m);
	default:
		read_listed(m, opcode);
	}
	return 0;
}

/* Returns the opcode. */
static uint8_t rewrite_instruction(struct meter *m)
{
	const uint8_t *start = m->in.at;
	uint8_t opcode = reader_u8(&m->in);
	uint32_t shift = read_operands(m, opcode);
	size_t size = (size_t)(m->in.at - start);
	if (opcode == OP_CALL || opcode == OP_CALL_INDIRECT) {
		put_call(m, start, size);
	} else if (opcode == OP_MEMORY_SIZE) {
		put_global(m, OP_GLOBAL_GET, GLOBAL_PAGES);
	} else if (opcode == OP_MEMORY_GROW) {
		put_grow(m);
	} else {
		if (shift) {
			put_length_charge(m, shift);
		}
		meter_put(m, start, size);
	}
	return opcode;
}

static uint64_t copy_locals(struct meter *m)
{
	const uint8_t *start = m->in.at;
	uint64_t locals = 0;
	for (uint32_t left = meter_read_u32(m); left && meter_ok(m); left--) {
		locals += meter_read_u32(m);
		meter_read_value_type(m);
	}
	if (locals > METER_MAX_LOCALS) {
		meter_refuse(m, "a function has more than %d locals", METER_MAX_LOCALS);
	}
	meter_put(m, start, (size_t)(m->in.at - start));
	return locals;
}

void meter_function(struct meter *m)
{
	struct region regions[1 + METER_MAX_LOOP_NESTING];
	size_t locals = (size_t)copy_locals(m);
	uint32_t block_depth = 1;
	size_t open = 1;
	regions[0] = open_region(m, block_depth);
	regions[0].cost = locals;
	while (open && meter_ok(m)) {
		struct region *region = &regions[open - 1];
		uint8_t opcode = rewrite_instruction(m);
		region->cost++;
		block_depth += opcode == OP_BLOCK || opcode == OP_LOOP || opcode == OP_IF;
		if (opcode == OP_LOOP && open == ARRAY_LEN(regions)) {
			meter_refuse(m, "loops nest more than %d deep", METER_MAX_LOOP_NESTING);
		} else if (opcode == OP_LOOP) {
			regions[open++] = open_region(m, block_depth);
		} else if (opcode == OP_END && block_depth-- == region->block_depth) {
			meter_fill_blank(m, region->blank, region->cost);
			open--;
		}
	}
	if (reader_left(&m->in)) {
		reader_fail(&m->in);
	}
}
