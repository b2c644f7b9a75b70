# For scripts/cross: what macOS would run, as far as Linux can show it.
# The tests keep their wide long double, so they judge the library as strictly as ever.
configure -DCMAKE_BUILD_TYPE=None -DLOCUM_TEST_OPTIONS=-mlong-double-80
compile test_core test_io test_devices test_proofs fault_layer

if nm --dynamic --undefined-only "$build"/lib/*.so | grep -E ' [a-z0-9]+l@GLIBC' |
  grep -vE 'ceil|poll|ctl|kill|strtol|strtoul|syscall|signal|equal|fcntl|cancel|coll'; then
  echo "Add these to cmake/toolchains/narrow_long_double.h." >&2
  exit 1
fi
LOCUM_TEST_VARIANTS=portable run_tests -R '^(core|io|proofs|devices.(cpu|pocl))$' "$@"
