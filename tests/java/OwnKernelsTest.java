package locumtest;

import static locumtest.Support.assertContains;
import static locumtest.Support.direct;
import static locumtest.Support.failure;
import static locumtest.Support.twice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import locum.Calls;
import locum.DType;
import locum.HostArray;
import locum.Kernel;
import locum.Launch;
import locum.Local;
import locum.Outcome;
import locum.Output;
import locum.Range;
import locum.Reduction;
import locum.StandIn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class OwnKernelsTest extends OnDevice {
  private final Kernel kernel = twice(Support::twiceInJava);
  private final int[] x = {1, 2, 3};
  private final Range three = Range.of(3);

  @Test
  void writesArraysBuffersAndOutputs() {
    int[] y = {10, 10, 10};
    ranHere(locum.launch(kernel, three, IntBuffer.wrap(x).asReadOnlyBuffer(), y, 1).report());
    assertArrayEquals(new int[] {13, 15, 17}, y);
    IntBuffer buffer = direct(12).asIntBuffer();
    ranHere(locum.launch(kernel, three, locum.upload(HostArray.of(x)), buffer, 0L).report());
    assertEquals(IntBuffer.wrap(new int[] {2, 4, 6}), buffer);
    try (Launch done = locum.launch(kernel, three.separable(), x, Output.of(DType.I32, 3), 1)) {
      ranHere(done.report());
      assertEquals(15L, ranHere(locum.reduce(Reduction.SUM, done.outputs().get(0))).item());
    }
  }

  @Test
  void anArrayMayBePassedTwiceButNotOverlapInPart() {
    int[] both = {1, 2, 3};
    ranHere(locum.launch(kernel, three, both, both, 0).report());
    assertArrayEquals(new int[] {3, 6, 9}, both);
    assertThrows(IllegalArgumentException.class,
        () -> locum.launch(kernel, Range.of(2), IntBuffer.wrap(both, 1, 2), both, 0));
  }

  @Test
  void takesLocalMemoryVectorsDefinesAndAnExample() {
    String source = """
        // Grüße 😀
        kernel void fill(local float* spare, global float* a, global float* b, float2 v) {
          spare[get_local_id(0)] = v.x * FACTOR;
          a[get_global_id(0)] = spare[get_local_id(0)];
          b[get_global_id(0)] = v.y;
        }""";
    List<Long> sizes = new ArrayList<>();
    StandIn inJava = (global, given) -> {
      sizes.add(global[0]);
      Arrays.fill((float[]) given[0], ((float[]) given[2])[0] * 3);
      Arrays.fill((float[]) given[1], ((float[]) given[2])[1]);
    };
    float[] v = {2, 5};
    Kernel fill = Kernel.builder(source, "fill").define("FACTOR", "3").standIn(inJava)
        .tolerance(0).example(Range.of(2), new Local(0, 1), new float[2], new float[2], v).build();
    Output four = Output.of(DType.F32, 4);
    Launch done = locum.launch(fill, Range.of(4).local(2), new Local(2, 0), four, four, v);
    ranHere(done.report());
    assertEquals(List.of(Support.DEVICE.equals("cpu:0") ? 4L : 2L), sizes);
    assertArrayEquals(new float[] {6, 6, 6, 6}, done.outputs().get(0).toFloatArray());
    done.outputs().get(0).close();
    assertArrayEquals(new float[] {5, 5, 5, 5}, done.outputs().get(1).toFloatArray());
  }

  @Test
  void whatTheStandInThrowsReachesTheCallerAndNothingIsWritten() {
    var mistake = new ArithmeticException();
    Kernel failing = twice((global, arguments) -> {
      Support.twiceInJava(global, arguments);
      throw mistake;
    });
    for (IntBuffer y : List.of(IntBuffer.allocate(3), direct(12).asIntBuffer())) {
      Executable launch = () -> locum.launch(failing, three, x, y, 1);
      assertSame(mistake, assertThrows(Exception.class, launch));
      assertEquals(IntBuffer.allocate(3), y);
    }
    ranHere(locum.launch(kernel, three, x, new int[3], 1).report());
  }

  @Test
  void aCallbackThatThrowsAtTheEndLeavesArraysUntouched() {
    Calls watched = locum.withProgress(done -> {
      if (done == 1) throw new ArithmeticException();
    });
    for (IntBuffer y : List.of(IntBuffer.allocate(3), direct(12).asIntBuffer())) {
      assertThrows(ArithmeticException.class, () -> watched.launch(kernel, three, x, y, 1));
      assertEquals(IntBuffer.allocate(3), y);
    }
  }

  @Test
  void aStandInCannotChangeAConstArray() {
    Kernel careless = twice((global, arguments) -> {
      Support.twiceInJava(global, arguments);
      Arrays.fill((int[]) arguments[0], -1);
    });
    IntBuffer in = direct(12).asIntBuffer().put(0, x);
    ranHere(locum.launch(careless, three, in, new int[3], 1).report());
    assertEquals(IntBuffer.wrap(x), in);
  }

  @Test
  void wrongArgumentsAreRefused() {
    IntBuffer fixed = direct(12).asIntBuffer().asReadOnlyBuffer();
    assertThrows(IllegalArgumentException.class, () -> locum.launch(kernel, three, x, fixed, 1));
    assertThrows(IllegalArgumentException.class, () -> locum.launch(kernel, three, x, "y", 1));
    assertThrows(IllegalArgumentException.class, () -> three.local(1, 1));
    Executable floats = () -> locum.launch(kernel, three, x, new float[3], 1);
    assertContains("'y'", failure(Outcome.BAD_ARGUMENT, floats).getMessage());
    failure(Outcome.BAD_ARGUMENT, () -> locum.launch(kernel, three, x, new int[3], 1L << 40));
    failure(Outcome.BAD_ARGUMENT, () -> locum.launch(kernel, three, x, new int[3], 1, 2));
    failure(Outcome.BAD_ARGUMENT, () -> Kernel.builder(Support.TWICE, "absent").build());
  }
}
