package locum;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;

/**
 * The C API. Text is UTF-8, an array is a {@link Descriptor}, and null leaves an argument out. A
 * method that takes a {@link Call} gives that its outcome and its result.
 */
final class Native {
  static final int PARAMETER_NONE = 0;
  static final int PARAMETER_VALUE = 1;
  static final int PARAMETER_WRITE = 3;
  static final int PARAMETER_LOCAL = 4;

  private Native() {}

  static byte[] utf8(String text) {
    if (text.indexOf(0) >= 0) throw new IllegalArgumentException("text must not contain U+0000");
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static byte[][] utf8(List<String> texts) {
    return texts.stream().map(Native::utf8).toArray(byte[][]::new);
  }

  static String text(byte[] utf8) {
    return new String(utf8, StandardCharsets.UTF_8);
  }

  /** Always above 0, which to the C API means no limit. */
  static double seconds(Duration time) {
    return Math.max(time.getSeconds() + time.getNano() * 1e-9, 1e-9);
  }

  static native byte[] version();

  static native long allocate(long bytes);

  static native void free(long address);

  /** A view of native memory. It must never reach the user, who could keep it too long. */
  static native ByteBuffer window(long address, int bytes);

  static native long address(Buffer direct);

  static native long createRuntime(Call call, byte[] backend, byte[][] pluginPath, byte[] cacheDir,
      double timeout, int threads, int strict, int cache, int useEnvironment, int deferred);

  static native void await(Call call, double seconds, long runtime);

  static native void freeRuntime(long runtime);

  static native byte[] message(long result);

  static native byte[] json(long result);

  static native boolean outputCommitted(long result);

  static native long[] layout(long result);

  static native long[] read(Call call, double seconds, long result, byte[] name);

  static native void freeResult(long result);

  static native void devices(Call call, double seconds, long runtime);

  static native void upload(Call call, double seconds, long runtime, long[] data);

  static native void matrixProfile(Call call, double seconds, long runtime, long[] series,
      long[] against, long window, long[] exclusion, long motifs, long discords, boolean raw,
      boolean leftRight);

  static native void reduce(Call call, double seconds, long runtime, byte[] name, long[] x,
      long[] y, long[] out, long[] axis, long ddof, boolean skipNan, boolean keepDims);

  static native void evaluate(Call call, double seconds, long runtime, byte[] expression,
      byte[][] names, long[][] operands, long[] out);

  static native void reduceExpression(Call call, double seconds, long runtime, byte[] name,
      byte[] expression, byte[][] names, long[][] operands, long[] out, long[] axis, long ddof,
      boolean skipNan, boolean keepDims);

  static native void slice(Call call, long array, int axis, long first, long count, long step);

  static native void reshape(Call call, long array, long[] shape);

  static native void transpose(Call call, long array, long[] axes);

  static native void broadcast(Call call, long array, long[] shape);

  static native void gemm(Call call, double seconds, long runtime, long[] a, long[] b, long[] c,
      long[] out, double[] alphaAndBeta, int transA, int transB);

  static native long createKernel(Call call, byte[] source, byte[] name, byte[][] defines,
      boolean hasTolerance, double tolerance, long standIn, long[] exampleRange,
      long[][] exampleArguments);

  static native int parameter(long kernel, int index);

  static native void freeKernel(long kernel);

  static native void launch(
      Call call, double seconds, long runtime, long kernel, long[] range, long[][] arguments);

  static native long output(long result, int index);
}
