#include "cuda/errata.h"

#include "cuda/negations.h"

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

enum { MACHINE_CUDA = 190, SECTION_IS_CODE = 4, INSTRUCTION_BYTES = 16, OPCODE_MASK = 0x1ff };

// For `max(min(x, k), 0) == k`, ptxas 13.0 emits a VIMNMX.RELU and takes the comparison from that
// instruction's predicate, which holds something else. Used rightly, it writes no predicate.
static bool is_bad_clamp(const uint64_t words[2]) {
  enum { VIMNMX = 0x48, RELU = 1 << 12, NO_PREDICATES = 0x3f << 17 };
  return (words[0] & OPCODE_MASK) == VIMNMX && words[1] & RELU &&
         (words[1] & NO_PREDICATES) != NO_PREDICATES;
}

// Before 13.4, ptxas may drop the minus sign when it fuses `min(min(a, -b), c)` into one VIMNMX3.
// That leaves no trace, so the PTX must tell whether there was one to drop.
enum { FIRST_TO_KEEP_NEGATIONS = 13040 };

static bool is_fused_minimum(const uint64_t words[2]) {
  enum { VIMNMX3 = 0x0f };
  return (words[0] & OPCODE_MASK) == VIMNMX3;
}

static bool lies_within(const gp_text *cubin, uint64_t offset, uint64_t bytes) {
  return offset <= cubin->length && bytes <= cubin->length - offset;
}

bool gp_is_cubin(const gp_text *code) { return strncmp(gp_text_string(code), "\177ELF", 4) == 0; }

static bool has_instruction(const gp_text *cubin, bool (*is_wanted)(const uint64_t words[2])) {
  elf_header header;
  if (!lies_within(cubin, 0, sizeof header)) return false;
  memcpy(&header, cubin->data, sizeof header);
  if (!gp_is_cubin(cubin) || header.machine != MACHINE_CUDA ||
      !lies_within(cubin, header.sections, header.section_count * sizeof(elf_section)))
    return false;

  for (size_t k = 0; k < header.section_count; k++) {
    elf_section section;
    memcpy(&section, cubin->data + header.sections + k * sizeof section, sizeof section);
    const bool is_code = section.flags & SECTION_IS_CODE;
    if (!is_code || !lies_within(cubin, section.offset, section.bytes)) continue;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= section.bytes; at += INSTRUCTION_BYTES) {
      uint64_t words[2];
      memcpy(words, cubin->data + section.offset + at, sizeof words);
      if (is_wanted(words)) return true;
    }
  }
  return false;
}

bool gp_is_miscompiled(const gp_text *cubin, int arch, gp_provenance made) {
  if (arch < 90 || arch >= 120) return false;
  return has_instruction(cubin, is_bad_clamp) ||
         (made.ptx && made.version < FIRST_TO_KEEP_NEGATIONS &&
          has_instruction(cubin, is_fused_minimum) && gp_nests_negation(made.ptx));
}
