/* Single definitions from the data packs of a save. */
#pragma once

/*
 * The parsed data/NAMESPACE/KIND/PATH.json of the id "NAMESPACE:PATH", from the folder or zip under
 * datapacks/ that sorts last among those that have it. The caller drops the reference. nullptr if
 * none has.
 */
struct json_t *datapack_json(const char *save_folder, const char *kind, const char *id);
