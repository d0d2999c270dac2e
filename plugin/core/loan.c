#include "core/loan.h"

#include "core/device.h"

#include <stdlib.h>

// It holds every block that it overlaps, and one of them covers it. So two loans that overlap have
// a block in common, and with it a history.
struct gp_loan {
  gp_lender lender;
  gp_stamp work; // once it has ended, all that may still touch it
  gp_loan *next;
  int block_count;
  gp_block *blocks[];
};

static bool overlaps(const gp_block *block, uintptr_t start, int64_t bytes) {
  const uintptr_t first = (uintptr_t)block->data;
  return bytes && block->bytes && start < first + (uintptr_t)block->bytes &&
         first < start + (uintptr_t)bytes;
}

static bool covers(const gp_block *block, uintptr_t start, int64_t bytes) {
  const uintptr_t first = (uintptr_t)block->data;
  return first <= start && start + (uintptr_t)bytes <= first + (uintptr_t)block->bytes;
}

static gp_loan *new_loan(gp_context *context, int blocks, gp_lender lender) {
  gp_loan *loan = gp_failed(context) ? NULL : malloc(sizeof *loan + blocks * sizeof(gp_block *));
  if (loan)
    *loan = (gp_loan){.lender = lender};
  else
    gp_fail_host_memory(context);
  return loan;
}

static void lend_to(gp_memory *memory, gp_loan *loan) {
  memory->loan = loan;
  memory->blocks = loan->blocks;
  memory->block_count = loan->block_count;
}

gp_memory *gp_borrow(gp_context *context, gp_device *device, void *data, int64_t bytes,
                     gp_lender lender) {
  if (!gp_device_ready(context, device)) return NULL;
  gp_repay_loans(context, device);
  const uintptr_t start = (uintptr_t)data;
  int overlapped = 0;
  bool is_covered = false;
  for (const gp_block *block = device->pool.blocks; block; block = block->next_of_all) {
    if (!overlaps(block, start, bytes)) continue;
    overlapped++;
    is_covered |= covers(block, start, bytes);
    if (!block->holders)
      gp_fail(context, GP_STATE, "the address is that of a buffer that has been freed");
  }

  gp_memory *memory = gp_memory_new(context, device, data, bytes);
  gp_loan *loan = new_loan(context, overlapped + 1, lender);
  if (!loan) return NULL;
  gp_block *own = is_covered ? NULL : gp_block_new(device, data, bytes);
  if (!is_covered && !own) {
    free(loan);
    gp_fail_host_memory(context);
    return NULL;
  }
  for (gp_block *block = device->pool.blocks; block; block = block->next_of_all) {
    if (block != own && !overlaps(block, start, bytes)) continue;
    block->holders++;
    loan->blocks[loan->block_count++] = block;
  }
  lend_to(memory, loan);
  return memory;
}

bool gp_hand_over(gp_context *context, gp_memory *memory, gp_lender lender) {
  if (memory->original) memory = memory->original;
  if (memory->freed || memory->loan)
    gp_fail(context, GP_STATE, "a buffer that is freed or borrowed cannot be handed over");
  gp_loan *loan = new_loan(context, 1, lender);
  if (!loan) return false;
  if (memory->block) loan->blocks[loan->block_count++] = gp_leave_pool(context, memory);
  lend_to(memory, loan);
  return true;
}

const gp_lender *gp_lender_of(const gp_memory *memory) {
  if (memory->original) memory = memory->original;
  return memory->loan ? &memory->loan->lender : NULL;
}

static void repay(gp_context *context, gp_device *device, gp_loan *loan) {
  const gp_lender lender = loan->lender;
  for (int k = 0; k < loan->block_count; k++) gp_drop_block(context, device, loan->blocks[k]);
  free(loan);
  if (lender.release) lender.release(lender.owner);
}

void gp_end_loan(gp_context *context, gp_memory *memory) {
  gp_device *device = memory->device;
  gp_loan *loan = memory->loan;
  memory->loan = NULL;
  for (int k = 0; k < loan->block_count; k++) {
    const gp_history *history = &loan->blocks[k]->history;
    loan->work.lanes |= history->written.lanes | history->read.lanes;
    if (history->written.time > loan->work.time) loan->work.time = history->written.time;
    if (history->read.time > loan->work.time) loan->work.time = history->read.time;
  }
  if (gp_is_finished(NULL, device, loan->work)) {
    repay(context, device, loan);
    return;
  }
  loan->next = device->ended_loans;
  device->ended_loans = loan;
}

// A release may call back in, so those that are due are set apart first.
static void repay_due(gp_context *context, gp_device *device, bool all) {
  gp_loan *due = NULL;
  for (gp_loan **link = &device->ended_loans; *link;) {
    gp_loan *loan = *link;
    if (!all && !gp_is_finished(NULL, device, loan->work)) {
      link = &loan->next;
      continue;
    }
    *link = loan->next;
    loan->next = due;
    due = loan;
  }
  while (due) {
    gp_loan *loan = due;
    due = loan->next;
    repay(context, device, loan);
  }
}

void gp_repay_loans(gp_context *context, gp_device *device) {
  if (!device->ended_loans) return;
  uint64_t lanes = 0;
  for (const gp_loan *loan = device->ended_loans; loan; loan = loan->next)
    if (!gp_is_finished(NULL, device, loan->work)) lanes |= loan->work.lanes;
  while (lanes)
    gp_is_finished(context, device, (gp_stamp){(uint64_t)1 << gp_next_lane(&lanes), UINT64_MAX});
  repay_due(context, device, false);
}

void gp_repay_all_loans(gp_context *context, gp_device *device) {
  while (device->ended_loans) repay_due(context, device, true);
}
