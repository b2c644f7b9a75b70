package locum;

/** How an attempt or a call ended. */
public enum Outcome {
  // In the order of the C API's values.
  OK, BAD_ARGUMENT, CANCELLED, UNSUPPORTED, LAUNCH_REFUSED, BUILD_FAILED, WRONG_RESULT,
  OUT_OF_MEMORY, DEVICE_LOST, CRASHED, TIMED_OUT
}
