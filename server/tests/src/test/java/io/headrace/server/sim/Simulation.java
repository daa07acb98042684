package io.headrace.server.sim;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.journal.JournalStore;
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
import java.util.stream.Stream;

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
            streams: {%s}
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

    private static final List<String> STREAMS = List.of(
            "",
            "copy: {retain: {age: 2s}}",
            "copy: {retain: {bytes: 64KiB}}, in: {retain: {age: 3s}}",
            "'*': {retain: {age: 1s}}, 'errors.*': {retain: {age: 20s}}");

    private record Request(String key, List<String> values) {}

    private final List<Request> unanswered = new ArrayList<>();
    private final Erasures erasures = new Erasures();
    private final Witness witness = new Witness(erasures);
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

    /** While true, nothing is done that a release with format version 1 could not do. */
    private boolean isFirstVersion;

    private Simulation(long seed, int workerCount, Flaw flaw, Path folder, Map<String, Integer> tally)
            throws IOException {
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.flaw = flaw;
        this.workers = new Workers(seed, workerCount);
        this.out = folder.resolve("machine/out");
        String retain = List.of("", "bytes: 64KiB", "bytes: 256KiB", "age: 8s").get(random.nextInt(4));
        String streams = STREAMS.get(random.nextInt(STREAMS.size()));
        Path file = Files.writeString(
                folder.resolve("config.yaml"),
                CONFIG.formatted(8 << random.nextInt(6), retain, streams, random.nextInt(8)));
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
            isFirstVersion = random.nextInt(4) == 0;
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
                checkVersion();
                if (random.nextInt(4) > 0) {
                    disk.free();
                }
            }
            finish();
        }
    }

    /** After a first life without rewrites the folder is marked as version 1, so that the next start migrates it. */
    private void checkVersion() throws IOException {
        Path identity = config.data().resolve("identity");
        if (isFirstVersion && Files.exists(identity)) {
            disk.overwrite(identity, Files.readString(identity).replace("headrace-journal 2", "headrace-journal 1"));
            disk.tally.merge("migrations", 1, Integer::sum);
        } else if (Files.exists(identity) && Files.readString(identity).startsWith("headrace-journal 1")) {
            try (Stream<Path> files = Files.walk(config.data())) {
                assertThat(files)
                        .as("an earlier release never meets a rewritten segment")
                        .noneMatch(file -> file.toString().endsWith(".index"));
            }
        }
        isFirstVersion = false;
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
            resumeErase(life);
            return life;
        } catch (AssertionError | IOException | RuntimeException e) {
            life.close();
            throw e;
        }
    }

    private void act(Life life) throws IOException {
        trueTime = trueTime.plusMillis(random.nextInt(2000));
        int choice = random.nextInt(isFirstVersion ? 20 : 25);
        try {
            if (choice >= 23) {
                erase(life);
            } else if (choice >= 20) {
                rewrite(life);
            } else if (choice < 8) {
                send(life, 1 + random.nextInt(3));
            } else if (choice < 12) {
                deliver(life);
            } else if (choice < 16) {
                sweep(life);
                if (!isFirstVersion
                        && !config.streams().isEmpty()
                        && random.nextBoolean()) { // Expiry by stream takes all three.
                    rewrite(life);
                    sweep(life);
                    rewrite(life);
                }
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
        int steps = 1 + random.nextInt(8);
        while (steps > 0 && rewriter.step()) {
            steps--;
        }
        if (rewriter.rewritten() > before) {
            disk.tally.merge("rewrites", 1, Integer::sum);
            int expired = witness.expiredCount();
            witness.read(life.journal.reader(), true, trueTime);
            if (witness.expiredCount() > expired) {
                disk.tally.merge("expiries by stream", 1, Integer::sum);
            }
        }
    }

    /** A third of the erases have a crash aimed at one of their steps. */
    private void erase(Life life) throws IOException {
        witness.read(life.journal.reader(), true, trueTime);
        List<Integer> ids = witness.keptIds(life.journal.reader().firstSeq());
        if (!ids.isEmpty()) {
            int id = ids.get(random.nextInt(ids.size()));
            if (random.nextInt(3) == 0) {
                disk.plan(
                        random.nextBoolean() ? SimulatedDisk.Fault.POWER_CUT : SimulatedDisk.Fault.KILL,
                        1 + random.nextInt(70));
            }
            erasures.ask(id);
            life.erase(id);
            disk.tally.merge("erases", 1, Integer::sum);
            erasures.decide(id);
            checkErased(life);
        }
    }

    private void resumeErase(Life life) throws IOException {
        JournalStore.PendingErase pending = life.journal.eraser().pending();
        if (pending != null) {
            pending.erasure().removed().stream().forEach(seq -> erasures.decide(witness.idAt(seq)));
            disk.tally.merge("erases resumed", 1, Integer::sum);
        }
        if (pending == null || life.openFlows()) {
            checkErased(life);
        }
    }

    private void checkErased(Life life) throws IOException {
        if (erasures.finishDecided()) {
            witness.read(life.journal.reader(), true, trueTime);
            erasures.checkNoTrace(config.data());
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
