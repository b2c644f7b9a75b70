package locumtest;

import static locumtest.Support.failure;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import locum.Calls;
import locum.HostArray;
import locum.Outcome;
import locum.ProfileOptions;
import locum.Reduction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ControlTest extends OnDevice {
  /** Its profile would take many minutes. */
  private final HostArray series = HostArray.of(new Random(1).doubles(2_000_000).toArray());
  private final ProfileOptions options = ProfileOptions.ofWindow(100);

  @Test
  void aTimeoutCancels() {
    for (long millis : new long[] {100, 0}) {
      Calls limited = locum.withTimeout(Duration.ofMillis(millis));
      failure(Outcome.CANCELLED, () -> limited.matrixProfile(series, options));
    }
  }

  @Test
  void anInterruptCancelsAndStaysSet() {
    Thread caller = Thread.currentThread();
    CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(caller::interrupt);
    failure(Outcome.CANCELLED, () -> locum.matrixProfile(series, options));
    failure(Outcome.CANCELLED, () -> locum.upload(HostArray.scalar(1.0)));
    assertTrue(Thread.interrupted());
  }

  @Test
  void progressRisesToOneOnTheCallingThread() {
    Thread caller = Thread.currentThread();
    List<Double> told = new ArrayList<>();
    Calls watched = locum.withProgress(done -> {
      assertSame(caller, Thread.currentThread());
      told.add(done);
    });
    ranHere(watched.reduce(Reduction.SUM, series));
    assertEquals(told.stream().sorted().toList(), told);
    assertEquals(1, told.get(told.size() - 1));
  }

  @Test
  void whatACallbackThrowsEndsTheCall() {
    var enough = new StackOverflowError();
    Calls watched = locum.withProgress(done -> {
      throw enough;
    });
    assertSame(enough, assertThrows(Error.class, () -> watched.matrixProfile(series, options)));
  }

  @Test
  void aCallbackMustNotCallLocum() {
    Calls nested = locum.withProgress(done -> locum.devices());
    assertThrows(IllegalStateException.class, () -> nested.reduce(Reduction.SUM, series));
    ranHere(locum.reduce(Reduction.SUM, series));
  }
}
