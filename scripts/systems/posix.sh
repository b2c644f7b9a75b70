# For scripts/cross: what macOS would run, as far as Linux can show it.
# The tests keep their wide long double, so they judge the library as strictly as ever.
configure -DCMAKE_BUILD_TYPE=None -DLOCUM_UNITY=target -DLOCUM_TEST_OPTIONS=-mlong-double-80
compile test_core test_io test_devices test_proofs

# The maths library's functions of long double are named as its others, with an l after.
of_long_double=$(nm --dynamic --defined-only "$(c++ -print-file-name=libm.so.6)" |
  awk '{ sub(/@.*/, "", $3); known[$3] } END { for (name in known) if (name "l" in known) print name "l" }')
if nm --dynamic --undefined-only "$build"/lib/*.so | grep -wF "$of_long_double"; then
  echo "Add these to tests/support/narrow_long_double.h." >&2
  exit 1
fi
LOCUM_TEST_VARIANTS=portable run_tests -R '^(core|io|proofs|devices.(cpu|pocl))$' "$@"
