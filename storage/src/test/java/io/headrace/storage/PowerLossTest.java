package io.headrace.storage;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.sequencer.Submission;
import io.headrace.engine.io.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cuts the power at a random call, recovers from what is left, writes on, and cuts it again. */
class PowerLossTest {
    private static final int CUTS = 5;

    @TempDir
    Path temp;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("headrace.seeds", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void keepsEveryAcknowledgedRequestAndNoPartOfAnyOther(int seed) throws Exception {
        Random random = new Random(seed);
        List<String> stored = new ArrayList<>();
        for (int cut = 0; cut < CUTS; cut++) {
            Path folder = temp.resolve("run" + cut);
            Path image = temp.resolve("run" + (cut + 1));
            List<String[]> inFlight = writeUntilCut(
                    folder, new PowerLossDisk(folder, image, random, 1 + random.nextInt(60)), random, stored);

            List<String> found = Files.exists(image.resolve("identity")) ? Rig.read(image) : List.of();
            for (String[] request : inFlight) {
                if (found.size() > stored.size()) {
                    stored.addAll(List.of(request));
                }
            }
            assertThat(summary(found)).isEqualTo(summary(stored));
        }
        try (Rig rig = new Rig(temp.resolve("run" + CUTS), new Disk())) {
            assertThat(rig.store("last")).isEqualTo(stored.size() + 1);
            assertThat(rig.ledger.streamTotals()).containsEntry("s", stored.size() + 1L);
            assertThat(Verification.of(rig.journal.reader()).damage()).isEmpty();
        }
    }

    /** Adds what was acknowledged to {@code stored}, and returns the requests that were not. */
    private static List<String[]> writeUntilCut(Path folder, Disk disk, Random random, List<String> stored)
            throws Exception {
        List<String[]> group = new ArrayList<>();
        try (Rig rig = new Rig(folder, disk, "segmentBytes", "200KiB")) {
            while (true) {
                List<CompletableFuture<Submission>> answers = new ArrayList<>();
                for (int requests = 1 + random.nextInt(3); requests > 0; requests--) {
                    group.add(request(random));
                    answers.add(rig.submit(null, group.get(group.size() - 1)));
                }
                long before = rig.journal.reader().durableSeq();
                try {
                    rig.sequencer.doWork();
                    assertThat(answers.get(0).get(10, SECONDS).firstSeq()).isEqualTo(stored.size() + 1);
                } finally {
                    if (rig.journal.reader().durableSeq()
                            > before) { // Also when the cut falls in the roll that follows.
                        group.forEach(request -> stored.addAll(List.of(request)));
                        group.clear();
                    }
                }
            }
        } catch (PowerLossDisk.PowerCut cut) {
            return group;
        }
    }

    private static String[] request(Random random) {
        int bytes = random.nextInt(25) == 0 ? 400_000 : 6000;
        return IntStream.range(0, 1 + random.nextInt(4))
                .mapToObj(i -> random.nextInt() + "x".repeat(random.nextInt(bytes)))
                .toArray(String[]::new);
    }

    private static List<Integer> summary(List<String> records) {
        return records.stream().map(String::hashCode).toList();
    }
}
