package locumtest;

import static locumtest.Support.strict;
import static org.junit.jupiter.api.Assertions.assertEquals;

import locum.Locum;
import locum.Report;
import locum.Resident;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;

/** Gives each class one strict runtime. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnDevice {
  final Locum locum = strict();

  @AfterAll
  void close() {
    locum.close();
  }

  static void ranHere(Report report) {
    assertEquals(Support.DEVICE, report.device(), report.json());
  }

  static Resident ranHere(Resident result) {
    ranHere(result.report());
    return result;
  }
}
