/* A C host of release 0.1.0, which calls every function of liblocum_c and liblocum_cblas. */
#include <locum/c_api.h>
#include <string.h>

#include "check.h"

/* No header of these was released: programs take them from their system's cblas.h. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define GEMM(name, Factor, Real)                                                              \
  void name(int, int, int, int, int, int, Factor, const Real*, int, const Real*, int, Factor, \
            Real*, int)
/* NOLINTEND(bugprone-macro-parentheses) */
GEMM(cblas_sgemm, float, float);
GEMM(cblas_dgemm, double, double);
GEMM(cblas_cgemm, const void*, void);
GEMM(cblas_zgemm, const void*, void);

static locum_runtime* runtime;
static locum_result* result;

/* Frees the last result, to make room for the next. */
static locum_result** next(void) {
  locum_result_free(result);
  result = NULL;
  return &result;
}

static const void* data_of(const char* name) {
  static const double absent[16];
  locum_array array = {.struct_size = sizeof array, .data = absent};
  CHECK(locum_result_array(result, name, &array, NULL, NULL) == LOCUM_OK);
  return array.data;
}

static double number(const char* name, int at) { return ((const double*)data_of(name))[at]; }
static int64_t place(const char* name, int at) { return ((const int64_t*)data_of(name))[at]; }

static void check_time_series(void) {
  const double x[] = {0, 1, 3, 2, 9, 1, 14, 15, 1, 2, 2, 10, 7};
  const int64_t length = 13, window = 4, exclusion = 1;
  const locum_array series = {sizeof series, x, LOCUM_F64, 1, &length, NULL, NULL};
  const locum_array query = {sizeof query, x + 6, LOCUM_F64, 1, &window, NULL, NULL};
  const locum_profile_options options = {sizeof options, window, &exclusion, 1, 1, 0, 1};
  CHECK(locum_matrix_profile(runtime, &series, NULL, &options, NULL, next()) == LOCUM_OK);
  CHECK(place("right_neighbor", 0) == 9 && place("motif_neighbor", 0) == 8);
  CHECK(place("discord_index", 0) == 6 && number("distance", 6) == number("discord_distance", 0));
  const locum_search_options raw = {sizeof raw, 2, 1, 0};
  CHECK(locum_search(runtime, &series, &query, &raw, NULL, next()) == LOCUM_OK);
  CHECK(place("match_index", 0) == 6 && number("match_distance", 0) == 0);
}

static void check_arrays(void) {
  const double x[] = {1, 2, 3, 4}, two[] = {2, 0};
  const int64_t shape[] = {2, 2}, strides[] = {1, 2}, axis = 1;
  const locum_array matrix = {sizeof matrix, x, LOCUM_F64, 2, shape, strides, NULL};
  locum_result* uploaded = NULL;
  CHECK(locum_upload(runtime, &matrix, NULL, &uploaded) == LOCUM_OK);
  const locum_array a = {.struct_size = sizeof a, .resident = uploaded}, *operands[] = {&a};

  const locum_gemm_options gemm = {sizeof gemm, two, NULL, LOCUM_AS_IS, LOCUM_TRANSPOSE};
  CHECK(locum_gemm(runtime, &a, &a, NULL, NULL, &gemm, NULL, next()) == LOCUM_OK);
  CHECK(number("value", 1) == 28 && strcmp(locum_result_device(result), "cpu:0") == 0);
  const char* const names[] = {"a"};
  CHECK(locum_evaluate(runtime, "a+1", 1, names, operands, NULL, NULL, next()) == LOCUM_OK);
  CHECK(number("value", 1) == 4);
  const locum_reduce_options rows = {sizeof rows, &axis, 0, 0, 0};
  CHECK(locum_reduce(runtime, "sum", &a, NULL, NULL, &rows, NULL, next()) == LOCUM_OK);
  CHECK(number("value", 1) == 6);

  locum_stop* stop = locum_stop_create();
  locum_stop_request(stop);
  const locum_call call = {sizeof call, 60, stop, NULL, NULL};
  const locum_outcome outcome = locum_reduce(runtime, "sum", &a, NULL, NULL, NULL, &call, next());
  CHECK(strcmp(locum_outcome_name(outcome), "cancelled") == 0);
  CHECK(*locum_result_message(result) != '\0' && !locum_result_output_committed(result));
  locum_stop_free(stop);
  locum_result_free(uploaded);
}

static void check_cblas(void) {
  enum { row_major = 101, as_is = 111 };
  const float xs[] = {2, 3}, zero_s[] = {0, 0};
  const double xd[] = {2, 3}, zero_d[] = {0, 0};
  float s[2];
  double d[2];
  cblas_sgemm(row_major, as_is, as_is, 1, 1, 2, 2, xs, 2, xs, 1, 0, s, 1);
  cblas_dgemm(row_major, as_is, as_is, 1, 1, 2, 2, xd, 2, xd, 1, 0, d, 1);
  CHECK(s[0] == 26 && d[0] == 26);
  cblas_cgemm(row_major, as_is, as_is, 1, 1, 1, xs, xs, 1, xs, 1, zero_s, s, 1);
  cblas_zgemm(row_major, as_is, as_is, 1, 1, 1, xd, xd, 1, xd, 1, zero_d, d, 1);
  CHECK(s[0] == -46 && s[1] == 9 && d[0] == -46 && d[1] == 9);
}

int main(void) {
  const locum_runtime_options options = {
      .struct_size = sizeof options, .backend = "cpu", .strict = LOCUM_SWITCH_ON};
  CHECK(locum_runtime_create(&options, &runtime, NULL) == LOCUM_OK);
  check_time_series();
  check_arrays();
  check_cblas();
  CHECK(locum_devices(runtime, NULL, next()) == LOCUM_OK);
  CHECK(strstr(locum_result_json(result), locum_version()) != NULL);
  CHECK(locum_doctor(runtime, NULL, next()) == LOCUM_OK);
  CHECK(strstr(locum_result_json(result), "\"healthy\": true") != NULL);
  locum_result_free(result);
  locum_runtime_free(runtime);
  return failures;
}
