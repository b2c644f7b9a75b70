/* Every function of the C API. It prints each check that fails. */
#include <locum/c_api.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;
#define CHECK(condition) \
  ((condition) ? 0 : (++failures, printf("line %d: %s\n", __LINE__, #condition)))

static const int64_t square[] = {2, 2};
static const double four[] = {1, 2, 3, 4};

static locum_array f64(const double* data, int32_t rank, const int64_t* shape) {
  const locum_array array = {sizeof array, data, LOCUM_F64, rank, shape, NULL, NULL};
  return array;
}

static locum_array resident(const locum_result* result) {
  const locum_array array = {.struct_size = sizeof array, .resident = result};
  return array;
}

static double element(const locum_result* result, const char* name, int index) {
  locum_array array = {.struct_size = sizeof array};
  if (locum_result_array(result, name, &array, NULL, NULL) != LOCUM_OK) return -999;
  return array.dtype == LOCUM_F64 ? ((const double*)array.data)[index]
                                  : (double)((const int64_t*)array.data)[index];
}

static void note_progress(void* context, double fraction) { *(double*)context = fraction; }

static void count_line(void* context, int32_t level, const char* message) {
  *(int*)context += level == LOCUM_LOG_WARN && strstr(message, "no such device") != NULL;
}

static void time_series(locum_runtime* runtime) {
  const double values[] = {0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7};
  const int64_t length = 13, window = 4;
  const locum_array series = f64(values, 1, &length), query = f64(values + 6, 1, &window);
  const locum_profile_options options = {
      .struct_size = sizeof options, .window = 4, .discords = 1, .left_right = 1};
  double done = 0;
  const locum_call call = {.struct_size = sizeof call, .progress = note_progress, .context = &done};
  locum_result* result = NULL;

  CHECK(locum_matrix_profile(runtime, &series, NULL, &options, &call, &result) == LOCUM_OK);
  CHECK(element(result, "neighbor", 0) == 9 && element(result, "left_neighbor", 0) == -1);
  CHECK(element(result, "discord_index", 0) == 6 && done == 1);
  CHECK(element(result, "absent", 0) == -999);
  CHECK(strcmp(locum_result_device(result), "cpu:0") == 0);
  CHECK(strstr(locum_result_json(result), "\"kernel\": \"matrix_profile\"") != NULL);
  locum_result_free(result);

  CHECK(locum_search(runtime, &series, &query, NULL, NULL, &result) == LOCUM_OK);
  CHECK(element(result, "match_index", 0) == 6);
  locum_result_free(result);

  const locum_search_options newer = {.struct_size = sizeof newer, .reserved = 1};
  CHECK(locum_search(runtime, &series, &query, &newer, NULL, NULL) == LOCUM_BAD_ARGUMENT);
}

static void arrays(locum_runtime* runtime) {
  const locum_array matrix = f64(four, 2, square);
  const char* const names[] = {"p"};
  locum_result *uploaded = NULL, *product = NULL, *scaled = NULL, *sum = NULL;
  CHECK(locum_upload(runtime, &matrix, NULL, &uploaded) == LOCUM_OK);
  const locum_array a = resident(uploaded);
  CHECK(locum_gemm(runtime, &a, &a, NULL, NULL, NULL, NULL, &product) == LOCUM_OK);
  const locum_array p = resident(product), *operands[] = {&p};
  CHECK(locum_evaluate(runtime, "2*p+1", 1, names, operands, NULL, NULL, &scaled) == LOCUM_OK);
  const locum_array s = resident(scaled);
  CHECK(locum_reduce(runtime, "sum", &s, NULL, NULL, NULL, NULL, &sum) == LOCUM_OK);
  CHECK(element(product, "value", 3) == 22 && element(sum, "value", 0) == 112);

  double c[] = {1, 1, 1, 1};
  const double two[] = {2, 0};
  const locum_array out = f64(c, 2, square), row = f64(c, 1, square);
  const locum_gemm_options gemm = {
      .struct_size = sizeof gemm, .beta = two, .trans_a = LOCUM_TRANSPOSE};
  CHECK(locum_gemm(runtime, &matrix, &a, NULL, &out, &gemm, NULL, NULL) == LOCUM_OK && c[1] == 16);
  CHECK(locum_evaluate(runtime, "-p", 1, names, operands, &out, NULL, NULL) == LOCUM_OK &&
        c[3] == -22);
  const int64_t axis = 0;
  const locum_reduce_options along = {.struct_size = sizeof along, .axis = &axis};
  CHECK(locum_reduce(runtime, "dot", &a, &a, &row, &along, NULL, NULL) == LOCUM_OK && c[1] == 20);

  locum_result_free(uploaded);
  locum_result_free(product);
  locum_result_free(scaled);
  locum_result_free(sum);
}

static void views(locum_runtime* runtime) {
  const locum_array matrix = f64(four, 2, square);
  const int64_t flat = -1, cube[] = {2, 2, 2}, axes[] = {0, -1};
  locum_result *all[5] = {NULL}, *count = NULL, *refused = NULL;
  CHECK(locum_upload(runtime, &matrix, NULL, &all[0]) == LOCUM_OK);
  CHECK(locum_transpose(all[0], 0, NULL, &all[1]) == LOCUM_OK);
  CHECK(locum_slice(all[1], 0, 1, 1, 1, &all[2]) == LOCUM_OK);
  CHECK(locum_reshape(all[2], 1, &flat, &all[3]) == LOCUM_OK && element(all[3], "value", 1) == 4);
  CHECK(locum_broadcast(all[1], 3, cube, &all[4]) == LOCUM_OK);
  CHECK(locum_reshape(all[1], 1, &flat, &refused) == LOCUM_BAD_ARGUMENT);
  const char* const names[] = {"p"};
  const locum_array p = resident(all[4]), *operands[] = {&p};
  CHECK(locum_reduce_expression(runtime, "sum", "p > 1", 1, names, operands, 2, axes, NULL, NULL,
                                NULL, &count) == LOCUM_OK);
  CHECK(element(count, "value", 0) == 2 && element(count, "value", 1) == 4);
  for (int i = 0; i < 5; ++i) locum_result_free(all[i]);
  locum_result_free(count);
  locum_result_free(refused);
}

static int32_t scale_on_host(void* context, int32_t dimensions, const int64_t* global, size_t count,
                             const locum_array* const* all) {
  if (dimensions != 1 || count != 3 || context == NULL) return 1;
  for (int64_t i = 0; i < global[0]; ++i)
    ((double*)all[1]->data)[i] = ((const double*)all[0]->data)[i] * *(const float*)all[2]->data;
  return 0;
}

static void note_release(void* context) { ++*(int*)context; }

static void own_kernel(locum_runtime* runtime) {
  const char* const source =
      "kernel void scale(global const T* x, global T* y, float by, local int* unused) {"
      "  y[get_global_id(0)] = x[get_global_id(0)] * by; }";
  const char* const defines[] = {"T=double", NULL};
  int released = 0;
  const locum_kernel_options options = {.struct_size = sizeof options,
                                        .defines = defines,
                                        .stand_in = scale_on_host,
                                        .context = &released,
                                        .release = note_release};
  const locum_array x = f64(four, 2, square), shape = f64(NULL, 2, square),
                    by = f64(four + 2, 0, NULL);
  const size_t size = sizeof(locum_argument);
  const locum_argument given[] = {{size, &x, NULL, 0, 0},
                                  {size, NULL, &shape, 0, 0},
                                  {size, &by, NULL, 0, 0},
                                  {size, NULL, NULL, 0, 1}};
  const locum_argument* const arguments[] = {given, given + 1, given + 2, given + 3};
  const locum_launch_options launch = {
      .struct_size = sizeof launch, .global = {4}, .dimensions = 1};
  locum_kernel* kernel = NULL;
  locum_result* result = NULL;

  CHECK(locum_kernel_create(source, "absent", &options, &kernel, NULL) == LOCUM_BAD_ARGUMENT);
  CHECK(kernel == NULL && released == 1);
  CHECK(locum_kernel_create(source, "scale", &options, &kernel, NULL) == LOCUM_OK);
  CHECK(locum_launch(runtime, kernel, &launch, 3, arguments, NULL, NULL) == LOCUM_BAD_ARGUMENT);
  CHECK(locum_launch(runtime, kernel, &launch, 4, arguments, NULL, &result) == LOCUM_OK);
  CHECK(element(locum_result_output(result, 0), "value", 3) == 12 && released == 1);
  CHECK(locum_result_output(result, 1) == NULL);
  locum_array layout = {.struct_size = sizeof layout};
  CHECK(locum_result_layout(result, &layout) == LOCUM_OK && layout.shape[1] == 2 && !layout.data);
  CHECK(locum_result_layout(NULL, &layout) == LOCUM_BAD_ARGUMENT);
  CHECK(locum_kernel_parameter(kernel, 0) == LOCUM_PARAMETER_READ);
  CHECK(locum_kernel_parameter(kernel, 1) == LOCUM_PARAMETER_WRITE);
  CHECK(locum_kernel_parameter(kernel, 2) == LOCUM_PARAMETER_VALUE);
  CHECK(locum_kernel_parameter(kernel, 3) == LOCUM_PARAMETER_LOCAL);
  CHECK(locum_kernel_parameter(kernel, 4) == LOCUM_PARAMETER_NONE);
  locum_result_free(result);
  locum_kernel_free(kernel);
  CHECK(released == 2);
}

static void errors(locum_runtime* runtime) {
  const locum_array matrix = f64(four, 2, square), nowhere = f64(NULL, 2, square), unsized = {0};
  locum_array odd = matrix;
  odd.dtype = 99;
  const locum_array* const bad[] = {NULL, &nowhere, &unsized, &odd};
  locum_result* result = NULL;
  for (size_t i = 0; i < sizeof bad / sizeof bad[0]; ++i) {
    CHECK(locum_reduce(runtime, "sum", bad[i], NULL, NULL, NULL, NULL, &result) ==
          LOCUM_BAD_ARGUMENT);
    CHECK(locum_result_message(result)[0] != '\0' && !locum_result_output_committed(result));
    locum_result_free(result);
  }
  CHECK(locum_reduce(NULL, "sum", &matrix, NULL, NULL, NULL, NULL, NULL) == LOCUM_BAD_ARGUMENT);

  locum_stop* stop = locum_stop_create();
  const locum_call call = {.struct_size = sizeof call, .stop = stop};
  locum_stop_request(stop);
  const locum_outcome outcome =
      locum_gemm(runtime, &matrix, &matrix, NULL, NULL, NULL, &call, NULL);
  CHECK(strcmp(locum_outcome_name(outcome), "cancelled") == 0);
  locum_stop_free(stop);

  /* An older host's shorter struct: what lies past its size is not read. */
  const locum_runtime_options older = {
      .struct_size = offsetof(locum_runtime_options, plugin_path), .backend = "cuda", .strict = 77};
  CHECK(locum_runtime_create(&older, &runtime, &result) == LOCUM_BAD_ARGUMENT && runtime == NULL);
  CHECK(strstr(locum_result_message(result), "unknown backend 'cuda'") != NULL);
  locum_result_free(result);
}

/* Only a read from a device has anything to stop, and this build may have none. */
static void stopped_read(int32_t deferred) {
  const locum_runtime_options options = {.struct_size = sizeof options,
                                         .backend = "opencl,cpu",
                                         .log_level = LOCUM_LOG_ERROR,
                                         .deferred = deferred};
  const locum_array matrix = f64(four, 2, square);
  const char* const names[] = {"a"};
  locum_runtime* runtime = NULL;
  locum_result *uploaded = NULL, *negated = NULL;
  if (locum_runtime_create(&options, &runtime, NULL) != LOCUM_OK) return;
  CHECK(locum_upload(runtime, &matrix, NULL, &uploaded) == LOCUM_OK);
  const locum_array a = resident(uploaded), *operands[] = {&a};
  CHECK(locum_evaluate(runtime, "-a", 1, names, operands, NULL, NULL, &negated) == LOCUM_OK);

  locum_stop* stop = locum_stop_create();
  locum_stop_request(stop);
  const locum_call call = {.struct_size = sizeof call, .stop = stop};
  const int on_host = strcmp(locum_result_device(negated), "cpu:0") == 0;
  locum_array array = {.struct_size = sizeof array};
  CHECK(locum_result_array(negated, "value", &array, &call, NULL) ==
        (on_host ? LOCUM_OK : LOCUM_CANCELLED));
  const int queued = strstr(locum_result_json(negated), "queued") != NULL;
  CHECK(queued == (!on_host && deferred == LOCUM_SWITCH_ON));
  CHECK(locum_runtime_wait(runtime, NULL, NULL) == LOCUM_OK);
  CHECK(element(negated, "value", 3) == -4);

  locum_stop_free(stop);
  locum_result_free(negated);
  locum_result_free(uploaded);
  locum_runtime_free(runtime);
}

int main(void) {
  int warnings = 0;
  const locum_runtime_options options = {.struct_size = sizeof options,
                                         .backend = "cpu:7,cpu",
                                         .strict = LOCUM_SWITCH_ON,
                                         .log = count_line,
                                         .log_context = &warnings};
  locum_runtime* runtime = NULL;
  locum_result* result = NULL;
  CHECK(locum_runtime_create(&options, &runtime, NULL) == LOCUM_OK);
  time_series(runtime);
  arrays(runtime);
  views(runtime);
  own_kernel(runtime);
  errors(runtime);
  stopped_read(LOCUM_SWITCH_OFF);
  stopped_read(LOCUM_SWITCH_ON);
  CHECK(warnings > 0);
  CHECK(locum_devices(runtime, NULL, &result) == LOCUM_OK);
  CHECK(strstr(locum_result_json(result), locum_version()) != NULL);
  locum_result_free(result);
  CHECK(locum_doctor(runtime, NULL, &result) == LOCUM_OK);
  CHECK(strstr(locum_result_json(result), "\"healthy\": true") != NULL);
  locum_result_free(result);
  locum_runtime_free(runtime);
  return failures;
}
