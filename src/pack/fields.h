/* The small values that pack files are made of, read as leniently as the game reads them. */
#pragma once

#include "base/pos.h"

#include <jansson.h>
#include <regex.h>

constexpr int KEY_BYTES = 512;

/* A resource's name or path. One too long to hold is empty, and so names nothing. */
struct key {
	char text[KEY_BYTES];
};

/* Keys are in lower case. */
struct key key_join(const char *first, const char *second, const char *third);
/* "block/Stone" as "minecraft:block/stone". */
struct key key_full(const char *name);
/* "assets/minecraft/models/block/stone.json" from "assets", "models/", "block/stone", ".json". */
struct key key_path(const char *root, const char *folder, const char *name, const char *suffix);

/* These accept nullptr for `object`, and give `fallback` for a missing or unusable value. */
const char *field_text(const json_t *object, const char *name, const char *fallback);
bool field_flag(const json_t *object, const char *name, bool fallback);
float field_number(const json_t *object, const char *name, float fallback);
int32_t field_int(const json_t *object, const char *name, int32_t fallback);
/* An angle as quarter turns, from 0 to 3. */
uint8_t field_turns(const json_t *object, const char *name);
/* False unless it is a list of `count` numbers. */
bool field_numbers(const json_t *object, const char *name, float *numbers, size_t count);
/* FACE_NONE unless it is a direction. */
enum face field_face(const json_t *object, const char *name);
/* A name from a registry, without its "minecraft:"; "" if there is none. */
const char *field_type(const json_t *object, const char *name);
/* "#rrggbb", "#aarrggbb", an integer or a list of fractions, as ARGB. False leaves `argb` alone. */
bool value_color(const json_t *value, uint32_t *argb);
const char *face_name(enum face face);
/* FACE_NONE for nullptr, and for what is no direction. */
enum face face_named(const char *text);

/* {namespace, path}: two regular expressions, each of which may be absent. */
struct key_pattern {
	regex_t parts[2];
	bool present[2];
};

/* -EINVAL for an expression that is malformed, or of a kind that can take unbounded time. */
int key_pattern_init(struct key_pattern *pattern, const json_t *object);
void key_pattern_finish(struct key_pattern *pattern);
/* `name` is the namespace, then `separator`, then the path. */
bool key_pattern_matches(const struct key_pattern *pattern, const char *name, char separator);
