#include "tests/support/json_nbt.h"

#include "tests/support/test.h"

#include <jansson.h>
#include <stdlib.h>

static enum nbt_type type_of(const json_t *value)
{
	return json_is_object(value)   ? NBT_COMPOUND
	       : json_is_array(value)  ? NBT_LIST
	       : json_is_string(value) ? NBT_STRING
	       : json_is_real(value)   ? NBT_DOUBLE
				       : NBT_INT;
}

static void put_value(struct bytes *out, const char *name, json_t *value)
{
	const char *key;
	json_t *member;
	switch (type_of(value)) {
	case NBT_COMPOUND:
		put_compound(out, name);
		json_object_foreach(value, key, member)
		{
			put_value(out, key, member);
		}
		put_end(out);
		break;
	case NBT_LIST:
		put_list(out, NBT_LIST, name, type_of(json_array_get(value, 0)),
			 (uint32_t)json_array_size(value));
		for (size_t i = 0; i < json_array_size(value); i++) {
			assert_int_equal(type_of(json_array_get(value, i)),
					 type_of(json_array_get(value, 0)));
			put_value(out, nullptr, json_array_get(value, i));
		}
		break;
	case NBT_STRING:
		put_string(out, name, json_string_value(value));
		break;
	case NBT_DOUBLE:
		put_real(out, NBT_DOUBLE, name, json_real_value(value));
		break;
	default:
		put_integer(out, NBT_INT, name, json_integer_value(value));
	}
}

void put_json(struct bytes *out, const char *name, const char *json)
{
	char *text = strdup(json);
	for (char *quote = text; (quote = strchr(quote, '\''));) {
		*quote = '"';
	}
	json_error_t error;
	json_t *value = json_loads(text, JSON_DECODE_ANY, &error);
	free(text);
	if (!value) {
		fail_msg("%s in %s", error.text, json);
	}
	put_value(out, name, value);
	json_decref(value);
}
