// A treap, in order of starts. A node's priority is a hash of its own address.
#include "runtime/intervals.h"

#include "base/digest.h"

static uint64_t priority(const gp_interval *node) {
  return gp_mix_words(GP_EMPTY_DIGEST, (uintptr_t)node, 0).low;
}

// Which child of `node` leads to `other`.
static int side_of(const gp_interval *node, const gp_interval *other) {
  return node->start != other->start ? node->start < other->start
                                     : (uintptr_t)node < (uintptr_t)other;
}

static gp_interval *with_child(gp_interval *node, int side, gp_interval *child) {
  node->children[side] = child;
  node->furthest_end = node->end;
  for (int k = 0; k < 2; k++)
    if (node->children[k] && node->children[k]->furthest_end > node->furthest_end)
      node->furthest_end = node->children[k]->furthest_end;
  return node;
}

gp_interval *gp_interval_insert(gp_interval *root, gp_interval *added) {
  if (!root) {
    added->children[0] = NULL;
    return with_child(added, 1, NULL);
  }
  const int side = side_of(root, added);
  gp_interval *child = gp_interval_insert(root->children[side], added);
  if (child != added || priority(child) <= priority(root)) return with_child(root, side, child);
  return with_child(child, !side, with_child(root, side, child->children[!side])); // a rotation
}

static gp_interval *join(gp_interval *earlier, gp_interval *later) {
  if (!earlier || !later) return earlier ? earlier : later;
  return priority(earlier) > priority(later)
             ? with_child(earlier, 1, join(earlier->children[1], later))
             : with_child(later, 0, join(earlier, later->children[0]));
}

gp_interval *gp_interval_remove(gp_interval *root, const gp_interval *removed) {
  if (root == removed) return join(root->children[0], root->children[1]);
  const int side = side_of(root, removed);
  return with_child(root, side, gp_interval_remove(root->children[side], removed));
}

void gp_visit_overlaps(gp_interval *root, uintptr_t start, uintptr_t end,
                       gp_interval_visitor *visit, void *closure) {
  if (!root || root->furthest_end <= start || start == end) return;
  gp_visit_overlaps(root->children[0], start, end, visit, closure);
  if (root->start >= end) return;
  if (start < root->end && root->start < root->end) visit(root, closure);
  gp_visit_overlaps(root->children[1], start, end, visit, closure);
}
