#include "cuda/errata.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>

enum { MACHINE_CUDA = 190, INSTRUCTION_BYTES = 16 };

// For `max(min(x, k), 0) == k`, ptxas 13.0 emits a VIMNMX.RELU and takes the comparison from that
// instruction's predicate, which holds something else. Used rightly, it writes no predicate.
static bool is_bad_clamp(const char *instruction) {
  enum { OPCODE_MASK = 0x1ff, VIMNMX = 0x48, RELU = 1 << 12, NO_PREDICATES = 0x3f << 17 };
  uint64_t words[2];
  memcpy(words, instruction, sizeof words);
  return (words[0] & OPCODE_MASK) == VIMNMX && words[1] & RELU &&
         (words[1] & NO_PREDICATES) != NO_PREDICATES;
}

static bool lies_within(const gp_text *cubin, uint64_t offset, uint64_t bytes) {
  return offset <= cubin->length && bytes <= cubin->length - offset;
}

bool gp_is_miscompiled(const gp_text *cubin, int arch) {
  Elf64_Ehdr header;
  if (arch < 90 || arch >= 120 || !lies_within(cubin, 0, sizeof header)) return false;
  memcpy(&header, cubin->data, sizeof header);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != MACHINE_CUDA ||
      !lies_within(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
    return false;

  for (size_t k = 0; k < header.e_shnum; k++) {
    Elf64_Shdr section;
    memcpy(&section, cubin->data + header.e_shoff + k * sizeof section, sizeof section);
    const bool is_code = section.sh_flags & SHF_EXECINSTR;
    if (!is_code || !lies_within(cubin, section.sh_offset, section.sh_size)) continue;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= section.sh_size; at += INSTRUCTION_BYTES)
      if (is_bad_clamp(cubin->data + section.sh_offset + at)) return true;
  }
  return false;
}
