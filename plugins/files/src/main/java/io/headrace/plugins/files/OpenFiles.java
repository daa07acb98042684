package io.headrace.plugins.files;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.value.Value;
import io.headrace.kit.files.Landing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A target's unfinished files: which one takes a directory's records, and when each is to be finished. */
final class OpenFiles {
    /** A file that has had no record for this long gives its buffer up. */
    private static final long BUFFER_NANOS = SECONDS.toNanos(2);

    private final Landing config;
    private final Root root;
    private final Map<String, OpenFile> byDirectory = new LinkedHashMap<>();
    private final List<OpenFile> finishing = new ArrayList<>();

    /** The same files by their directories as records spell them, so that a lookup allocates nothing. */
    private final Map<DirectorySpelling, OpenFile> bySpelling = new HashMap<>();

    private final DirectorySpelling probe = new DirectorySpelling();

    /** How many files each directory has had that start at {@link #partsSeq}. */
    private final Map<String, Integer> parts = new HashMap<>();

    private long partsSeq;

    private static final class DirectorySpelling {
        private byte[] bytes = {};
        private int start;
        private int end;

        DirectorySpelling of(byte[] text, int from, int to) {
            bytes = text;
            start = from;
            end = to;
            return this;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof DirectorySpelling that
                    && Arrays.equals(bytes, start, end, that.bytes, that.start, that.end);
        }

        @Override
        public int hashCode() {
            int hash = 0;
            for (int at = start; at < end; at++) {
                hash = 31 * hash + bytes[at];
            }
            return hash;
        }
    }

    OpenFiles(Landing config, Root root) {
        this.config = config;
        this.root = root;
    }

    /** The file for a record, which is a new one named after {@code model} if there is none or the record rolls it. */
    OpenFile fileFor(Value directory, boolean rolls, FileName model, long seq) throws IOException {
        byte[] text = directory.textBytes();
        OpenFile file = bySpelling.get(probe.of(text, directory.textStart(), directory.textEnd()));
        if (file != null && !file.finishing && !rolls) {
            return file;
        }
        String resolved = root.resolve(directory.string());
        file = byDirectory.get(resolved);
        if (file != null && rolls) {
            finish(file);
        }
        if (file == null || rolls) {
            file = open(resolved, model, seq);
        }
        if (bySpelling.size() > 2 * byDirectory.size() + 1024) {
            bySpelling.clear();
        }
        byte[] spelled = Arrays.copyOfRange(text, directory.textStart(), directory.textEnd());
        bySpelling.put(new DirectorySpelling().of(spelled, 0, spelled.length), file);
        return file;
    }

    void finishIfFull(OpenFile file) {
        if (file.records == config.maxRecords()
                || file.bytes >= config.maxBytes().bytes()) {
            finish(file);
        }
    }

    /** Returns whether any file has reached its age or been idle too long. */
    boolean finishExpired(long nowNanos) {
        List<OpenFile> expired = new ArrayList<>();
        for (OpenFile file : byDirectory.values()) {
            file.activeNanos = file.records == file.recordsWhenLastSeen ? file.activeNanos : nowNanos;
            file.recordsWhenLastSeen = file.records;
            if (nowNanos - file.openedNanos >= config.maxAge().toNanos()
                    || nowNanos - file.activeNanos >= config.maxIdle().toNanos()) {
                expired.add(file);
            }
        }
        expired.forEach(this::finish);
        return !expired.isEmpty();
    }

    /** Frees the buffers of the files that are idle, and returns how many bytes they had. */
    long releaseIdle(long nowNanos) {
        long bytes = 0;
        for (OpenFile file : byDirectory.values()) {
            if (!file.isDirty() && nowNanos - file.activeNanos >= BUFFER_NANOS) {
                bytes += file.lines.array().length;
                file.lines.release();
                file.seqs.release();
            }
        }
        return bytes;
    }

    /** How long until a file may expire or become idle. Zero if one has had a record since the last look. */
    long nanosUntilReview(long nowNanos) {
        long nanos = Long.MAX_VALUE;
        for (OpenFile file : byDirectory.values()) {
            if (file.records != file.recordsWhenLastSeen) {
                return 0;
            }
            long idleNanos = config.maxIdle().toNanos();
            nanos = Math.min(nanos, config.maxAge().toNanos() - (nowNanos - file.openedNanos));
            nanos = Math.min(
                    nanos,
                    (file.lines.array().length > 0 ? Math.min(idleNanos, BUFFER_NANOS) : idleNanos)
                            - (nowNanos - file.activeNanos));
        }
        return nanos;
    }

    void finishAll() {
        List.copyOf(byDirectory.values()).forEach(this::finish);
    }

    int finishingCount() {
        return finishing.size();
    }

    List<OpenFile> all() {
        return Stream.concat(finishing.stream(), byDirectory.values().stream()).toList();
    }

    void onCommit() {
        finishing.forEach(file -> file.lines.release());
        finishing.clear();
    }

    private OpenFile open(String directory, FileName model, long seq) {
        if (byDirectory.size() == config.maxOpenFiles()) {
            finish(byDirectory.values().iterator().next());
        }
        if (seq != partsSeq) {
            parts.clear();
            partsSeq = seq;
        }
        int part = parts.merge(directory, 1, Integer::sum) - 1;
        OpenFile file = new OpenFile(new OutputFile(
                directory, new FileName(model.owner(), model.generation(), seq, seq, part, model.extension())));
        byDirectory.put(directory, file);
        return file;
    }

    private void finish(OpenFile file) {
        file.finishing = true;
        byDirectory.remove(file.file().directory());
        finishing.add(file);
    }
}
