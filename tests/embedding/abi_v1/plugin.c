/* A plugin in plain C, written against version 1 alone: f64 GEMM. It must work for good. */
#include "locum/plugin.h"

#include <stdio.h>
#include <string.h>

typedef struct {
  double alpha[2];
  double beta[2];
} gemm_params;

static locum_outcome create(const locum_host* host, void** instance, locum_status* status) {
  (void)status;
  *instance = (void*)host;
  return LOCUM_OK;
}

static void destroy(void* instance) { (void)instance; }

static locum_outcome list_devices(void* instance, void (*add)(void*, const locum_device*),
                                  void* list, locum_status* status) {
  const locum_device device = {sizeof device,    "Plain C",        "1", "plain",
                               LOCUM_DEVICE_CPU, LOCUM_DEVICE_F64, 0,   0};
  (void)instance, (void)status;
  add(list, &device);
  return LOCUM_OK;
}

static locum_outcome list_variants(void* instance, int32_t device, const char* kernel,
                                   const char* program, void (*add)(void*, const locum_variant*),
                                   void* list, locum_status* status) {
  const locum_variant variant = {sizeof variant, "loops", "", 0, 0};
  (void)instance, (void)device;
  if (strcmp(kernel, "gemm") != 0 || strcmp(program, "f64") != 0) {
    snprintf(status->message, status->message_capacity, "only f64 GEMM");
    return LOCUM_UNSUPPORTED;
  }
  add(list, &variant);
  return LOCUM_OK;
}

static double* at(const locum_operand* x, int64_t batch, int64_t row, int64_t column) {
  return (double*)x->buffer + x->offset + batch * x->strides[0] + row * x->strides[1] +
         column * x->strides[2];
}

static locum_outcome run(void* instance, int32_t device, const char* variant,
                         const locum_task* task, const locum_control* control,
                         locum_status* status) {
  const locum_operand *a = task->operands[0], *b = task->operands[1], *c = task->operands[2];
  const locum_operand* old = task->operand_count > 3 ? task->operands[3] : c;
  gemm_params params;
  (void)instance, (void)device, (void)variant, (void)status;
  memcpy(&params, task->params, sizeof params);
  for (int64_t line = 0; line < c->shape[0] * c->shape[1]; ++line) {
    const int64_t n = line / c->shape[1], i = line % c->shape[1];
    if (control->cancelled(control->context)) return LOCUM_CANCELLED;
    for (int64_t j = 0; j < c->shape[2]; ++j) {
      double sum = 0;
      for (int64_t k = 0; k < a->shape[2]; ++k) sum += *at(a, n, i, k) * *at(b, n, k, j);
      *at(c, n, i, j) =
          params.alpha[0] * sum + (params.beta[0] == 0 ? 0 : params.beta[0] * *at(old, n, i, j));
    }
  }
  return LOCUM_OK;
}

const locum_plugin* locum_plugin_entry(uint32_t host_abi_version) {
  static const locum_plugin table = {.struct_size = sizeof table,
                                     .abi_version = LOCUM_ABI_VERSION,
                                     .flags = LOCUM_PLUGIN_ISOLATE,
                                     .name = "old",
                                     .create = create,
                                     .destroy = destroy,
                                     .list_devices = list_devices,
                                     .list_variants = list_variants,
                                     .run = run};
  return host_abi_version >= LOCUM_ABI_VERSION ? &table : NULL;
}
