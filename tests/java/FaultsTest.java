package locumtest;

import static locumtest.Support.assertContains;
import static locumtest.Support.eventually;
import static locumtest.Support.failure;
import static locumtest.Support.story;
import static locumtest.Support.strict;
import static locumtest.Support.twice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import locum.DType;
import locum.HostArray;
import locum.Kernel;
import locum.Launch;
import locum.Locum;
import locum.Outcome;
import locum.Output;
import locum.Range;
import locum.Reduction;
import locum.Resident;
import locum.StandIn;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** PoCL, under the layer that makes it crash or hang. */
@Timeout(120)
class FaultsTest {
  private static final String LAUNCH = "clEnqueueNDRangeKernel";

  private final HostArray x = HostArray.of(new int[] {1, 2, 3});

  private static void setFault(String... functionAndAction) throws Exception {
    List<String> command = new ArrayList<>(List.of(System.getenv("LOCUM_TEST_SET_FAULT")));
    command.addAll(List.of(functionAndAction));
    assertEquals(0, new ProcessBuilder(command).start().waitFor());
  }

  private static Set<ProcessHandle> workers() {
    return new HashSet<>(ProcessHandle.current().children().toList());
  }

  @AfterEach
  void clearFaults() throws Exception {
    setFault();
  }

  @Test
  void aDeferredCallThatCrashesIsRepairedByTheRead() throws Exception {
    try (Locum locum = Locum.builder().backend("opencl:0").deferred(true).open();
        Resident a = locum.upload(HostArray.of(new double[] {1, 2, 3}));
        Resident b = locum.evaluate("2*x", Map.of("x", a))) {
      assertContains("queued", b.report().json());
      locum.await();
      assertEquals(Map.of("opencl:0", 1.0), b.report().shares());

      setFault(LAUNCH, "segfault");
      try (Resident c = locum.evaluate("2*x", Map.of("x", b))) {
        assertArrayEquals(new double[] {4, 8, 12}, c.toDoubleArray());
        assertTrue(story(c.report()).contains("opencl:0 CRASHED"), c.report().json());
      }
    }
  }

  @Test
  void aDriverCrashesAndTheCpuFinishes() throws Exception {
    setFault(LAUNCH, "segfault");
    try (Locum locum = Locum.open()) {
      Resident sum = locum.reduce(Reduction.SUM, x);
      assertEquals(6L, sum.item());
      assertEquals(List.of("opencl:0 CRASHED", "cpu:0 OK"), story(sum.report()));
    }
  }

  @Test
  void aStrictCrashIsAnExceptionAndWritesNothing() throws Exception {
    int[] y = {7, 7, 7};
    try (Locum locum = strict(); Kernel kernel = twice(Support::twiceInJava)) {
      setFault(LAUNCH, "segfault");
      var crash = failure(Outcome.CRASHED, () -> locum.launch(kernel, Range.of(3), x, y, 0));
      assertEquals("opencl:0 CRASHED", story(crash.report()).get(0));
      assertArrayEquals(new int[] {7, 7, 7}, y);
    }
  }

  @Test
  void aLostArrayIsRebuiltByTheStandInOfAKernelThatIsGone() throws Exception {
    try (Locum locum = Locum.open(); Resident sum = sumOfAnOutput(locum)) {
      assertEquals("opencl:0", sum.report().device());
      System.gc();
      setFault("*", "segfault");
      assertArrayEquals(new long[] {6, 6}, sum.toLongArray());
      assertContains("stand-in", sum.report().json());
    }
  }

  private Resident sumOfAnOutput(Locum locum) {
    int[] calls = {0}; // A lambda that captures nothing would never be collected.
    StandIn counted = (global, arguments) -> {
      calls[0]++;
      Support.twiceInJava(global, arguments);
    };
    try (Kernel kernel = twice(counted);
        Resident in = locum.upload(HostArray.of(new int[] {1, 2, 3, 0}));
        Launch done = locum.launch(kernel, Range.of(4), in, Output.of(DType.I32, 2, 2), 0)) {
      return locum.reduce(Reduction.SUM.axis(1), done.outputs().get(0));
    }
  }

  @Test
  void aHungDriverTimesOutOrIsInterrupted() throws Exception {
    try (Locum locum = strict()) {
      assertEquals("opencl:0", locum.reduce(Reduction.SUM, x).report().device());
      setFault(LAUNCH, "hang");
      Thread caller = Thread.currentThread();
      CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(caller::interrupt);
      failure(Outcome.CANCELLED, () -> locum.reduce(Reduction.SUM, x));
      assertTrue(Thread.interrupted());
    }
    try (Locum locum = Locum.builder().strict(true).workerTimeout(Duration.ofSeconds(2)).open()) {
      failure(Outcome.TIMED_OUT, () -> locum.reduce(Reduction.SUM, x));
    }
  }

  @Test
  void aBuildLogKeepsItsText() {
    String text = "kernel void k(global int* x) { _Static_assert(0, \"é😀\"); }";
    try (Locum locum = strict(); Kernel kernel = Kernel.builder(text, "k").build()) {
      var failed = failure(Outcome.BUILD_FAILED, () -> locum.launch(kernel, Range.of(1), x));
      String log = failed.report().attempts().get(0).message();
      assertContains("é😀\n", log);
    }
  }

  @Test
  void anUnreachableRuntimeAndArrayAreFreed() throws Exception {
    Set<ProcessHandle> before = workers();
    Resident[] holder = {strict().upload(x)};
    Set<ProcessHandle> started = workers();
    started.removeAll(before);
    assertEquals(1, started.size());
    Arrays.fill(holder, null);
    eventually(() -> started.stream().noneMatch(ProcessHandle::isAlive));
  }
}
