#include "uri.h"

#include <string.h>

#include "json/json_text.h"

/* Offsets at which the parts of a URI end. */
typedef struct uri_ends {
  size_t scheme;
  size_t authority;
  size_t path;
  size_t query;
} uri_ends;

static uri_ends split(const char *uri) {
  uri_ends ends = {0};
  const size_t first = strcspn(uri, ":/?#");
  if (first > 0 && uri[first] == ':') ends.scheme = first + 1;
  ends.authority = ends.scheme;
  if (strncmp(uri + ends.scheme, "//", 2) == 0) ends.authority += 2 + strcspn(uri + ends.scheme + 2, "/?#");
  ends.path = ends.authority + strcspn(uri + ends.authority, "?#");
  ends.query = ends.path + strcspn(uri + ends.path, "#");
  return ends;
}

/* How much of `base` goes in front of the reference. */
static size_t inherited_length(const char *base, const char *reference) {
  const uri_ends from = split(base);
  const uri_ends own = split(reference);
  if (own.scheme > 0) return 0;
  if (own.authority > 0) return from.scheme;
  if (own.path == 0) return own.query > 0 ? from.path : from.query;
  if (reference[0] == '/') return from.authority;
  size_t directory = from.path;
  while (directory > from.authority && base[directory - 1] != '/') directory--;
  return directory;
}

static void remove_dot_segments(char *uri) {
  const uri_ends ends = split(uri);
  char *path = uri + ends.authority;
  if (*path != '/') return;
  const char *end = uri + ends.path;
  char *out = path;
  for (const char *at = path; at < end;) {
    const size_t length = 1 + strcspn(at + 1, "/?");
    const bool is_parent = length == 3 && at[1] == '.' && at[2] == '.';
    if (is_parent || (length == 2 && at[1] == '.')) {
      while (is_parent && out > path && *--out != '/') {
      }
      if (at + length == end) *out++ = '/';
    } else {
      memmove(out, at, length);
      out += length;
    }
    at += length;
  }
  memmove(out, end, strlen(end) + 1);
}

const char *cm_uri_resolve(const char *base, const char *reference, cm_arena *arena) {
  size_t length = inherited_length(base, reference);
  const uri_ends own = split(reference);
  char *uri = cm_arena_take(arena, length + own.query + 2);
  if (uri == NULL) return NULL;
  memcpy(uri, base, length);
  const uri_ends from = split(base);
  const bool is_relative_path = own.authority == 0 && own.path > 0 && reference[0] != '/';
  if (is_relative_path && from.authority > from.scheme && from.path == from.authority) uri[length++] = '/';
  memcpy(uri + length, reference, own.query);
  uri[length + own.query] = '\0';
  remove_dot_segments(uri);
  return uri;
}

char *cm_uri_fragment(const char *reference, bool decode, cm_arena *arena) {
  const char *hash = strchr(reference, '#');
  const char *at = hash != NULL ? hash + 1 : "";
  char *fragment = cm_arena_take(arena, strlen(at) + 1);
  if (fragment == NULL) return NULL;
  char *out = fragment;
  while (*at != '\0') {
    if (!decode || *at != '%' || cm_hex_digit(at[1]) < 0 || cm_hex_digit(at[2]) < 0) {
      *out++ = *at++;
      continue;
    }
    const int byte = cm_hex_digit(at[1]) * 16 + cm_hex_digit(at[2]);
    if (byte == 0) *out++ = '\xC0'; /* tree form */
    *out++ = (char)(byte == 0 ? 0x80 : byte);
    at += 3;
  }
  *out = '\0';
  return fragment;
}
