package locum;

import java.util.Arrays;

/** An argument as it crosses JNI: a kind, and then an address, a dtype and a shape. */
final class Descriptor {
  private static final long HOST = 0;
  private static final long RESIDENT = 1;
  private static final long OUTPUT = 2;
  private static final long LOCAL = 3;

  private Descriptor() {}

  static long[] host(long address, DType dtype, long[] shape) {
    return array(HOST, address, dtype, shape);
  }

  static long[] resident(long result) {
    return new long[] {RESIDENT, result};
  }

  static long[] output(DType dtype, long[] shape) {
    return array(OUTPUT, 0, dtype, shape);
  }

  static long[] local(long count, long perItem) {
    return new long[] {LOCAL, count, perItem};
  }

  static long address(long[] descriptor) {
    return descriptor[1];
  }

  static DType dtype(long[] descriptor) {
    return DType.values()[(int) descriptor[2]];
  }

  static long[] shape(long[] descriptor) {
    return Arrays.copyOfRange(descriptor, 3, descriptor.length);
  }

  private static long[] array(long kind, long address, DType dtype, long[] shape) {
    long[] start = {kind, address, dtype.ordinal()};
    long[] descriptor = Arrays.copyOf(start, 3 + shape.length);
    System.arraycopy(shape, 0, descriptor, 3, shape.length);
    return descriptor;
  }
}
