package io.headrace.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.config.StreamPattern;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.sequencer.Ledger;
import io.headrace.core.sequencer.Publisher;
import io.headrace.core.sequencer.Sequencer;
import io.headrace.core.sequencer.Submission;
import io.headrace.engine.Limits;
import io.headrace.engine.io.Disk;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.config.Durations;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Scope;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.agrona.concurrent.UnsafeBuffer;

/** A journal with its sequencer, stepped by the test. Each record's text starts with a number of the test's choosing. */
final class Rig implements AutoCloseable {
    static final Instant START = Instant.parse("2026-12-25T09:00:00Z");

    private final ScheduledExecutorService answers = Executors.newSingleThreadScheduledExecutor();
    private final BufferPool pool = new BufferPool(64 << 20);
    final ChronicleJournal journal;
    final Ledger ledger = new Ledger(Settings.defaults(Limits.class));
    final Sequencer sequencer;
    private final Publisher publisher;
    private final Publisher quiet;
    Instant now = START;
    String stream = "s";

    Rig(Path folder, Disk disk, String... settings) throws IOException {
        this(folder, disk, Map.of(), settings);
    }

    Rig(Path folder, Disk disk, Map<StreamPattern, StreamSettings> streams, String... settings) throws IOException {
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < settings.length; i += 2) {
            values.put(settings[i], settings[i + 1]);
        }
        String age = values.remove("retain.age");
        JournalSettings parsed = Settings.with(
                Settings.of(JournalSettings.class, values),
                "retain",
                new JournalSettings.Retain(null, age == null ? null : Durations.parse(age)));
        IngestRing ring = new IngestRing();
        journal = ChronicleJournal.open(folder, parsed, streams, disk, ledger, () -> now);
        sequencer = new Sequencer(ring, pool, journal, ledger, parsed.durability(), () -> now, new Metrics());
        publisher = new Publisher(ring, pool, answers);
        quiet = new Publisher(ring, pool, answers, () -> true);
    }

    /** Puts one request in the ring. The future completes when its sender would be acknowledged. */
    CompletableFuture<Submission> submit(String key, String... texts) {
        return submit(publisher, key, texts);
    }

    CompletableFuture<Submission> submitWithoutWaking(String text) {
        return submit(quiet, null, text);
    }

    private CompletableFuture<Submission> submit(Publisher through, String key, String... texts) {
        CommitBuilder commit = new CommitBuilder(pool);
        commit.beginBatch(stream, "test", new HeaderMapWriter());
        for (String text : texts) {
            commit.add(PayloadKind.JSON, new UnsafeBuffer(text.getBytes(UTF_8)), 0, text.length());
        }
        if (key != null) {
            commit.key(IdempotencyKey.of("s", key, new UnsafeBuffer(), 0, 0));
        }
        CompletableFuture<Submission> answer = new CompletableFuture<>();
        through.submit(
                new Submission(null) {
                    @Override
                    protected void onSettled() {
                        answer.complete(this);
                    }
                },
                commit);
        return answer;
    }

    Submission storeWithKey(String key, String... texts) throws Exception {
        CompletableFuture<Submission> answer = submit(key, texts);
        sequencer.doWork();
        return answer.get(10, SECONDS);
    }

    /** Stores one request as a group of its own, and returns its first sequence. */
    long store(String... texts) throws Exception {
        return storeWithKey(null, texts).firstSeq();
    }

    /** Rewrites every closed segment that needs it. */
    void rewrite() throws IOException {
        while (journal.rewriter().step()) {
            // Each step is short.
        }
    }

    static List<String> read(Path folder, String... options) throws IOException {
        return read(FolderReader.open(folder), options);
    }

    static List<String> read(JournalReader reader, String... options) throws IOException {
        Map<String, String> query = new HashMap<>(Map.of("values", "true"));
        for (int i = 0; i < options.length; i += 2) {
            query.put(options[i], options[i + 1]);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (Replay replay = new Replay(reader, ReplayQuery.parse(query, "", START, Scope.REMOTE), null, out)) {
            replay.run(() -> true);
        }
        return out.toString(UTF_8).lines().toList();
    }

    static List<Segment> segments(Path folder) throws IOException {
        return new DataFolder(folder).segments();
    }

    /** Overwrites the journal's bytes from where this text is. */
    static void overwrite(Path folder, String text, byte[] bytes) throws IOException {
        for (Segment segment : segments(folder)) {
            byte[] content = Files.readAllBytes(segment.file());
            int at = new String(content, ISO_8859_1).indexOf(text);
            if (at >= 0) {
                System.arraycopy(bytes, 0, content, at, bytes.length);
                Files.write(segment.file(), content);
                return;
            }
        }
        throw new AssertionError(text + " is not in the journal");
    }

    @Override
    public void close() throws IOException {
        answers.shutdown();
        journal.close();
        pool.close();
    }
}
