/* Follows a reference within the document: to a resource by its URI, then by an anchor or a JSON Pointer. */
#include <stdlib.h>
#include <string.h>

#include "compiler.h"
#include "uri.h"

/* Indexes a large object on the first visit, so that many references into `$defs` stay linear. */
static const cm_json *find_member(cm_compiler *compiler, const cm_json *object, const char *key) {
  cm_map *members = &compiler->members;
  if (cm_map_get(members, object, NULL) == NULL) {
    const size_t count = cm_child_count(object);
    if (count <= CM_MAX_UNINDEXED) return cm_json_member(object, key);
    bool added = cm_map_add(members, &compiler->temporary, object, NULL, object);
    for (const cm_json *member = object->child; added && member != NULL; member = member->next) {
      added = cm_map_add(members, &compiler->temporary, object, member->string, member);
    }
    cm_compiler_got(compiler, added);
  }
  return cm_map_get(members, object, key);
}

static const cm_json *find_item(const cm_json *array, const char *digits) {
  const size_t length = strspn(digits, "0123456789");
  if (length == 0 || digits[length] != '\0' || (digits[0] == '0' && length > 1)) return NULL;
  const cm_json *item = array->child;
  for (unsigned long left = strtoul(digits, NULL, 10); item != NULL && left > 0; left--) item = item->next;
  return item;
}

/* `pointer` is at a slash. Unescapes the token after it in place, to `pointer`. Returns where it ended. */
static char *cut_token(char *pointer) {
  char *out = pointer;
  char *at = pointer + 1;
  for (; *at != '\0' && *at != '/'; at++) {
    const bool is_escape = at[0] == '~' && (at[1] == '0' || at[1] == '1');
    *out++ = (char)(is_escape && at[1] == '1' ? '/' : at[0]);
    at += is_escape;
  }
  *out = '\0';
  return at;
}

static const cm_json *follow_pointer(cm_compiler *compiler, const cm_resource **resource, char *pointer) {
  const cm_json *json = (*resource)->root;
  while (json != NULL && *pointer != '\0') {
    const char *token = pointer;
    pointer = cut_token(pointer);
    *resource = cm_resource_at(compiler, json, *resource);
    json = cJSON_IsObject(json) ? find_member(compiler, json, token) : find_item(json, token);
  }
  return json;
}

static const char *dynamic_anchor_named(const cm_resource *resource, const char *name) {
  for (const cm_dynamic_anchor *anchor = resource->anchors; anchor != NULL; anchor = anchor->next) {
    if (strcmp(anchor->name, name) == 0) return anchor->name;
  }
  return NULL;
}

static cm_schema *follow_fragment(cm_compiler *compiler, const cm_resource *resource, char *fragment,
                                  const char **dynamic_name) {
  if (fragment == NULL) {
    cm_compiler_got(compiler, false);
    return NULL;
  }
  *dynamic_name = dynamic_anchor_named(resource, fragment);
  const bool is_pointer = fragment[0] == '\0' || fragment[0] == '/';
  const cm_json *target = is_pointer ? follow_pointer(compiler, &resource, fragment)
                                     : cm_map_get(&compiler->anchors, resource, fragment);
  return cm_shared_node_for(compiler, target, resource);
}

cm_schema *cm_follow_reference(const cm_reading *reading, const cm_json *reference,
                               const char **dynamic_name) {
  cm_compiler *compiler = reading->compiler;
  const cm_resource *resource = reading->resource;
  const char *text = reference->valuestring;
  if (text[0] != '#' && text[0] != '\0') {
    const char *uri = cm_uri_resolve(resource->uri, text, &compiler->temporary);
    if (!cm_compiler_got(compiler, uri != NULL)) return NULL;
    resource = cm_map_get(&compiler->resources, NULL, uri);
  }
  if (resource == NULL) {
    cm_refuse_text(compiler, reference, "refers to the remote schema ", text,
                   ", which is never fetched; put a copy in $defs");
    return NULL;
  }
  /* Some generators do not encode a percent sign, so the fragment is also tried as it stands. */
  for (int attempt = 0; attempt < 2; attempt++) {
    char *fragment = cm_uri_fragment(text, attempt == 0, &compiler->temporary);
    cm_schema *target = follow_fragment(compiler, resource, fragment, dynamic_name);
    if (target != NULL) return target;
  }
  cm_refuse_text(compiler, reference, "refers to ", text, ", which is not in the schema");
  return NULL;
}
