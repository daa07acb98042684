package io.headrace.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.bench.ChildServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part {@code logs}: follows an access log, parses it and writes JSON. Each round has a new process and new folders. */
record LogsTrial(Path folder, ComparisonPlan plan, Results results, Predicate<String> isWanted) {
    static final String STAGE = "Headrace, parse stage";
    static final String GROK = "Headrace, grok";

    private static final String HEAP = "256m";
    private static final String CONFIG = """
            sources:
              web: {type: tail, path: '%s', %s}
            flows:
              land:
                from: [web]
                stages: [%s]
                targets: [{type: files, root: '%s', maxIdle: 100ms}]
            """;

    /** A contender whose output has not grown for this long has lost the last line, and its output is checked as it is. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final long LOOK_MILLIS = 10;
    private static final int LAST_LINE_BYTES = 512;
    private static final Logger LOG = LoggerFactory.getLogger(LogsTrial.class);

    private record Timing(double seconds, Duration cpu) {}

    /** Refuses a run that lacks its log or its peer, before anything is measured. */
    static void require(List<Path> logs, Predicate<String> isWanted) throws IOException {
        if (logs.isEmpty()) {
            throw new IOException("The part logs needs an access log in the combined format. Give one to --log.");
        }
        if (isWanted.test(SyslogNg.NAME)) {
            SyslogNg.find();
        }
    }

    void run(List<Path> logs) throws IOException {
        AccessLog log = AccessLog.write(folder.resolve("access.log"), DiskTrials.linesOf(logs), plan.maxBytes());
        List<String> names = Stream.of(Contenders.HEADRACE, SyslogNg.NAME, STAGE, GROK)
                .filter(isWanted)
                .toList();
        for (int round = 1 - plan.warmUps(); round <= plan.rounds(); round++) {
            for (String name : names) {
                Timing timing = runRound(name, log);
                double lines = log.expected().count();
                if (round > 0) {
                    results.add(Measure.LOGS, name, lines / timing.seconds());
                    results.add(Measure.LOGS_CPU, name, timing.cpu().toNanos() / lines);
                }
                LOG.info(
                        "Access log, {}: {} took {} lines/s",
                        round > 0 ? "round " + round : "warm-up",
                        name,
                        Math.round(lines / timing.seconds()));
            }
        }
        Files.delete(log.file());
    }

    private Timing runRound(String name, AccessLog log) throws IOException {
        Path own = Files.createDirectory(folder.resolve("logs"));
        try {
            Path in = Files.createDirectory(own.resolve("in"));
            Path out = Files.createDirectory(own.resolve("out"));
            Timing timing;
            if (name.equals(SyslogNg.NAME)) {
                try (ServerProcess server = SyslogNg.find().start(own, in, out)) {
                    timing = time(server.usage(), log, in, out);
                }
            } else {
                try (ChildServer server = new ChildServer(own, HEAP, config(name, in, out))) {
                    timing = time(new ProcessUsage(server.process()), log, in, out);
                }
            }
            results.count(name, log.lossesIn(finishedFiles(out)));
            return timing;
        } finally {
            IoUtil.delete(own.toFile(), true);
        }
    }

    private static String config(String name, Path in, Path out) {
        return switch (name) {
            case STAGE -> CONFIG.formatted(in, "format: text", "{type: parse, format: apache}", out);
            case GROK -> CONFIG.formatted(in, "format: grok, linePattern: '^%{COMBINEDAPACHELOG}'", "", out);
            default -> CONFIG.formatted(in, "format: apache", "", out);
        };
    }

    /** From the moment that the log appears until its last line is in a finished file. */
    private static Timing time(ProcessUsage usage, AccessLog log, Path in, Path out) throws IOException {
        Duration cpuBefore = usage.cpuTime();
        long started = System.nanoTime();
        Files.createLink(in.resolve("access.log"), log.file());
        long grown = started;
        for (long size = 0; !hasLastLine(out) && System.nanoTime() - grown < PATIENCE.toNanos(); ) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(LOOK_MILLIS));
            long now = files(out).mapToLong(file -> file.toFile().length()).sum();
            grown = now == size ? grown : System.nanoTime();
            size = now;
        }
        return new Timing((System.nanoTime() - started) / 1e9, usage.cpuTime().minus(cpuBefore));
    }

    private static boolean hasLastLine(Path out) throws IOException {
        for (Path file : finishedFiles(out)) {
            try (RandomAccessFile content = new RandomAccessFile(file.toFile(), "r")) {
                long length = content.length();
                byte[] end = new byte[(int) Math.min(length, LAST_LINE_BYTES)];
                content.seek(length - end.length);
                content.readFully(end);
                String text = new String(end, ISO_8859_1);
                if (text.contains(AccessLog.LAST_REQUEST) && text.endsWith("\n")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Headrace gives a file such a name once it is finished and synced. */
    private static List<Path> finishedFiles(Path out) {
        return files(out)
                .filter(file -> file.getFileName().toString().matches("[^._].*\\.json"))
                .toList();
    }

    private static Stream<Path> files(Path out) {
        return Stream.of(Objects.requireNonNull(out.toFile().list())).map(out::resolve);
    }
}
