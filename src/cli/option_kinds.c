#include "cli/option_kinds.h"

#include "base/util.h"
#include "client/values.h"
#include "kms/mode.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int SIZE_LIMIT = 32768;

/* An arena array with room for one more item. Its capacity is the next power of two. */
static void *with_room(void *items, size_t count, size_t item_bytes, struct arena *arena)
{
	if (count & (count - 1)) {
		return items;
	}
	void *larger = arena_alloc(arena, MAX(count * 2, (size_t)1) * item_bytes);
	return larger && count ? memcpy(larger, items, count * item_bytes) : larger;
}

int text_list_add(struct text_list *list, const char *text, struct arena *arena)
{
	const char *copy = arena_copy(arena, text, strlen(text));
	const char **items = with_room(list->items, list->count, sizeof(*items), arena);
	if (!copy || !items) {
		return -ENOMEM;
	}
	items[list->count++] = copy;
	list->items = items;
	return 0;
}

static int parse_switch(const struct option_value *in)
{
	int choice = value_choice(in->text, strlen(in->text), "no yes false true off on 0 1");
	*(bool *)in->field = choice & 1;
	return choice < 0 ? -EINVAL : 0;
}

static int parse_real(const struct option_value *in)
{
	return value_number(in->text, in->option->low, in->option->high, in->field) ? 0 : -EINVAL;
}

static int parse_integer(const struct option_value *in)
{
	/* No fraction, not even of zeros: "1.000" is a thousand to many. */
	double number;
	if (strchr(in->text, '.') ||
	    !value_number(in->text, in->option->low, in->option->high, &number) ||
	    number != floor(number)) {
		return -EINVAL;
	}
	*(int32_t *)in->field = (int32_t)number;
	return 0;
}

static int parse_text(const struct option_value *in)
{
	if (!*in->text) {
		return -EINVAL;
	}
	const char *copy = arena_copy(in->arena, in->text, strlen(in->text));
	*(const char **)in->field = copy;
	return copy ? 0 : -ENOMEM;
}

static int parse_texts(const struct option_value *in)
{
	return *in->text ? text_list_add(in->field, in->text, in->arena) : -EINVAL;
}

static int parse_mod_set(const struct option_value *in)
{
	const char *dot = strchr(in->text, '.');
	const char *equals = strchr(in->text, '=');
	return dot && dot > in->text && equals && equals > dot + 1 ? parse_texts(in) : -EINVAL;
}

static int parse_choice(const struct option_value *in)
{
	int choice = value_choice(in->text, strlen(in->text), in->option->choices);
	*(uint32_t *)in->field = (uint32_t)choice;
	return choice < 0 ? -EINVAL : 0;
}

static int parse_choices(const struct option_value *in)
{
	for (const char *at = in->text; *at; at += strspn(at, ", ")) {
		size_t length = strcspn(at, ", ");
		int choice = value_choice(at, length, in->option->choices);
		if (choice < 0) {
			return -EINVAL;
		}
		*(uint32_t *)in->field |= 1U << choice;
		at += length;
	}
	return 0;
}

static int parse_cameras(const struct option_value *in)
{
	struct camera_list *list = in->field;
	if (list->count == VIEW_LIMIT ||
	    !value_camera(in->text, false, &list->items[list->count])) {
		return -EINVAL;
	}
	list->count++;
	return 0;
}

static int parse_positions(const struct option_value *in)
{
	struct position_list *list = in->field;
	struct block_pos pos;
	if (!value_block_pos(in->text, &pos)) {
		return -EINVAL;
	}
	struct block_pos *items = with_room(list->items, list->count, sizeof(pos), in->arena);
	if (!items) {
		return -ENOMEM;
	}
	items[list->count++] = pos;
	list->items = items;
	return 0;
}

static int parse_size(const struct option_value *in)
{
	char *end;
	long width = strtol(in->text, &end, 10);
	end += strspn(end, " ");
	long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
	if (*end || MIN(width, height) < 1 || MAX(width, height) > SIZE_LIMIT) {
		return -EINVAL;
	}
	*(struct extent *)in->field = (struct extent){(uint32_t)width, (uint32_t)height};
	return 0;
}

static int parse_mode(const struct option_value *in)
{
	return mode_parse(in->text, &(struct mode_request){}) ? parse_text(in) : -EINVAL;
}

static int parse_time(const struct option_value *in)
{
	return value_time(in->text, in->field) ? 0 : -EINVAL;
}

static int parse_rotation(const struct option_value *in)
{
	int choice = value_choice(in->text, strlen(in->text), in->option->choices);
	*(int *)in->field = choice == 0 ? DISPLAY_ROTATE_AUTO : (choice - 1) * 90;
	return choice < 0 ? -EINVAL : 0;
}

static int parse_span(const struct option_value *in)
{
	struct daily_span *span = in->field;
	const char *rest = value_clock(in->text, &span->from);
	rest = rest && *rest == '-' ? value_clock(rest + 1, &span->to) : nullptr;
	return rest && !*rest && span->from != span->to ? 0 : -EINVAL;
}

const struct option_kind kind_switch = {parse_switch, .expected = "yes or no"};
const struct option_kind kind_integer = {parse_integer, .expected = "a whole number"};
const struct option_kind kind_real = {parse_real, .expected = "a number"};
const struct option_kind kind_text = {parse_text, .expected = "a name"};
const struct option_kind kind_path = {parse_text, "a path", .path = true};
const struct option_kind kind_paths = {parse_texts, "a path", sizeof(struct text_list),
				       .path = true};
const struct option_kind kind_mod_set = {parse_mod_set, "MOD.KEY=VALUE", .adds = true};
const struct option_kind kind_choice = {parse_choice, .expected = "one of"};
const struct option_kind kind_choices = {parse_choices, "a list of",
					 .list_bytes = sizeof(uint32_t)};
const struct option_kind kind_cameras = {parse_cameras, CAMERA_EXPECTED "; four cameras at most",
					 .list_bytes = sizeof(struct camera_list)};
const struct option_kind kind_positions = {parse_positions, "X,Y,Z",
					   .list_bytes = sizeof(struct position_list)};
const struct option_kind kind_size = {parse_size, .expected = "WIDTHxHEIGHT, each from 1 to 32768"};
const struct option_kind kind_mode = {parse_mode, .expected = "WIDTHxHEIGHT or WIDTHxHEIGHT@HZ"};
const struct option_kind kind_time = {parse_time, .expected = TIME_EXPECTED};
const struct option_kind kind_rotation = {parse_rotation, .expected = "one of"};
const struct option_kind kind_span = {parse_span, .expected = "two times, such as 22:00-06:30"};
