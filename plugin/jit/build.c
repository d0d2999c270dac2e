#include "jit/build.h"

#include "jit/headers.h"
#include "jit/store.h"

static void compile(gp_context *context, const gp_target *target, const char *name,
                    const gp_program *program, gp_binary *binary) {
  if (!context->settings.compile) {
    gp_fail(context, GP_COMPILE,
            "the kernel '%s' for %s is not in the cache, and compile = false; run this call once "
            "with compile = true",
            name, target->name);
    return;
  }
  gp_text log = {0};
  const bool compiled =
      target->compiler->compile(context, target->arch, program->text.data, binary, &log);
  if (gp_check_text(context, &binary->code) && gp_check_text(context, &log)) {
    if (compiled)
      context->stats.compiles++;
    else
      gp_diagnose(context, program, gp_text_string(&log));
  }
  gp_text_free(&log);
}

void gp_build_program(gp_context *context, const gp_target *target, const char *name,
                      const gp_program *program, gp_binary *binary) {
  gp_text key = {0};
  gp_text_print(&key, "gpuprim %s\n%s\n%s\n", GP_VERSION, gp_headers_digest, target->name);
  target->compiler->identify(context, target->arch, &key);
  gp_text_append(&key, program->text.data, program->text.length);

  if (gp_check_text(context, &key)) {
    if (gp_store_read(&context->settings, &key, binary)) {
      context->stats.disk_hits++;
    } else if (gp_check_text(context, &binary->code)) {
      compile(context, target, name, program, binary);
      if (!gp_failed(context)) gp_store_write(&context->settings, &key, binary);
    }
  }
  gp_text_free(&key);
}

void gp_build(gp_context *context, const gp_request *request, const gp_target *target,
              const gp_variant *variant, gp_program *program, gp_binary *binary) {
  gp_generate(context, request, target, variant, program);
  gp_build_program(context, target, variant->name, program, binary);
}
