#include "runtime/site.h"

#include "base/digest.h"

#include <stdlib.h>
#include <string.h>

// A program that keeps loading chunks could have any number. Past MOST_PLACED, a new site has only
// the name of its call, and there are few of those.
enum { MOST_PLACED = 4096, MOST = MOST_PLACED + 1024, SLOTS = 8192 };

struct gp_sites {
  int count;
  uint16_t slots[SLOTS]; // a hash table of positions in `all`, from 1
  gp_site all[MOST];
};

static uint32_t hash_of(const gp_site *site) {
  uint64_t hash = (uintptr_t)site->call + (uintptr_t)site->of_call + (uint64_t)site->line;
  for (size_t at = 0; at < sizeof site->name && site->name[at]; at += sizeof hash) {
    uint64_t word;
    memcpy(&word, site->name + at, sizeof word);
    hash = gp_folded_product(hash ^ word, 0x9e3779b97f4a7c15);
  }
  return (uint32_t)hash;
}

static bool are_same(const gp_site *a, const gp_site *b) {
  return a->call == b->call && a->of_call == b->of_call && a->line == b->line &&
         memcmp(a->name, b->name, sizeof a->name) == 0;
}

// NULL if it is new, and there are `most` already.
static const gp_site *intern(struct gp_sites *sites, const gp_site *site, int most) {
  uint32_t slot = hash_of(site) % SLOTS;
  while (sites->slots[slot] && !are_same(&sites->all[sites->slots[slot] - 1], site))
    slot = (slot + 1) % SLOTS;
  if (!sites->slots[slot]) {
    if (sites->count >= most) return NULL;
    sites->all[sites->count++] = *site;
    sites->slots[slot] = (uint16_t)sites->count;
  }
  return &sites->all[sites->slots[slot] - 1];
}

const gp_site *gp_site_of_call(gp_context *context) {
  gp_call *call = context->call;
  if (call->site || gp_failed(context)) return call->site;
  if (!context->sites && !(context->sites = calloc(1, sizeof *context->sites))) {
    gp_fail_host_memory(context);
    return NULL;
  }
  gp_site site = {.call = call->name};
  site.line = context->locate(context, site.name, sizeof site.name);
  call->site = intern(context->sites, &site, MOST_PLACED);
  if (!call->site) call->site = intern(context->sites, &(gp_site){.call = call->name}, MOST);
  return call->site;
}

const gp_site *gp_site_of_parameter(gp_context *context, const char *name, size_t length) {
  gp_site site = {.of_call = gp_site_of_call(context)};
  if (!site.of_call) return NULL;
  memcpy(site.name, name, length < sizeof site.name ? length : sizeof site.name - 1);
  const gp_site *known = intern(context->sites, &site, MOST_PLACED);
  return known ? known : site.of_call;
}
