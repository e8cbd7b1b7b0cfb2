/* Walks the subschemas that apply to one and the same value. A cycle among them would never end, so it is
 * refused. On the way back it works out which types each node admits and removes plain wrappers. */
#include "compiler.h"

/* References can chain further than a document can nest, and this walk recurses. */
#define MAX_CHAIN 1000

enum { UNVISITED, VISITING, LINKED };

/* Takes away the node's subschemas, which is how a lenient compiler gets past the fault. */
static unsigned refuse_node(cm_compiler *compiler, cm_schema *node, const char *fault) {
  size_t at = 0;
  while (compiler->leniency == CM_STRICT && compiler->sources[at].node != node) at++;
  cm_refuse(compiler, compiler->sources[at].json, fault);
  node->logic = NULL;
  node->only_all_of = node->only_union = false;
  return CM_TYPE_ANY;
}

static unsigned link_node(cm_compiler *compiler, cm_schema *node, size_t depth);

static unsigned link_alternatives(cm_compiler *compiler, const cm_schema_list *list, size_t depth) {
  unsigned admits = list->count > 0 ? 0 : CM_TYPE_ANY;
  for (size_t at = 0; at < list->count; at++) admits |= link_node(compiler, list->at[at], depth);
  return admits;
}

static unsigned link_logic(cm_compiler *compiler, const cm_logic_rules *logic, size_t depth) {
  unsigned admits = link_alternatives(compiler, &logic->any_of, depth);
  admits &= link_alternatives(compiler, &logic->one_of, depth);
  for (size_t at = 0; at < logic->all_of.count; at++)
    admits &= link_node(compiler, logic->all_of.at[at], depth);
  link_node(compiler, logic->negated, depth);
  link_node(compiler, logic->condition, depth);
  link_node(compiler, logic->then, depth);
  link_node(compiler, logic->otherwise, depth);
  for (size_t at = 0; at < logic->dependency_count; at++) {
    link_node(compiler, logic->dependencies[at].schema, depth);
  }
  return admits;
}

static unsigned types_of_values(const cm_value_set *set) {
  unsigned types = 0;
  const cm_json *value = set->first;
  for (size_t at = 0; at < set->count; at++, value = value->next) types |= cm_type_of(value);
  return types;
}

/* A lone `$ref` becomes a copy of its target, unless passing through it widens the dynamic scope. */
static void unwrap(cm_schema *node) {
  if (!node->only_all_of || node->logic->all_of.count != 1) return;
  const cm_schema *target = node->logic->all_of.at[0];
  if (node->anchors != NULL && node->anchors != target->anchors) return;
  const cm_schema *identity = target->identity != NULL ? target->identity : node->identity;
  *node = *target;
  node->identity = identity;
}

/* Returns the types that the node admits. */
static unsigned link_node(cm_compiler *compiler, cm_schema *node, size_t depth) {
  if (node == NULL || compiler->status != CM_OK) return 0;
  if (node->link_state == LINKED) return node->admits;
  if (node->link_state == VISITING) {
    return refuse_node(
        compiler, node,
        "refers to itself without going into a property or an item, so checking it would never end");
  }
  if (depth > MAX_CHAIN) {
    return refuse_node(compiler, node, "is reached through a chain of over 1000 references and combinators");
  }
  node->link_state = VISITING;
  unsigned admits = node->types;
  if (node->values != NULL) admits &= types_of_values(node->values);
  const unsigned by_logic = node->logic != NULL ? link_logic(compiler, node->logic, depth + 1) : CM_TYPE_ANY;
  if (node->logic != NULL) admits &= by_logic; /* a cycle may just have cost it its subschemas */
  node->admits = (uint8_t)(admits | (node->nullable ? CM_TYPE_NULL : 0));
  node->link_state = LINKED;
  if (node->logic != NULL) unwrap(node);
  return node->admits;
}

static void choose_tag(cm_object_rules *rules) {
  for (size_t at = 0; rules->tag == NULL && at < rules->property_count; at++) {
    const cm_schema *schema = rules->properties[at].schema;
    if (schema != NULL && schema->values != NULL && schema->values->count == 1 && !schema->nullable) {
      rules->tag = &rules->properties[at];
    }
  }
}

void cm_link_nodes(cm_compiler *compiler) {
  const cm_source *sources = compiler->sources;
  for (size_t at = 0; at < compiler->source_count; at++) link_node(compiler, sources[at].node, 0);
  for (size_t at = 0; at < compiler->source_count; at++) {
    if (sources[at].node->object != NULL) choose_tag(sources[at].node->object);
    if (compiler->leniency != CM_STRICT) cm_relax_node(compiler, sources[at].node);
  }
}
