package locumtest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.BooleanSupplier;
import locum.Kernel;
import locum.Locum;
import locum.LocumException;
import locum.Outcome;
import locum.Report;
import locum.StandIn;
import org.junit.jupiter.api.function.Executable;

final class Support {
  /** The one device that the suite is for. */
  static final String DEVICE = System.getenv("LOCUM_BACKEND");

  static final String TWICE = """
      kernel void twice(global const int* x, global int* y, int offset) {
        int i = get_global_id(0);
        y[i] += 2 * x[i] + offset;
      }""";

  private Support() {}

  static Locum strict() {
    return Locum.builder().backend(DEVICE).strict(true).open();
  }

  static void twiceInJava(long[] global, Object[] arguments) {
    int[] x = (int[]) arguments[0];
    int[] y = (int[]) arguments[1];
    for (int i = 0; i < global[0]; i++) y[i] += 2 * x[i] + (int) arguments[2];
  }

  static Kernel twice(StandIn standIn) {
    return Kernel.builder(TWICE, "twice").standIn(standIn).build();
  }

  static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  static List<String> story(Report report) {
    return report.attempts().stream().map(one -> one.device() + " " + one.outcome()).toList();
  }

  static LocumException failure(Outcome outcome, Executable action) {
    LocumException failure = assertThrows(LocumException.class, action);
    assertEquals(outcome, failure.outcome(), failure.getMessage());
    return failure;
  }

  static void assertContains(String part, String text) {
    assertTrue(text.contains(part), text);
  }

  /** Collects garbage until the condition holds. */
  static void eventually(BooleanSupplier condition) throws InterruptedException {
    for (int tries = 0; tries < 400 && !condition.getAsBoolean(); tries++) {
      System.gc();
      Thread.sleep(50);
    }
    assertTrue(condition.getAsBoolean());
  }
}
