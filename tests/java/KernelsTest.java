package locumtest;

import static locumtest.Support.assertContains;
import static locumtest.Support.direct;
import static locumtest.Support.failure;
import static locumtest.Support.story;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import locum.DType;
import locum.GemmOptions;
import locum.HostArray;
import locum.Locum;
import locum.LocumException;
import locum.Outcome;
import locum.Profile;
import locum.ProfileOptions;
import locum.Reduction;
import locum.Report;
import locum.Resident;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class KernelsTest extends OnDevice {
  private final HostArray matrix = HostArray.of(new double[] {1, 2, 3, 4, 5, 6}).reshape(2, 3);

  @Test
  void sumsAnyLength() {
    float[] ones = new float[4097];
    Arrays.fill(ones, 1);
    assertEquals(4097f, ranHere(locum.reduce(Reduction.SUM, HostArray.of(ones))).item());
  }

  @Test
  void viewsAndMasksAreReducedInOnePass() {
    try (Resident whole = locum.upload(matrix);
        Resident turned = whole.transpose();
        Resident view = turned.slice(0, 2, 2, -2);
        Resident mask = locum.evaluate("x > 2", Map.of("x", view))) {
      assertArrayEquals(new double[] {3, 6, 1, 4}, view.toDoubleArray());
      assertArrayEquals(new boolean[] {true, true, false, true}, ranHere(mask).toBooleanArray());
      var operands = Map.of("m", mask.reshape(2, 1, -1).broadcastTo(2, 3, 2),
          "keep", HostArray.copyOf(new boolean[] {true, false}));
      Resident counts = locum.reduce(Reduction.SUM.axes(1, 2), "m & keep", operands);
      assertArrayEquals(new long[] {3, 0}, ranHere(counts).toLongArray());
      assertEquals(14.0, locum.reduce(Reduction.SUM.axes(0, 1), view).item());
      var refused = failure(Outcome.BAD_ARGUMENT, () -> view.reshape(4));
      assertTrue(refused.getMessage().contains("without a copy"), refused.getMessage());
    }
  }

  @Test
  void reductionsTakeTheirOptions() {
    Resident rows = ranHere(locum.reduce(Reduction.SUM.axis(-1).keepDims(), matrix));
    assertArrayEquals(new long[] {2, 1}, rows.shape());
    assertArrayEquals(new double[] {6, 15}, rows.toDoubleArray());
    HostArray gaps = HostArray.of(new double[] {1, Double.NaN, 3});
    assertEquals(2.0, ranHere(locum.reduce(Reduction.VAR.ddof(1).skipNan(), gaps)).item());
    double[] dot = new double[1];
    ranHere(locum.reduceInto(HostArray.of(dot).reshape(), Reduction.DOT, matrix, matrix));
    assertEquals(91, dot[0]);
  }

  @Test
  void evaluatesComplexNumbersInPlace() {
    double[] z = {1, 2, 3, -4};
    HostArray pairs = HostArray.of(z).as(DType.C128);
    var operands = Map.of("z", pairs, "k", HostArray.scalar(2.0));
    ranHere(locum.evaluateInto(pairs, "conj(z) * k", operands));
    assertArrayEquals(new double[] {2, -4, 6, 8}, z);
  }

  @Test
  void gemmTakesItsOptions() {
    GemmOptions options = GemmOptions.DEFAULT.transB(GemmOptions.Transpose.TRANSPOSE).alpha(2);
    assertArrayEquals(new double[] {28, 64, 64, 154},
        ranHere(locum.gemm(matrix, matrix, options)).toDoubleArray());
    double[] values = {1, 0, 0, 1};
    HostArray c = HostArray.of(values).reshape(2, 2);
    double[] expected = {38, 64, 64, 164};
    assertArrayEquals(
        expected, ranHere(locum.gemm(matrix, matrix, c, options.beta(10))).toDoubleArray());
    ranHere(locum.gemmInto(c, matrix, matrix, options.beta(10)));
    assertArrayEquals(expected, values);
  }

  @Test
  void findsAPlantedMotif() {
    double[] series = new Random(1).doubles(300).toArray();
    System.arraycopy(series, 20, series, 200, 16);
    ProfileOptions options = ProfileOptions.ofWindow(16);
    Profile profile =
        locum.matrixProfile(HostArray.of(series), options.motifs(1).discords(2).leftRight());
    ranHere(profile.report());
    assertEquals(285, profile.nearest().distance().length);
    assertEquals(220, profile.motifs().get(0).index() + profile.motifs().get(0).neighbor());
    assertEquals(2, profile.discords().size());
    assertEquals(20, profile.left().neighbor()[200]);
    assertEquals(200, profile.right().neighbor()[20]);
    assertEquals(-1, profile.left().neighbor()[0]);

    Profile join = locum.matrixProfile(
        HostArray.of(DoubleBuffer.wrap(series, 50, 40)), HostArray.of(series), options.raw());
    ranHere(join.report());
    assertEquals(53, join.nearest().neighbor()[3]);
    Profile apart = locum.matrixProfile(HostArray.of(series), options.exclusion(190));
    ranHere(apart.report());
    assertTrue(apart.nearest().neighbor()[20] >= 210);
  }

  @Test
  void residentArraysPassBetweenKernels() {
    try (Resident a = locum.upload(HostArray.of(new float[] {1, 2, 3, 4}).reshape(2, 2));
        Resident square = ranHere(locum.gemm(a, a));
        Resident less = ranHere(locum.evaluate("x - a", Map.of("x", square, "a", a)))) {
      assertEquals(DType.F32, less.dtype());
      FloatBuffer out = direct(16).asFloatBuffer();
      locum.download(less, HostArray.of(out));
      assertEquals(FloatBuffer.wrap(new float[] {6, 8, 12, 18}), out);
    }
  }

  @Test
  void theReportIsTypedAndJson() {
    Report report = ranHere(locum.reduce(Reduction.SUM, matrix)).report();
    assertEquals(List.of(Support.DEVICE + " OK"), story(report));
    assertEquals(Support.DEVICE, report.stages().get(0).device());
    assertTrue(report.seconds() > 0);
    assertContains("\"kernel\": \"" + report.kernel() + "\"", report.json());
    assertContains("\"version\": \"" + Locum.version() + "\"", report.json());
    assertTrue(
        locum.devices().stream().anyMatch(one -> one.id().equals(Support.DEVICE) && one.f64()));
  }

  @Test
  void badArgumentsAreNamed() {
    LocumException refused = failure(Outcome.BAD_ARGUMENT, () -> locum.gemm(matrix, matrix));
    assertEquals("", refused.report().device());
    assertFalse(refused.outputCommitted());
    assertThrows(IllegalArgumentException.class, () -> locum.reduce(Reduction.SUM));
    assertThrows(NullPointerException.class, () -> locum.gemm(matrix, null));
    assertThrows(IllegalArgumentException.class, () -> locum.evaluate("1\0+ 2", Map.of()));
  }

  @Test
  void textKeepsEveryCharacter() {
    String name = "gé漢😀";
    Executable open = () -> Locum.builder().backend(name).open();
    assertContains(name, failure(Outcome.BAD_ARGUMENT, open).getMessage());
  }
}
