package locumtest;

import static locumtest.Support.assertContains;
import static locumtest.Support.direct;
import static locumtest.Support.failure;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import locum.DType;
import locum.GemmOptions;
import locum.HostArray;
import locum.Outcome;
import locum.Reduction;
import locum.Resident;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ArraysTest extends OnDevice {
  private static void refused(String why, Executable action) {
    assertContains(why, assertThrows(IllegalArgumentException.class, action).getMessage());
  }

  @Test
  void everyPrimitiveTypeComesBack() {
    byte[] bytes = {-1, 2};
    assertArrayEquals(bytes, locum.upload(HostArray.of(bytes)).toByteArray());
    short[] shorts = {-300, 2};
    assertArrayEquals(shorts, locum.upload(HostArray.of(shorts)).toShortArray());
    long[] longs = {Long.MIN_VALUE, 2};
    assertArrayEquals(longs, locum.upload(HostArray.of(longs)).toLongArray());
    float[] floats = {0.5f, 2};
    assertArrayEquals(floats, locum.upload(HostArray.of(floats).as(DType.C64)).toFloatArray());
    assertArrayEquals(new double[0], locum.upload(HostArray.of(new double[0])).toDoubleArray());
    HostArray unsigned = HostArray.of(bytes).as(DType.U8);
    assertEquals(255L, ranHere(locum.reduce(Reduction.MAX, unsigned)).item());
  }

  @Test
  void aLongArrayIsCopiedInPieces() {
    int[] values = IntStream.range(0, 2_500_000).toArray();
    Resident copy = locum.upload(HostArray.of(IntBuffer.wrap(values, 7, 2_400_000)));
    assertArrayEquals(Arrays.copyOfRange(values, 7, 2_400_007), copy.toIntArray());
  }

  @Test
  void aBufferCountsFromItsPositionToItsLimit() {
    var overBytes = ByteBuffer.allocate(32).order(ByteOrder.nativeOrder()).asDoubleBuffer();
    for (var buffer : List.of(direct(32).asDoubleBuffer(), DoubleBuffer.allocate(4), overBytes)) {
      buffer.put(new double[] {1, 2, 3, 4}).position(1).limit(3);
      HostArray in = HostArray.of(buffer.asReadOnlyBuffer());
      ranHere(locum.evaluateInto(HostArray.of(buffer), "10 * x", Map.of("x", in)));
      assertEquals(1, buffer.position());
      assertEquals(DoubleBuffer.wrap(new double[] {1, 20, 30, 4}), buffer.clear());
    }
  }

  @Test
  void bytesServeAsAnyTypeInNativeOrderAndAligned() {
    ByteBuffer bytes = direct(17).putDouble(0, 1.5).putDouble(8, 2);
    HostArray two = HostArray.of(bytes.limit(16)).as(DType.F64);
    assertEquals(3.5, ranHere(locum.reduce(Reduction.SUM, two)).item());
    HostArray shifted = HostArray.of(bytes.limit(17).position(1)).as(DType.F64);
    refused("multiple of 8", () -> locum.upload(shifted));
    boolean little = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;
    ByteBuffer swapped = direct(8).order(little ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    refused("nativeOrder", () -> HostArray.of(swapped).as(DType.F32));
    refused("nativeOrder", () -> HostArray.of(swapped.asIntBuffer()));
  }

  @Test
  void shapesAndTypesMustFitTheMemory() {
    HostArray three = HostArray.of(new double[3]);
    refused("cannot have the shape", () -> three.reshape(2, 2));
    refused("not a possible shape", () -> three.reshape(-1, -3));
    refused("not a possible shape", () -> HostArray.of(new int[0]).reshape(1L << 32, 1L << 32));
    refused("at most 8", () -> three.reshape(3, 1, 1, 1, 1, 1, 1, 1, 1));
    refused("cannot be read as", () -> three.as(DType.C128));
    refused("cannot be read as", () -> three.as(DType.I64));
    refused("CharBuffer", () -> HostArray.of(CharBuffer.allocate(1)));
    Resident resident = locum.upload(three);
    refused("cannot be copied", () -> locum.download(resident, HostArray.of(new double[2])));
    assertThrows(IllegalStateException.class, resident::toFloatArray);
    assertThrows(IllegalStateException.class, resident::item);
    failure(Outcome.BAD_ARGUMENT, () -> locum.reduceInto(three, Reduction.SUM, three));
  }

  @Test
  void aReadOnlyBufferIsNoOutput() {
    HostArray x = HostArray.of(new double[1]).reshape(1, 1);
    for (var buffer : List.of(direct(8).asDoubleBuffer(), DoubleBuffer.allocate(1))) {
      HostArray out = HostArray.of(buffer.asReadOnlyBuffer()).reshape(1, 1);
      refused("read-only", () -> locum.evaluateInto(out, "x", Map.of("x", x)));
      refused("read-only", () -> locum.reduceInto(out, Reduction.SUM.keepDims(), x));
      refused("read-only", () -> locum.gemmInto(out, x, x, GemmOptions.DEFAULT));
      refused("read-only", () -> locum.download(locum.upload(x), out));
    }
  }
}
