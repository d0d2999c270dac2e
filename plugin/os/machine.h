// The host's processors, memory and clock.
#pragma once

#include <stddef.h>
#include <stdint.h>

// That this process may use.
int gp_processor_count(void);
// Each writes an empty string if the system does not tell.
void gp_processor_model(char *model, size_t size);
void gp_processor_features(char *features, size_t size);
// Such as "x86_64".
void gp_processor_family(char *family, size_t size);

int64_t gp_physical_memory(void);
// Aligned to 256 bytes at least. NULL if there is no room.
void *gp_aligned_allocate(size_t bytes);
void gp_aligned_free(void *data);

// From some fixed moment. It never goes back.
int64_t gp_nanoseconds(void);
