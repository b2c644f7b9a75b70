package locum;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Copies to and from native memory. It pins nothing, so the collector never waits. */
final class Memory {
  /** Elements in one copy. An array can hold more bytes than a ByteBuffer can. */
  private static final int PIECE = 1 << 20;

  private Memory() {}

  static DType typeOf(Buffer buffer) {
    if (buffer instanceof ByteBuffer) return DType.I8;
    if (buffer instanceof ShortBuffer) return DType.I16;
    if (buffer instanceof IntBuffer) return DType.I32;
    if (buffer instanceof LongBuffer) return DType.I64;
    if (buffer instanceof FloatBuffer) return DType.F32;
    if (buffer instanceof DoubleBuffer) return DType.F64;
    throw new IllegalArgumentException("a CharBuffer does not hold numbers");
  }

  static ByteOrder orderOf(Buffer buffer) {
    return switch (typeOf(buffer)) {
      case I8 -> ((ByteBuffer) buffer).order();
      case I16 -> ((ShortBuffer) buffer).order();
      case I32 -> ((IntBuffer) buffer).order();
      case I64 -> ((LongBuffer) buffer).order();
      case F32 -> ((FloatBuffer) buffer).order();
      default -> ((DoubleBuffer) buffer).order();
    };
  }

  static long bytesIn(Buffer buffer) {
    return (long) buffer.capacity() * typeOf(buffer).bytes();
  }

  static void write(Buffer from, long address) {
    transfer(from, address, true);
  }

  static void read(long address, Buffer to) {
    transfer(to, address, false);
  }

  /** A copy on the heap of the array that a {@link Descriptor} names. */
  static Buffer copyOf(long[] descriptor) {
    DType dtype = Descriptor.dtype(descriptor);
    long count = HostArray.sizeOf(Descriptor.shape(descriptor))
        * (dtype.bytes() / dtype.primitive().bytes());
    if (count > Integer.MAX_VALUE) {
      throw new IllegalStateException(count + " numbers do not fit in a Java array");
    }
    Buffer copy = allocate(dtype.primitive(), (int) count);
    read(Descriptor.address(descriptor), copy);
    return copy;
  }

  /** The first element of a real array, widened if it is unsigned. */
  static Number first(Object array, DType dtype) {
    Number value = (Number) java.lang.reflect.Array.get(array, 0);
    return switch (dtype) {
      case U8, U16, U32 -> Long.valueOf(value.longValue() & ((1L << 8 * dtype.bytes()) - 1));
      default -> value;
    };
  }

  private static Buffer allocate(DType primitive, int count) {
    return switch (primitive) {
      case I8 -> ByteBuffer.allocate(count);
      case I16 -> ShortBuffer.allocate(count);
      case I32 -> IntBuffer.allocate(count);
      case I64 -> LongBuffer.allocate(count);
      case F32 -> FloatBuffer.allocate(count);
      default -> DoubleBuffer.allocate(count);
    };
  }

  private static void transfer(Buffer buffer, long address, boolean toNative) {
    DType type = typeOf(buffer);
    for (long first = 0; first < buffer.capacity(); first += PIECE) {
      int count = (int) Math.min(PIECE, buffer.capacity() - first);
      Buffer ours = buffer.slice((int) first, count);
      ByteBuffer bytes = Native.window(address + first * type.bytes(), count * type.bytes());
      Buffer theirs = view(bytes, type);
      put(type, toNative ? ours : theirs, toNative ? theirs : ours);
    }
  }

  private static Buffer view(ByteBuffer bytes, DType primitive) {
    bytes.order(ByteOrder.nativeOrder());
    return switch (primitive) {
      case I8 -> bytes;
      case I16 -> bytes.asShortBuffer();
      case I32 -> bytes.asIntBuffer();
      case I64 -> bytes.asLongBuffer();
      case F32 -> bytes.asFloatBuffer();
      default -> bytes.asDoubleBuffer();
    };
  }

  private static void put(DType primitive, Buffer from, Buffer to) {
    switch (primitive) {
      case I8 -> ((ByteBuffer) to).put((ByteBuffer) from);
      case I16 -> ((ShortBuffer) to).put((ShortBuffer) from);
      case I32 -> ((IntBuffer) to).put((IntBuffer) from);
      case I64 -> ((LongBuffer) to).put((LongBuffer) from);
      case F32 -> ((FloatBuffer) to).put((FloatBuffer) from);
      default -> ((DoubleBuffer) to).put((DoubleBuffer) from);
    }
  }
}
