/* Sets of block states, named by patterns and worked out for each state when it is first met. */
#include "mod/call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS ", \t\r\n"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-./*"

struct span {
	const char *text;
	size_t length;
};

struct pattern {
	bool excludes;
	struct span name;
	const char *properties; /* after the bracket, or nullptr */
};

static bool glob(struct span pattern, const char *text)
{
	size_t at = 0;
	size_t after_star = 0;
	const char *retry = nullptr;
	while (*text) {
		if (at < pattern.length && pattern.text[at] == '*') {
			after_star = ++at;
			retry = text;
		} else if (at < pattern.length && pattern.text[at] == *text) {
			at++;
			text++;
		} else if (retry) {
			at = after_star;
			text = ++retry;
		} else {
			return false;
		}
	}
	while (at < pattern.length && pattern.text[at] == '*') {
		at++;
	}
	return at == pattern.length;
}

static struct span take_span(const char **text, const char *characters)
{
	struct span span = {*text, strspn(*text, characters)};
	*text += span.length;
	return span;
}

/* Takes "key=value" and what separates it from the next. */
static bool take_property(const char **text, struct span *key, struct span *value)
{
	take_span(text, " ");
	*key = take_span(text, NAME_CHARACTERS);
	take_span(text, " ");
	if (!key->length || take_span(text, "=").length != 1) {
		return false;
	}
	take_span(text, " ");
	*value = take_span(text, NAME_CHARACTERS);
	take_span(text, SEPARATORS);
	return value->length > 0;
}

/* False at the end of the text, and before a pattern that is malformed. */
static bool take_pattern(const char **text, struct pattern *pattern)
{
	take_span(text, SEPARATORS);
	const char *at = *text;
	pattern->excludes = take_span(&at, "!").length > 0;
	pattern->name = take_span(&at, NAME_CHARACTERS ":");
	pattern->properties = *at == '[' ? ++at : nullptr;
	if (pattern->properties) {
		struct span key, value;
		while (*at != ']') {
			if (!take_property(&at, &key, &value)) {
				return false;
			}
		}
		at++;
	}
	if (!pattern->name.length || !strchr(SEPARATORS, *at)) {
		return false;
	}
	*text = at;
	return true;
}

static bool has_property(const struct block_state *state, struct span key, struct span value)
{
	for (uint32_t i = 0; i < state->property_count; i++) {
		if (glob(key, state->properties[i].key) &&
		    glob(value, state->properties[i].value)) {
			return true;
		}
	}
	return false;
}

static bool pattern_matches(const struct pattern *pattern, const struct block_state *state)
{
	const char *colon = strchr(state->name, ':');
	bool any_namespace = colon && !memchr(pattern->name.text, ':', pattern->name.length);
	bool matches = glob(pattern->name, any_namespace ? colon + 1 : state->name);
	struct span key, value;
	for (const char *at = pattern->properties;
	     matches && at && take_property(&at, &key, &value);) {
		matches = has_property(state, key, value);
	}
	return matches;
}

bool state_set_decide(const struct state_set *set, const struct states *states, state_id state)
{
	bool has = false;
	struct pattern pattern;
	for (const char *at = set->patterns;
	     state != STATE_MISSING && take_pattern(&at, &pattern);) {
		if (pattern_matches(&pattern, states_get(states, state))) {
			has = !pattern.excludes;
		}
	}
	atomic_store_explicit(&set->answers[state], 1 + has, memory_order_relaxed);
	return has;
}

int32_t op_state_set(struct mod_call *call, const struct mod_request *request)
{
	struct mod *mod = call->mod;
	if (mod->set_count == VOX_MAX_SETS) {
		return mod_refuse(call, "a mod may have %d state sets", VOX_MAX_SETS);
	}
	char *patterns = arena_copy(&mod->mods->arena, request->in, request->count);
	if (!patterns) {
		return mod_refuse_memory(call);
	}
	for (char *at = patterns; *at; at++) {
		*at = (char)tolower((unsigned char)*at);
	}
	const char *rest = patterns;
	for (struct pattern pattern; take_pattern(&rest, &pattern);) {
	}
	if (*rest) {
		return mod_refuse(call, "\"%.60s\" is not a pattern like *_ore or oak_log[axis=y]",
				  rest);
	}
	struct state_set set = {patterns, calloc(STATE_LIMIT, sizeof(*set.answers))};
	if (!set.answers) {
		return mod_refuse_memory(call);
	}
	mod->sets[mod->set_count] = set;
	return mods_make_id(mod->mods, mod->set_count++);
}

const struct state_set *mod_call_set(struct mod_call *call, uint32_t id)
{
	int32_t index = mods_id_index(call->mod->mods, id, call->mod->set_count);
	if (index < 0) {
		mod_refuse(call, "the state set %d is unknown or stale", (int32_t)id);
		return nullptr;
	}
	return &call->mod->sets[index];
}

int32_t op_set_has(struct mod_call *call, const struct mod_request *request)
{
	const struct state_set *set = mod_call_set(call, request->argument);
	state_id state = (state_id) * (const uint32_t *)request->in;
	return set ? state_set_has(set, call->mod->mods->states, state) : VOX_REFUSED;
}
