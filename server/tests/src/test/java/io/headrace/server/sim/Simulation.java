package io.headrace.server.sim;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.sequencer.Submission;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.server.config.ConfigLoader;
import io.headrace.server.config.ServerConfig;
import io.headrace.storage.FolderReader;
import io.headrace.storage.Rewriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/** One seed's story: a sender, a consumer of files and a faulty machine, through several lives of a server. */
final class Simulation {
    static final String SHARED_DELIVERIES = "deliveries by several workers";

    /** Not a count: a checksum of the names and contents of the files that are left at the end. */
    static final String OUTPUT = "checksum of the output";

    private static final int LIVES = 4;
    private static final int STEPS = 15;
    private static final Duration YEAR = Duration.ofDays(365);

    /** Rewrites do not compress, since the sizes would depend on each run's random ids and a seed could not be repeated. */
    private static final String CONFIG = """
            data: machine/data
            journal: {segmentBytes: %dKiB, reserve: 1MiB, compression: none, retain: {%s}}
            flows:
              land:
                from: [in]
                stages:
                  - type: workers
                  - type: expression
                    preconditions: ["${record:value('/id') %% 7 != 0}"]
                    attributes: {targetDirectory: "d${record:value('/id') %% 3}"}
                targets:
                  - {id: out, type: files, root: machine/out, directoryInHeader: true, maxRecords: %d, maxIdle: 1000w, maxAge: 1000w}
                  - {id: copy, type: stream, stream: copy}
            """;

    private record Request(String key, List<String> values) {}

    private final List<Request> unanswered = new ArrayList<>();
    private final Witness witness = new Witness();
    private final Random random;
    private final Flaw flaw;
    private final Workers workers;
    private final Path out;
    private final ServerConfig config;
    private final SimulatedDisk disk;
    private Instant trueTime = Instant.parse("2026-12-25T09:00:00Z");
    private Duration leap = Duration.ZERO;
    private Duration drift = Duration.ZERO;
    private int nextId;

    private Simulation(long seed, int workerCount, Flaw flaw, Path folder, Map<String, Integer> tally)
            throws IOException {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.flaw = flaw;
        this.workers = new Workers(seed, workerCount);
        this.out = folder.resolve("machine/out");
        String retain = List.of("", "bytes: 64KiB", "bytes: 256KiB", "age: 8s").get(random.nextInt(4));
        Path file = Files.writeString(
                folder.resolve("config.yaml"), CONFIG.formatted(8 << random.nextInt(6), retain, random.nextInt(8)));
        this.config = ConfigLoader.loadWith(file, List.of(workers));
        this.disk = new SimulatedDisk(folder.resolve("machine"), random, flaw, tally);
    }

    /** Returns how often each kind of fault struck. A broken promise is an {@link AssertionError} that names the seed. */
    static Map<String, Integer> run(long seed, Flaw flaw) throws IOException {
        return run(seed, Workers.countOf(seed), flaw);
    }

    static Map<String, Integer> run(long seed, int workerCount, Flaw flaw) throws IOException {
        Path memory = Path.of("/dev/shm");
        // Events hold paths, so a name of another length would move every later byte.
        Path folder = Files.createDirectory(
                (Files.isWritable(memory) ? memory : Path.of(System.getProperty("java.io.tmpdir")))
                        .resolve("headrace-sim-" + UUID.randomUUID()));
        Map<String, Integer> tally = new TreeMap<>();
        try {
            new Simulation(seed, workerCount, flaw, folder.toRealPath(), tally).run();
            return tally;
        } catch (AssertionError | IOException | RuntimeException e) {
            throw new AssertionError("Seed " + seed + " fails. Repeat it with: bin/simulate 1 " + seed + "\n" + e, e);
        } finally {
            Project.delete(folder);
        }
    }

    private void run() throws IOException {
        try (disk) {
            for (int life = 0; life < LIVES; life++) {
                SimulatedDisk.Fault[] faults = SimulatedDisk.Fault.values();
                disk.plan(
                        random.nextInt(5) == 0 ? SimulatedDisk.Fault.POWER_CUT : faults[random.nextInt(faults.length)],
                        1 + random.nextInt(random.nextBoolean() ? 40 : 200));
                live();
                leap = leap.isNegative()
                        ? leap
                        : Duration.ZERO; // A start cannot tell a clock that is ahead from a long stop.
                disk.reboot();
                if (random.nextInt(4) > 0) {
                    disk.free();
                }
            }
            finish();
        }
    }

    private void live() throws IOException {
        try (Life life = start()) {
            for (int step = 0; step < STEPS && !disk.isDead() && !life.hasFailed(); step++) {
                act(life);
            }
            if (!disk.isDead() && random.nextBoolean()) {
                disk.cutPower();
            }
        } catch (IOException failure) {
            if (!disk.isDead()) {
                assertThat(failure).as("only a fault stops a start").hasStackTraceContaining("(simulated)");
            }
        }
    }

    private void finish() throws IOException {
        disk.plan(null, 0);
        disk.free();
        try (Life life = start()) {
            send(life, 0);
            assertThat(unanswered).as("service resumes").isEmpty();
            assertThat(deliver(life)).isTrue();
            disk.cutPower();
        }
        disk.reboot();
        try (Life life = start()) {
            assertThat(deliver(life)).isTrue();
            witness.read(life.journal.reader(), false, trueTime);
        }
        int checksum = 0;
        for (Path file : Output.files(out)) {
            checksum = 31 * checksum + (out.relativize(file) + Files.readString(file)).hashCode();
        }
        disk.tally.put(OUTPUT, checksum);
        witness.checkDelivered(out);
    }

    private Life start() throws IOException {
        disk.onFailure = () -> {};
        Life life = new Life(
                config,
                disk,
                () -> trueTime.plus(leap).plus(drift),
                () -> trueTime.toEpochMilli() * 1_000_000,
                workers.count,
                flaw);
        try {
            witness.read(life.journal.reader(), true, trueTime);
            return life;
        } catch (AssertionError | IOException | RuntimeException e) {
            life.close();
            throw e;
        }
    }

    private void act(Life life) throws IOException {
        trueTime = trueTime.plusMillis(random.nextInt(2000));
        int choice = random.nextInt(23);
        try {
            if (choice >= 20) {
                rewrite(life);
            } else if (choice < 8) {
                send(life, 1 + random.nextInt(3));
            } else if (choice < 12) {
                deliver(life);
            } else if (choice < 16) {
                sweep(life);
            } else if (choice < 17) {
                stepClock();
            } else if (choice < 18 || (choice < 19 && disk.isSqueezed())) {
                fillOrFree();
            } else {
                consume();
            }
        } catch (IOException | HeadraceException e) { // Retention and new flows meet faults too, and are tried again.
            assertThat(e.getMessage()).containsAnyOf("(simulated)", "disk is full", "journal has failed");
        }
    }

    /** Sends again whatever has no answer yet, and some new requests. */
    private void send(Life life, int fresh) throws IOException {
        for (int i = 0; i < fresh; i++) {
            unanswered.add(request());
        }
        Map<Request, Submission> answers = new LinkedHashMap<>();
        unanswered.forEach(
                request -> life.submit(request.key(), request.values(), answer -> answers.put(request, answer)));
        do {
            life.step();
        } while (answers.size() < unanswered.size() && !life.hasFailed());
        witness.read(life.journal.reader(), false, trueTime);
        answers.forEach((request, answer) -> {
            if (answer.refusal() != null) {
                assertThat(answer.refusal().code()).isEqualTo(ErrorCode.NO_SPACE);
                witness.checkRefused(request.values());
                disk.tally.merge("requests refused", 1, Integer::sum);
            } else {
                witness.checkAcknowledged(answer.firstSeq(), request.values());
                if (random.nextInt(5) > 0 || fresh == 0) { // Otherwise the answer is lost on its way.
                    unanswered.remove(request);
                }
            }
        });
    }

    private Request request() {
        int kind = random.nextInt(150);
        int padding = kind == 0 ? 1_200_000 : kind < 5 ? 150_000 : 3000;
        return new Request(
                "request-" + nextId,
                IntStream.range(0, kind == 0 ? 1 : 1 + random.nextInt(4))
                        .mapToObj(i -> "{\"id\":" + ++nextId + ",\"pad\":\""
                                + "x".repeat(kind == 0 ? padding : random.nextInt(padding)) + "\"}")
                        .toList());
    }

    private boolean deliver(Life life) throws IOException {
        workers.takeUsed();
        boolean isDone = life.deliver();
        // How far the workers get before a fault is a race, so only an undisturbed delivery is counted.
        if (isDone && workers.takeUsed() > 1) {
            disk.tally.merge(SHARED_DELIVERIES, 1, Integer::sum);
        }
        return isDone;
    }

    private void sweep(Life life) throws IOException {
        FolderReader reader = life.journal.reader();
        witness.read(reader, false, trueTime);
        long before = reader.firstSeq();
        life.sweep();
        if (reader.firstSeq() > before) {
            disk.tally.merge("removals", 1, Integer::sum);
            Duration age = config.journal().retain().age();
            witness.checkExpired(
                    age == null ? 1 : reader.firstSeq(),
                    life.clock.instant().minus(requireNonNullElse(age, Duration.ZERO)));
        }
    }

    /** It may stop in the middle of a rewrite, which then meets whatever comes next. */
    private void rewrite(Life life) throws IOException {
        Rewriter rewriter = life.journal.rewriter();
        long before = rewriter.rewritten();
        int steps = 1 + random.nextInt(4);
        while (steps > 0 && rewriter.step()) {
            steps--;
        }
        if (rewriter.rewritten() > before) {
            disk.tally.merge("rewrites", 1, Integer::sum);
            witness.read(life.journal.reader(), true, trueTime);
        }
    }

    private void stepClock() {
        if (witness.hasRecords()) {
            disk.tally.merge("clock steps", 1, Integer::sum);
            leap = YEAR.multipliedBy(random.nextInt(3) - 1L);
            drift = Duration.ofMillis(random.nextInt(4000) - 2000L);
        }
    }

    private void fillOrFree() {
        if (disk.isSqueezed()) {
            disk.free();
        } else {
            disk.squeeze(random.nextInt(4 << 20));
        }
    }

    private void consume() throws IOException {
        List<Path> files = Output.files(out);
        if (!files.isEmpty()) {
            Path file = files.get(random.nextInt(files.size()));
            witness.consume(file);
            disk.consume(file);
        }
    }
}
