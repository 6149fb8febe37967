import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.datasketches.quantiles.DoublesUnion;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketch;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesSetOperationBuilder;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesSketch;
import org.apache.datasketches.tuple.arrayofdoubles.ArrayOfDoublesUpdatableSketchBuilder;

/**
 * Reads the lines that export.go prints. Each sketch is opened both ways that the library offers, onto the heap
 * and in place, and compared with one that the library builds from the same inputs: alone, and after a union.
 */
public class Check {
    record Case(String family, int size, int n, String variant, byte[] image, double[] figures) {
        static Case parse(String line) {
            String[] words = line.split(" ");
            return new Case(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]), words[3],
                    Base64.getDecoder().decode(words[4]), Arrays.stream(words).skip(5).mapToDouble(Double::parseDouble).toArray());
        }

        Memory memory() { return Memory.wrap(image); }
    }

    public static void main(String[] args) throws IOException {
        Map<String, Integer> passed = new TreeMap<>();
        int failed = 0;
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Case c = Case.parse(line);
            try {
                switch (c.family) {
                    case "theta" -> checkTheta(c);
                    case "tuple" -> checkTuple(c);
                    case "hll" -> checkHll(c);
                    case "quantiles" -> checkQuantiles(c);
                    default -> throw new AssertionError("unknown family");
                }
                passed.merge(c.family, 1, Integer::sum);
            } catch (AssertionError | RuntimeException e) {
                System.err.printf("%s of size %d, %d inputs, %s: %s%n", c.family, c.size, c.n, c.variant, e);
                failed++;
            }
        }
        System.out.println("DataSketches Java agrees on " + passed + " and differs on " + failed);
        System.exit(failed == 0 && passed.size() == 4 ? 0 : 1);
    }

    static void checkTheta(Case c) {
        var builder = SetOperation.builder().setNominalEntries(c.size);
        var ids = builder.buildUnion();
        for (long id = 0; id < c.n; id++) ids.update(id);
        Sketch whole = ids.getResult();
        Sketch own = c.variant.equals("whole") ? whole : builder.buildANotB().aNotB(whole, whole);
        same("bytes", c.image, own.toByteArray());
        for (Sketch read : List.of(Sketch.heapify(c.memory()), Sketch.wrap(c.memory()))) {
            same("bytes once read", read.toByteArray(), own.toByteArray());
            same("union", builder.buildUnion().union(read, whole).toByteArray(), whole.toByteArray());
            sameCount(c, read.getEstimate(), read::getLowerBound, read::getUpperBound);
        }
    }

    static void checkTuple(Case c) {
        int width = Integer.parseInt(c.variant.split("/")[1]);
        // A sketch that is large enough to keep every key, and then the union that trims it.
        var keys = new ArrayOfDoublesUpdatableSketchBuilder().setNominalEntries(1 << 17).setNumberOfValues(width).build();
        for (int key = 0; key < c.n; key++) keys.update(Integer.toString(key), IntStream.range(key, key + width).asDoubleStream().toArray());
        var builder = new ArrayOfDoublesSetOperationBuilder().setNominalEntries(c.size).setNumberOfValues(width);
        ArrayOfDoublesSketch whole = unite(builder, keys), own = whole;
        if (!c.variant.startsWith("whole")) {
            var difference = builder.buildAnotB();
            difference.update(whole, whole);
            own = difference.getResult();
        }
        for (var read : List.of(ArrayOfDoublesSketch.heapify(c.memory()), ArrayOfDoublesSketch.wrap(c.memory()))) {
            same("content", contentOf(read), contentOf(own));
            same("union", contentOf(unite(builder, read, whole)), contentOf(unite(builder, own, whole)));
            sameCount(c, read.getEstimate(), read::getLowerBound, read::getUpperBound);
        }
    }

    static ArrayOfDoublesSketch unite(ArrayOfDoublesSetOperationBuilder builder, ArrayOfDoublesSketch... sketches) {
        var union = builder.buildUnion();
        for (var sketch : sketches) union.union(sketch);
        return union.getResult();
    }

    static List<Object> contentOf(ArrayOfDoublesSketch sketch) {
        Map<Long, String> entries = new TreeMap<>();
        if (sketch.getRetainedEntries() > 0) {
            for (var entry = sketch.iterator(); entry.next(); ) entries.put(entry.getKey(), Arrays.toString(entry.getValues()));
        }
        return List.of(sketch.isEmpty(), sketch.getTheta(), entries);
    }

    static void checkHll(Case c) {
        HllSketch own = new HllSketch(c.size, TgtHllType.valueOf(c.variant)), other = new HllSketch(c.size);
        for (long id = 0; id < c.n; id++) own.update(id);
        for (long id = 1; id <= 100; id++) other.update(-id);
        byte[] image = own.toCompactByteArray();
        same("length", c.image.length, image.length);
        same("table size", c.image[4], image[4]);
        same("mode", c.image[7], image[7]);
        near("estimate from the content alone", c.figures[0], own.getCompositeEstimate());
        for (HllSketch read : List.of(HllSketch.heapify(c.image), HllSketch.wrap(c.memory()))) {
            same("content", contentOf(read), contentOf(own));
            same("union", contentOf(unite(c.size, read, other)), contentOf(unite(c.size, own, other)));
            sameCount(c, read.getEstimate(), read::getLowerBound, read::getUpperBound);
        }
    }

    static HllSketch unite(int lgK, HllSketch... sketches) {
        var union = new org.apache.datasketches.hll.Union(lgK);
        for (var sketch : sketches) union.update(sketch);
        return union.getResult(TgtHllType.HLL_8);
    }

    /** Returns the registers, or else the sorted coupons. The library shows them only in its images. */
    static Object contentOf(HllSketch sketch) {
        byte[] image = sketch.copyAs(TgtHllType.HLL_8).toCompactByteArray();
        int header = 4 * image[0];
        if (header == 40) return Arrays.copyOfRange(image, header, image.length);
        var words = ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN).position(header).asIntBuffer();
        return IntStream.range(0, words.limit()).map(words::get).sorted().toArray();
    }

    static void checkQuantiles(Case c) {
        var own = DoublesSketch.builder().setK(c.size).build();
        for (int value = 0; value < c.n; value++) own.update(value);
        // Beyond 2k values the library keeps items at random.
        if (c.n > 0 && !own.isEstimationMode()) same("bytes", c.image, own.toByteArray(true));
        for (DoublesSketch read : List.of(DoublesSketch.heapify(c.memory()), DoublesSketch.wrap(c.memory()))) {
            same("outline", outlineOf(read), outlineOf(own));
            for (int step = 0; step <= 20 && c.n > 0; step++) {
                same("quantile", c.figures[2 * step], read.getQuantile(step / 20.0));
                same("rank", c.figures[2 * step + 1], read.getRank(step / 20.0 * c.n));
                double error = Math.abs(c.figures[2 * step + 1] - step / 20.0);
                if (error > read.getNormalizedRankError(false) + 1.0 / c.n) throw new AssertionError("a rank is off by " + error);
            }
            var union = DoublesUnion.builder().setMaxK(c.size).build();
            union.union(read);
            union.union(own);
            same("union's n", union.getResult().getN(), 2L * c.n);
        }
    }

    static List<Object> outlineOf(DoublesSketch sketch) {
        List<Object> outline = new ArrayList<>(List.of(sketch.getK(), sketch.getN(), sketch.getNumRetained()));
        if (!sketch.isEmpty()) outline.addAll(List.of(sketch.getMinItem(), sketch.getMaxItem()));
        return outline;
    }

    static void sameCount(Case c, double estimate, IntToDoubleFunction lower, IntToDoubleFunction upper) {
        for (int deviations = 1; deviations <= 3; deviations++) {
            near("estimate", c.figures[3 * deviations - 3], estimate);
            near("lower bound", c.figures[3 * deviations - 2], lower.applyAsDouble(deviations));
            near("upper bound", c.figures[3 * deviations - 1], upper.applyAsDouble(deviations));
        }
    }

    /** Allows for the last bits of a logarithm, in which Go and Java may differ. */
    static void near(String what, double ours, double theirs) {
        if (!(Math.abs(ours - theirs) <= 1e-12 * theirs)) same(what, ours, theirs);
    }

    static void same(String what, Object ours, Object theirs) {
        if (!Objects.deepEquals(ours, theirs)) {
            throw new AssertionError(String.format("%s: %.200s from Ogham, but %.200s from Java", what,
                    Arrays.deepToString(new Object[] {ours}), Arrays.deepToString(new Object[] {theirs})));
        }
    }
}
