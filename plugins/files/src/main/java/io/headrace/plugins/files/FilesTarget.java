package io.headrace.plugins.files;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.files.Landing;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers records per file, writes them out in large pieces, and hands each commit to the {@link Store}. */
final class FilesTarget implements Target.Recovering, Target.Paced, Target.Timed, Target.Encoding, Target.Replacing {
    /** A file's lines are written at this size, which also makes a piece that compresses well. */
    private static final int FLUSH_BYTES = 256 << 10;

    /** Past this much heap in all files' buffers, they are all written and let go. */
    private static final int MAX_BUFFERED_BYTES = 32 << 20;

    /** Bounds a commit's manifest and events when files roll quickly. */
    private static final int MAX_FINISHING = 1000;

    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
    private static final long TIMER_NANOS = MILLISECONDS.toNanos(200);

    private final Root root;
    private final FileLayout layout;
    private final OpenFiles files;
    private final Store store;
    private final @Nullable Supplier<Encoder> encoders;
    private final @Nullable Encoder encoder;
    private final Codec codec;
    private final TextBuffer line = new TextBuffer();
    private final List<OutputFile> unannounced = new ArrayList<>();
    private FileName model;
    private long bufferedBytes;
    private long timedNanos = System.nanoTime();

    FilesTarget(Landing config, Root root, TargetContext context) {
        this.root = root;
        this.layout = new FileLayout(config);
        this.files = new OpenFiles(config, root);
        this.store = new Store(root, context);
        this.encoders =
                config.format().isBuiltIn() ? null : () -> config.writing().encoder(config.format());
        this.encoder = encoders == null ? null : encoders.get();
        this.codec = encoder == null ? layout.codec() : Codec.NONE;
        this.model = new FileName(context.flowId() + "-" + context.id(), 0, 0, 0, 0, layout.extension());
    }

    @Override
    public @Nullable Progress stored() throws IOException {
        Progress progress = store.stored();
        return progress == null ? null : inGeneration(progress);
    }

    @Override
    public void recover() throws IOException {
        store.recover();
    }

    @Override
    public void write(FlowRecord record) throws IOException {
        Encoder.Layout entry = encoder == null ? null : encoder.encode(record, line.clear());
        if (entry == null) {
            layout.line(record, line.clear());
        }
        addLine(record, entry);
    }

    @Override
    public Optional<Supplier<Encoder>> encoders() {
        return Optional.ofNullable(encoders);
    }

    @Override
    public void writeEncoded(FlowRecord record, Encoder.Layout entry, DirectBuffer bytes, int offset, int length)
            throws IOException {
        line.clear().append(bytes, offset, length);
        addLine(record, entry);
    }

    private void addLine(FlowRecord record, Encoder.@Nullable Layout entry) throws IOException {
        Value directory = layout.directory(record);
        OpenFile file = files.fileFor(directory, layout.rolls(record), model, record.position());
        if (entry != null && !file.admits(entry)) {
            file = files.fileFor(directory, true, model, record.position());
        }
        if (file.records == 0) {
            unannounced.add(file.file());
        }
        bufferedBytes -= file.lines.array().length;
        if (entry != null) {
            file.use(entry);
        }
        file.add(record.position(), line);
        line.clear(); // Lets a huge record's memory go before its file is finished.
        if (file.lines.length() >= FLUSH_BYTES) {
            flush(file);
        }
        bufferedBytes += file.lines.array().length;
        files.finishIfFull(file);
        if (bufferedBytes > MAX_BUFFERED_BYTES) {
            for (OpenFile each : files.all()) {
                flush(each);
                each.lines.release();
            }
            bufferedBytes = 0;
        }
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        if (last) {
            files.finishAll();
        }
        List<OpenFile> all = files.all();
        for (OpenFile file : all) {
            flush(file);
        }
        store.commit(inGeneration(through), all);
        files.onCommit();
        bufferedBytes =
                all.stream().mapToLong(file -> file.lines.array().length).sum();
    }

    @Override
    public Duration commitInterval() {
        return COMMIT_INTERVAL;
    }

    @Override
    public boolean isFull() {
        return files.finishingCount() >= MAX_FINISHING;
    }

    @Override
    public boolean onTime(long nowNanos) {
        if (nowNanos - timedNanos < TIMER_NANOS) {
            return false;
        }
        timedNanos = nowNanos;
        boolean hasExpired = files.finishExpired(nowNanos);
        bufferedBytes -= files.releaseIdle(nowNanos);
        return hasExpired;
    }

    @Override
    public long nanosUntilTime(long nowNanos) {
        return Math.max(files.nanosUntilReview(nowNanos), timedNanos + TIMER_NANOS - nowNanos);
    }

    @Override
    public void rewind(Progress from, boolean replace) throws IOException {
        if (replace) {
            store.replaceAfter(inGeneration(from));
        } else {
            commit(from, true);
        }
    }

    @Override
    public List<String> describeReplace(long afterSeq) throws IOException {
        return store.planReplacement(afterSeq).describe();
    }

    @Override
    public List<String> filesWith(LongPredicate positions) throws IOException {
        return store.filesWith(positions);
    }

    @Override
    public void close() {
        root.close();
    }

    private Progress inGeneration(Progress progress) {
        model = new FileName(model.owner(), progress.generation(), 0, 0, 0, model.extension());
        return progress;
    }

    private void flush(OpenFile file) throws IOException {
        if (file.lines.length() > 0) {
            store.announce(unannounced);
            unannounced.clear();
            file.length = store.append(file.file(), file.length, codec.encode(file.lines, line));
            file.lines.clear();
            line.clear();
        }
    }
}
