#include "cuda/errata.h"

#include <stdint.h>
#include <string.h>

// A cubin is a 64-bit ELF file. These are the parts of its headers that are read here.
typedef struct elf_header {
  char magic[4], before_machine[14];
  uint16_t machine;
  char before_sections[20];
  uint64_t sections;
  char before_count[12];
  uint16_t section_count;
} elf_header;

typedef struct elf_section {
  uint64_t name_and_type, flags, address, offset, bytes, rest[3];
} elf_section;

enum { MACHINE_CUDA = 190, SECTION_IS_CODE = 4, INSTRUCTION_BYTES = 16 };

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

bool gp_is_cubin(const gp_text *code) { return strncmp(gp_text_string(code), "\177ELF", 4) == 0; }

bool gp_is_miscompiled(const gp_text *cubin, int arch) {
  elf_header header;
  if (arch < 90 || arch >= 120 || !lies_within(cubin, 0, sizeof header)) return false;
  memcpy(&header, cubin->data, sizeof header);
  if (!gp_is_cubin(cubin) || header.machine != MACHINE_CUDA ||
      !lies_within(cubin, header.sections, header.section_count * sizeof(elf_section)))
    return false;

  for (size_t k = 0; k < header.section_count; k++) {
    elf_section section;
    memcpy(&section, cubin->data + header.sections + k * sizeof section, sizeof section);
    const bool is_code = section.flags & SECTION_IS_CODE;
    if (!is_code || !lies_within(cubin, section.offset, section.bytes)) continue;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= section.bytes; at += INSTRUCTION_BYTES)
      if (is_bad_clamp(cubin->data + section.offset + at)) return true;
  }
  return false;
}
