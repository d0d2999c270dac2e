#include "jit/build.h"

#include "jit/bundle.h"
#include "jit/headers.h"
#include "jit/precompile.h"
#include "jit/store.h"

static void compile(gp_context *context, const gp_target *target, const gp_program *program,
                    gp_binary *binary) {
  gp_text log = {0};
  binary->portable = target->portable;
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

static void build_through_cache(gp_context *context, const gp_target *target, const char *name,
                                const gp_program *program, gp_binary *binary) {
  gp_text key = {0};
  gp_text_print(&key, "gpuprim %s\n%s\n%s%s\n", GP_VERSION, gp_headers_digest, target->name,
                target->portable ? ", portable" : "");
  target->compiler->identify(context, target->arch, &key);
  gp_text_append(&key, program->text.data, program->text.length);

  if (gp_check_text(context, &key) && gp_store_read(&context->settings, &key, binary)) {
    context->stats.disk_hits++;
  } else if (gp_check_text(context, &binary->code)) {
    if (context->settings.compile || gp_is_bundling(context))
      compile(context, target, program, binary);
    else
      gp_fail(context, GP_COMPILE,
              "the kernel '%s' for %s is not in the cache, and compile = false; run this call once "
              "with compile = true",
              name, target->name);
    if (!gp_failed(context)) gp_store_write(&context->settings, &key, binary);
  }
  gp_text_free(&key);
}

void gp_build_program(gp_context *context, const gp_target *target, const char *name,
                      const gp_program *program, gp_binary *binary) {
  const bool uses_bundles = context->settings.bundles && !gp_is_bundling(context);
  if (uses_bundles && gp_bundles_read(context, target, &program->text, binary)) {
    context->stats.disk_hits++;
  } else if (uses_bundles && !context->settings.compile) {
    gp_bundles_refuse(context, target, name);
  } else {
    build_through_cache(context, target, name, program, binary);
    if (target->bundled)
      gp_bundle_write(context, context->precompilation->bundle, target, &program->text, binary);
  }
}

void gp_build(gp_context *context, const gp_request *request, const gp_target *target,
              const gp_variant *variant, gp_program *program, gp_binary *binary) {
  gp_generate(context, request, target, variant, program);
  gp_build_program(context, target, variant->name, program, binary);
}
