// The files of kernels/, which the build embeds in the module.
#pragma once

extern const char *const gp_header_names[];
extern const char *const gp_header_texts[];
extern const int gp_header_count;
extern const char gp_headers_digest[];
