package locum;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;

/**
 * A dtype and a shape over your own array or buffer, whose contents it shares. It starts with one
 * axis. A call uses a direct buffer where it lies, and copies anything else.
 */
public final class HostArray implements Input {
  private static final int MAX_RANK = 8;

  /** All of its capacity is the array. */
  final Buffer buffer;
  private final ByteOrder order;
  private final DType dtype;
  private final long[] shape;

  private HostArray(Buffer buffer, ByteOrder order, DType dtype, long... shape) {
    if (dtype.bytes() > 1 && order != ByteOrder.nativeOrder()) {
      throw new IllegalArgumentException(
          "a buffer of " + dtype + " is " + order + ": give it order(ByteOrder.nativeOrder())");
    }
    this.buffer = buffer;
    this.order = order;
    this.dtype = dtype;
    this.shape = shape;
  }

  /** An array of I8. */
  public static HostArray of(byte[] values) {
    return of(ByteBuffer.wrap(values).order(ByteOrder.nativeOrder()));
  }

  /** A copy as an array of BOOL, since no buffer can share a boolean[]. It is read-only. */
  public static HostArray copyOf(boolean[] values) {
    byte[] bytes = new byte[values.length];
    for (int i = 0; i < bytes.length; ++i) bytes[i] = (byte) (values[i] ? 1 : 0);
    return of(ByteBuffer.wrap(bytes).asReadOnlyBuffer()).as(DType.BOOL);
  }

  /** An array of I16. */
  public static HostArray of(short[] values) {
    return of(ShortBuffer.wrap(values));
  }

  /** An array of I32. */
  public static HostArray of(int[] values) {
    return of(IntBuffer.wrap(values));
  }

  /** An array of I64. */
  public static HostArray of(long[] values) {
    return of(LongBuffer.wrap(values));
  }

  /** An array of F32. */
  public static HostArray of(float[] values) {
    return of(FloatBuffer.wrap(values));
  }

  /** An array of F64. */
  public static HostArray of(double[] values) {
    return of(DoubleBuffer.wrap(values));
  }

  /** What lies between the buffer's position and its limit now. No call moves either. */
  public static HostArray of(Buffer values) {
    Buffer slice = values.slice();
    return new HostArray(slice, Memory.orderOf(values), Memory.typeOf(slice), slice.capacity());
  }

  /** One F64, with no axes. */
  public static HostArray scalar(double value) {
    return of(new double[] {value}).reshape();
  }

  /** One F32, with no axes. */
  public static HostArray scalar(float value) {
    return of(new float[] {value}).reshape();
  }

  /**
   * The same memory as one axis of another dtype: integers as unsigned, pairs of floats or doubles
   * as complex numbers, or bytes as anything.
   */
  public HostArray as(DType other) {
    DType held = Memory.typeOf(buffer);
    long bytes = Memory.bytesIn(buffer);
    if ((held != DType.I8 && held != other.primitive()) || bytes % other.bytes() != 0) {
      throw new IllegalArgumentException(
          buffer.capacity() + " elements of " + held + " cannot be read as " + other);
    }
    return new HostArray(buffer, order, other, bytes / other.bytes());
  }

  /** The same elements in another shape, which must hold exactly as many. */
  public HostArray reshape(long... lengths) {
    long[] other = lengths.clone();
    if (sizeOf(other) != sizeOf(shape)) {
      throw new IllegalArgumentException(this + " cannot have the shape " + Arrays.toString(other));
    }
    return new HostArray(buffer, order, dtype, other);
  }

  @Override
  public DType dtype() {
    return dtype;
  }

  @Override
  public long[] shape() {
    return shape.clone();
  }

  @Override
  public String toString() {
    return dtype + Arrays.toString(shape);
  }

  void requireWritable() {
    if (buffer.isReadOnly()) {
      throw new IllegalArgumentException("a read-only buffer cannot be an output");
    }
  }

  static long sizeOf(long[] shape) {
    if (shape.length > MAX_RANK) {
      throw new IllegalArgumentException("an array has at most " + MAX_RANK + " axes");
    }
    long size = 1;
    for (long length : shape) {
      if (length < 0 || (length > 0 && size > Long.MAX_VALUE / length)) {
        throw new IllegalArgumentException(Arrays.toString(shape) + " is not a possible shape");
      }
      size *= length;
    }
    return size;
  }
}
