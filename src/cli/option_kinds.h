/* The kinds of value that the option table uses, each with the type of its field. */
#pragma once

#include "cli/options.h"

extern const struct option_kind kind_switch;    /* bool */
extern const struct option_kind kind_integer;   /* int32_t, from `low` to `high` */
extern const struct option_kind kind_real;      /* double, from `low` to `high` */
extern const struct option_kind kind_text;      /* const char * */
extern const struct option_kind kind_path;      /* const char * */
extern const struct option_kind kind_paths;     /* struct text_list */
extern const struct option_kind kind_mod_set;   /* struct text_list */
extern const struct option_kind kind_choice;    /* uint32_t, the index among `choices` */
extern const struct option_kind kind_choices;   /* uint32_t, a bit for each of `choices` */
extern const struct option_kind kind_cameras;   /* struct camera_list */
extern const struct option_kind kind_positions; /* struct position_list */
extern const struct option_kind kind_size;      /* struct extent */
extern const struct option_kind kind_mode;      /* const char * */
extern const struct option_kind kind_time;      /* int32_t */
extern const struct option_kind kind_rotation;  /* int */
extern const struct option_kind kind_span;      /* struct daily_span */

/* Copies `text` to the end of the list. */
int text_list_add(struct text_list *list, const char *text, struct arena *arena);
